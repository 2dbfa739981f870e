/* exec/sorter.h: puts stored rows in order. The sort is stable. */
#pragma once

#include "exec/projection.h"

typedef struct SortColumn {
    size_t column;
    SortDirection direction;
} SortColumn;

typedef struct SortOrder {
    SortColumn *keys;
    size_t count;
} SortOrder;

/* Ascending by each of `leading` (of Expr), then by `keys` (of SortKey). Adds their expressions to the projection. */
MUST_CHECK bool sort_order_project(Projection *projection, List leading, List keys, SortOrder *out, Error *error);

/* The ids of all the rows, in order. The caller frees them. */
MUST_CHECK RowId *sort_rows(const RowStore *store, SortOrder order, const Cancel *cancel, Error *error);

/* Sorts the store itself, and keeps at most `limit` rows. */
MUST_CHECK bool sort_store(RowStore *store, SortOrder order, size_t limit, const Cancel *cancel, Error *error);

/* A NULL cell stands for a NULL. */
static inline int sort_compare_cells(CellType type, SortDirection direction, const void *a, const void *b) {
    if (a == NULL || b == NULL) return ((a == NULL) - (b == NULL)) * (direction.nulls_first ? -1 : 1);
    return direction.descending ? cell_compare(type, b, a) : cell_compare(type, a, b);
}

/* The first key on which two stored rows differ, or order.count. `sign` tells how. */
static inline size_t sort_difference(const RowStore *store, SortOrder order, size_t a, size_t b, int *sign) {
    const char *left = row_store_row(store, a), *right = row_store_row(store, b);
    *sign = 0;
    for (size_t i = 0; i < order.count; i++) {
        const StoreColumn *column = &store->columns[order.keys[i].column];
        *sign = sort_compare_cells(column->type, order.keys[i].direction, stored_cell(column, left),
                                   stored_cell(column, right));
        if (*sign != 0) return i;
    }
    return order.count;
}

/* Compares a row of vectors that are like the store's with a stored one. */
static inline int sort_compare_with_stored(const RowStore *store, SortOrder order, const Vector *vectors, size_t row,
                                           size_t id) {
    for (size_t i = 0; i < order.count; i++) {
        const StoreColumn *column = &store->columns[order.keys[i].column];
        int sign =
            sort_compare_cells(column->type, order.keys[i].direction, batch_cell(&vectors[order.keys[i].column], row),
                               stored_cell(column, row_store_row(store, id)));
        if (sign != 0) return sign;
    }
    return 0;
}
