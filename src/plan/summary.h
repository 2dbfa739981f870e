/* plan/summary.h: how a column's values are spread over its table's rows. It may be old, so only estimates use it. */
#pragma once

#include "types/value.h"

typedef struct ColumnSummary {
    double null_share;

    /* The most common values, and the share of the rows that each has. */
    const Value *common;
    const double *shares;
    size_t common_count;

    /* In any order. Once sorted, they part the remaining rows into equal shares. */
    const Value *bounds;
    size_t bound_count;

    double correlation; /* of the values' order with the order in which the rows are stored, from -1 to 1 */
} ColumnSummary;
