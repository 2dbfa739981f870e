/* catalog/partitions/index.h: reads the index of a table's partitions, a page at a time.
 *
 * Each page is a store transaction of its own. No condition may be evaluated within one, as it could take long or read
 * the catalog itself. */
#pragma once

#include "catalog/partitions/stored.h"

/* Of sort keys: from `low`, up to but without `high`. */
typedef struct KeyRange {
    const char *low, *high;
} KeyRange;

/* Set the first five, and free `page` in the end. */
typedef struct IndexCursor {
    const Table *table;
    const Cancel *cancel;
    size_t rotation;
    List ranges;       /* of KeyRange, in order */
    bool skips_values; /* it gives only one partition for each value of the rotation's first key */

    size_t range;
    const char *low, *after; /* where in that it goes on: a sort key and a name. NULL for its start */
    Arena page;
} IndexCursor;

/* The next rows, up to `most`, for partition_from_row. None is the end. They are in `page`, until the next call. */
MUST_CHECK bool index_read(IndexCursor *cursor, size_t most, List *rows, Error *error);

/* The least and the greatest value of a key that is stored as an integer. Without any, the first is the greater. */
MUST_CHECK bool index_extent(const Table *table, size_t key, int64_t *least, int64_t *greatest, Error *error);
