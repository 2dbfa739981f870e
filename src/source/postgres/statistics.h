/* source/postgres/statistics.h: a column's summary, from pg_stats. */
#pragma once

#include "source/libpq/catalog_rows.h"

/* The fields that postgres_read_summary takes, of a row `s` of pg_stats. Long values are not worth fetching. */
#define POSTGRES_SUMMARY_FIELDS                                                                  \
    "s.null_frac, s.correlation, CASE WHEN s.avg_width < 128 THEN s.most_common_vals::text END," \
    " s.most_common_freqs, CASE WHEN s.avg_width < 128 THEN s.histogram_bounds::text END"

/* Leaves the column without a summary if the source has none, or its values do not read as the column's type. */
MUST_CHECK bool postgres_read_summary(Description *description, CatalogRow row, int first_field, TableColumn *column);
