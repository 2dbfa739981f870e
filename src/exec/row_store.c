#include "exec/row_store.h"

enum { FIRST_CAPACITY = 8, FEW_ROWS = 64, CACHED_BYTES = 256 * 1024 };

void row_store_release(RowStore *store) {
    pager_free(store->bytes.pager, store->rows);
    arena_free(&store->bytes);
    store->rows = NULL;
    store->count = store->capacity = 0;
}

static void free_store(void *store) { row_store_release(store); }

static void note_use(const RowStore *store, size_t row_count) {
    if (store->bytes.pager == NULL) return;
    if (row_count > FEW_ROWS) {
        pager_trim(store->bytes.pager);
    } else {
        pager_visit(store->bytes.pager);
    }
}

RowStore *row_store_create(const Vector *like, size_t column_count, size_t extra, Arena *arena, Error *error) {
    RowStore *store = arena_alloc(arena, sizeof *store, error);
    TRY(store);
    TRY(store->columns = arena_array(arena, column_count, sizeof(StoreColumn), error));
    store->column_count = column_count;
    size_t width = (extra + 7) / 8 * 8;
    for (size_t i = 0; i < column_count; i++) {
        store->columns[i] = (StoreColumn){cell_type(like[i].type), (uint32_t)width};
        width += store->columns[i].type.width;
    }
    for (size_t i = 0; i < column_count; i++) store->columns[i].null_offset = (uint32_t)width++;
    store->width = (width + 7) / 8 * 8;
    TRY(arena_defer(arena, free_store, store, error));
    return store;
}

bool row_store_reserve(RowStore *store, size_t more, Error *error) {
    size_t needed = store->count + more;
    if (needed <= store->capacity) return store->bytes.pager == NULL || pager_check(store->bytes.pager, error);
    if (needed >= INT32_MAX) {
        return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "one operation cannot hold more than %d rows", INT32_MAX);
    }
    size_t capacity = MAX(MAX(needed, FIRST_CAPACITY), store->capacity * 2);
    char *rows = pager_resize(store->bytes.pager, store->rows, capacity, MAX(store->width, 1), error);
    TRY(rows);
    pager_expect_random(store->bytes.pager, rows, capacity * store->width);
    store->rows = rows;
    store->capacity = capacity;
    return true;
}

/* Copies what one column of `count` rows points to. */
static bool keep_bytes(const RowStore *store, StoreColumn layout, char *row, size_t count, Arena *bytes, Error *error) {
    if (layout.type.storage != STORAGE_TEXT && layout.type.storage != STORAGE_NUMERIC) return true;
    for (size_t i = 0; i < count; i++, row += store->width) {
        void *cell = row + layout.offset;
        if (row[layout.null_offset]) continue;
        if (layout.type.storage == STORAGE_TEXT) {
            Text *text = cell;
            char *copy = arena_bytes(bytes, text->length, error);
            TRY(copy);
            bytes_copy(copy, text->data, text->length);
            text->data = copy;
        } else if (((Numeric *)cell)->kind == NUMERIC_BIG) {
            Value value = cell_value(layout.type, cell);
            TRY(value_keep(layout.type.id, bytes, &value, error));
            *(Numeric *)cell = value.numeric;
        }
    }
    return true;
}

static inline void scatter(char *to, size_t stride, StoreColumn layout, Vector from, Selection rows, size_t width) {
    SELECTION_EACH (row, rows) {
        to[layout.null_offset] = (char)from.nulls[row];
        memcpy(to + layout.offset, (const char *)from.data + row * width, width);
        to += stride;
    }
}

bool row_store_append(RowStore *store, const Vector *columns, Selection rows, Error *error) {
    if (rows.count == 0) return true;
    TRY(row_store_reserve(store, rows.count, error));
    char *first = row_store_row(store, store->count);
    if (store->column_count == 0 || store->columns[0].offset > 0) memset(first, 0, rows.count * store->width);
    for (size_t i = 0; i < store->column_count; i++) {
        StoreColumn layout = store->columns[i];
        if (layout.type.width == 8) {
            scatter(first, store->width, layout, columns[i], rows, 8);
        } else {
            scatter(first, store->width, layout, columns[i], rows, 16);
            TRY(keep_bytes(store, layout, first, rows.count, &store->bytes, error));
        }
    }
    store->count += rows.count;
    note_use(store, rows.count);
    return true;
}

static inline void load(StoreColumn layout, const char *stored, Vector to, size_t row, size_t width) {
    to.nulls[row] = stored[layout.null_offset];
    memcpy((char *)to.data + row * width, stored + layout.offset, width);
}

static inline void gather(RowStore store, StoreColumn layout, const RowId *ids, Selection rows, Vector to,
                          size_t width) {
    SELECTION_EACH (row, rows) {
        if (ids[row] == NO_ROW) {
            to.nulls[row] = true;
        } else {
            load(layout, row_store_row(&store, ids[row]), to, row, width);
        }
    }
}

void row_store_gather(const RowStore *store, size_t column, const RowId *ids, Selection rows, Vector *out) {
    if (store->columns[column].type.width == 8) {
        gather(*store, store->columns[column], ids, rows, *out, 8);
    } else {
        gather(*store, store->columns[column], ids, rows, *out, 16);
    }
    note_use(store, rows.count);
}

void row_store_read(const RowStore *store, size_t column, size_t first, size_t count, Vector *out) {
    StoreColumn layout = store->columns[column];
    Vector to = *out;
    size_t stride = store->width;
    const char *stored = row_store_row(store, first);
    if (layout.type.width == 8) {
        for (size_t i = 0; i < count; i++) load(layout, stored + i * stride, to, i, 8);
    } else {
        for (size_t i = 0; i < count; i++) load(layout, stored + i * stride, to, i, 16);
    }
    note_use(store, count);
}

void row_store_prefetch(const RowStore *store, const RowId *ids, size_t count) {
    if (store->count * store->width <= CACHED_BYTES) return;
    for (size_t i = 0; i < count; i++) {
        if (ids[i] == NO_ROW) continue;
        __builtin_prefetch(row_store_row(store, ids[i]));
        __builtin_prefetch(row_store_row(store, ids[i]) + store->width - 1);
    }
}

static bool compact_bytes(RowStore *store, char *rows, size_t count, Error *error) {
    Arena bytes = {.pager = store->bytes.pager};
    for (size_t i = 0; i < store->column_count; i++) {
        if (keep_bytes(store, store->columns[i], rows, count, &bytes, error)) continue;
        arena_free(&bytes);
        return false;
    }
    arena_free(&store->bytes);
    store->bytes = bytes;
    return true;
}

bool row_store_rearrange(RowStore *store, const RowId *ids, size_t count, Error *error) {
    enum { LOOKAHEAD = 16 };
    char *rows = pager_resize(store->bytes.pager, NULL, MAX(count, 1), MAX(store->width, 1), error);
    TRY(rows);
    for (size_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) __builtin_prefetch(row_store_row(store, ids[i + LOOKAHEAD]));
        memcpy(rows + i * store->width, row_store_row(store, ids[i]), store->width);
    }
    if (count < store->count && !compact_bytes(store, rows, count, error)) {
        pager_free(store->bytes.pager, rows);
        return false;
    }
    pager_free(store->bytes.pager, store->rows);
    store->rows = rows;
    store->count = store->capacity = count;
    return true;
}

void row_store_clear(RowStore *store) {
    store->count = 0;
    if (store->bytes.size > 0) arena_reset(&store->bytes);
}
