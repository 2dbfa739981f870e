/* exec/row_store.h: rows that outlive their batch, side by side in one block and named by their number.
 *
 * A row's values lie together, so reading one at random costs one cache miss. Appending may move the rows, but never
 * the bytes that they point to. */
#pragma once

#include "base/pager.h"
#include "eval/cell.h"
#include "eval/selection.h"

typedef uint32_t RowId;

#define NO_ROW UINT32_MAX

typedef struct StoreColumn {
    CellType type;
    uint32_t offset, null_offset;
} StoreColumn;

typedef struct RowStore {
    StoreColumn *columns;
    size_t column_count;
    size_t width; /* of a row */
    char *rows;
    size_t count, capacity;
    Arena bytes; /* its pager, if it has one, has `rows` too */
} RowStore;

/* For rows of the types that `like` have, each starting with `extra` zeroed bytes for the owner. Freed with the arena.
 */
MUST_CHECK RowStore *row_store_create(const Vector *like, size_t column_count, size_t extra, Arena *arena,
                                      Error *error);

/* Before the first row: takes its memory from a pager that outlives it. Appending and reading then trim that. */
static inline void row_store_page(RowStore *store, Pager *pager) { store->bytes.pager = pager; }

/* Makes room for so many more rows. */
MUST_CHECK bool row_store_reserve(RowStore *store, size_t more, Error *error);

MUST_CHECK bool row_store_append(RowStore *store, const Vector *columns, Selection rows, Error *error);

/* out[row] = the value of row ids[row]; NULL for NO_ROW. */
void row_store_gather(const RowStore *store, size_t column, const RowId *ids, Selection rows, Vector *out);

/* out[i] = the value of row first + i. */
void row_store_read(const RowStore *store, size_t column, size_t first, size_t count, Vector *out);

/* Keeps only these rows, in this order. If some are dropped, so are their bytes. */
MUST_CHECK bool row_store_rearrange(RowStore *store, const RowId *ids, size_t count, Error *error);

/* Forgets the rows, but keeps memory for new ones. */
void row_store_clear(RowStore *store);

/* Forgets the rows, and frees their memory. */
void row_store_release(RowStore *store);

static inline size_t row_store_size(const RowStore *store) { return store->count * store->width + store->bytes.size; }

static inline char *row_store_row(const RowStore *store, size_t id) { return store->rows + id * store->width; }

static inline Value row_store_get(const RowStore *store, size_t id, size_t column) {
    const StoreColumn *layout = &store->columns[column];
    const char *row = row_store_row(store, id);
    if (UNLIKELY(store->bytes.pager != NULL)) pager_visit(store->bytes.pager);
    return row[layout->null_offset] ? value_null() : cell_value(layout->type, row + layout->offset);
}

/* The cell of a stored value, or NULL for a NULL. */
static inline const void *stored_cell(const StoreColumn *layout, const char *row) {
    return row[layout->null_offset] ? NULL : row + layout->offset;
}

/* The same for a value in a batch. */
static inline const void *batch_cell(const Vector *vector, size_t row) {
    return vector->nulls[row] ? NULL : vector_cell(vector, row);
}

/* Starts loading rows that are about to be read at random. */
void row_store_prefetch(const RowStore *store, const RowId *ids, size_t count);
