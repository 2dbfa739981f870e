#include "exec/key_table.h"

#include "base/memory.h"

enum { FIRST_CAPACITY = 16, CACHED_SLOTS = 32 * 1024, INDEX_CHUNK = 256 };

#define NULL_HASH 0x9ae16a3b2f90404fULL

static void free_table(void *object) {
    KeyTable *table = object;
    free(table->slots);
    free(table->next);
}

KeyTable *key_table_over(RowStore *store, size_t key_count, Arena *arena, Error *error) {
    TRY(store);
    KeyTable *table = arena_alloc(arena, sizeof *table, error);
    TRY(table);
    *table = (KeyTable){.store = store, .key_count = key_count};
    TRY(arena_defer(arena, free_table, table, error));
    return table;
}

KeyTable *key_table_create(const Vector *like, size_t key_count, size_t extra, Arena *arena, Error *error) {
    return key_table_over(row_store_create(like, key_count, extra, arena, error), key_count, arena, error);
}

void key_table_clear(KeyTable *table) {
    free_table(table);
    row_store_clear(table->store);
    *table = (KeyTable){.store = table->store, .key_count = table->key_count};
}

/* Keeps the table at most half full. A slot comes from a hash's high bits, so growing moves through memory in order. */
static bool reserve(KeyTable *table, size_t key_count, Error *error) {
    if (2 * key_count <= table->capacity) return true;
    size_t capacity = MAX(table->capacity, FIRST_CAPACITY);
    while (capacity < 2 * key_count) capacity *= 2;
    KeySlot *slots = memory_resize(NULL, capacity, sizeof *slots, error);
    TRY(slots);
    memset(slots, 0xff, capacity * sizeof *slots);
    int shift = MAX(32 - __builtin_ctzll(capacity), 0);
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].id == NO_ROW) continue;
        size_t at = table->slots[i].hash >> shift;
        while (slots[at].id != NO_ROW) at = (at + 1) & (capacity - 1);
        slots[at] = table->slots[i];
    }
    free(table->slots);
    table->slots = slots;
    table->capacity = capacity;
    table->shift = shift;
    return true;
}

ALWAYS_INLINE uint32_t hash_step(uint32_t so_far, CellType type, const void *cell) {
    uint64_t hash = cell == NULL ? NULL_HASH : cell_hash(type, cell);
    return (so_far ^ (so_far >> 15)) * 0x9e3779b1U + (uint32_t)(hash >> 32);
}

ALWAYS_INLINE void hash_column(CellType type, Vector key, Selection rows, uint32_t *hashes) {
    SELECTION_EACH (row, rows) {
        hashes[row] = hash_step(hashes[row], type, key.nulls[row] ? NULL : (char *)key.data + row * type.width);
    }
}

/* Also starts loading the slots, and then the rows, that a table too large for the cache is about to read. */
static void hash_rows(const KeyTable *table, const Vector *keys, Selection rows, uint32_t *hashes) {
    memset(hashes + rows.rows[0], 0, (selection_extent(rows) - rows.rows[0]) * sizeof *hashes);
    for (size_t i = 0; i < table->key_count; i++) {
        CellType type = table->store->columns[i].type;
        if (type.kind == CELL_INT) {
            hash_column((CellType){type.id, CELL_INT, STORAGE_INT, 8}, keys[i], rows, hashes);
        } else if (type.kind == CELL_BYTES) {
            hash_column((CellType){type.id, CELL_BYTES, STORAGE_TEXT, 16}, keys[i], rows, hashes);
        } else {
            hash_column(type, keys[i], rows, hashes);
        }
    }
    if (table->capacity <= CACHED_SLOTS) return;
    SELECTION_EACH (row, rows) __builtin_prefetch(&table->slots[hashes[row] >> table->shift]);
    SELECTION_EACH (row, rows) {
        KeySlot slot = table->slots[hashes[row] >> table->shift];
        if (slot.hash == hashes[row] && slot.id != NO_ROW) __builtin_prefetch(row_store_row(table->store, slot.id));
    }
}

ALWAYS_INLINE bool cells_match(CellType type, const void *a, const void *b) {
    return a == NULL || b == NULL ? a == b : cell_equal(type, a, b);
}

static inline const void *batch_cell(const Vector *vector, size_t row) {
    return vector->nulls[row] ? NULL : vector_cell(vector, row);
}

/* A search for the keys of one batch. Rows that it adds stay in the batch, as `pending`, until it ends. */
typedef struct Search {
    KeyTable table;
    RowStore store;
    const Vector *keys;
    const RowIndex *pending;
} Search;

ALWAYS_INLINE bool key_matches(const Search *search, RowId id, size_t row, bool is_one_integer) {
    const Vector *keys = search->keys;
    const StoreColumn *columns = search->store.columns;
    bool is_pending = id >= search->store.count;
    if (is_one_integer && !is_pending) {
        const char *stored = row_store_row(&search->store, id);
        return *(const int64_t *)(stored + columns->offset) == keys->ints[row] && !stored[columns->null_offset];
    }
    for (size_t i = 0; i < search->table.key_count; i++) {
        const void *other = is_pending ? batch_cell(&keys[i], search->pending[id - search->store.count])
                                       : stored_cell(&columns[i], row_store_row(&search->store, id));
        if (!cells_match(columns[i].type, batch_cell(&keys[i], row), other)) return false;
    }
    return true;
}

/* Gives each row its id, and returns how many it added. With no `room` for their list, it adds none. */
ALWAYS_INLINE size_t search_rows(Search search, Selection rows, const uint32_t *hashes, RowId *ids, RowIndex *room,
                                 bool is_one_integer) {
    size_t added = 0, mask = search.table.capacity - 1;
    KeySlot *slots = search.table.slots;
    SELECTION_EACH (row, rows) {
        uint32_t hash = hashes[row];
        size_t at = hash >> search.table.shift;
        while (slots[at].id != NO_ROW &&
               (slots[at].hash != hash || !key_matches(&search, slots[at].id, row, is_one_integer))) {
            at = (at + 1) & mask;
        }
        if (room != NULL && slots[at].id == NO_ROW) {
            slots[at] = (KeySlot){hash, (RowId)(search.store.count + added)};
            room[added++] = (RowIndex)row;
        }
        ids[row] = slots[at].id;
    }
    return added;
}

static size_t search_batch(const KeyTable *table, const Vector *keys, Selection rows, RowId *ids, RowIndex *room) {
    uint32_t hashes[BATCH_CAPACITY];
    hash_rows(table, keys, rows, hashes);
    Search search = {*table, *table->store, keys, room};
    if (table->key_count == 1 && keys->storage == STORAGE_INT && !vector_may_have_nulls(keys, rows)) {
        return search_rows(search, rows, hashes, ids, room, true);
    }
    return search_rows(search, rows, hashes, ids, room, false);
}

void key_table_find(const KeyTable *table, const Vector *keys, Selection rows, RowId *ids) {
    if (table->capacity == 0) {
        SELECTION_EACH (row, rows) ids[row] = NO_ROW;
    } else if (rows.count > 0) {
        search_batch(table, keys, rows, ids, NULL);
    }
}

bool key_table_insert(KeyTable *table, const Vector *columns, Selection rows, RowId *ids, RowIndex *room,
                      Selection *added, Error *error) {
    *added = (Selection){room, 0};
    if (rows.count == 0) return true;
    TRY(reserve(table, table->store->count + rows.count, error));
    added->count = search_batch(table, columns, rows, ids, room);
    return row_store_append(table->store, columns, *added, error);
}

bool key_table_keep_new(KeyTable *table, const Vector *columns, Batch *batch, RowIndex *room, Error *error) {
    RowId ids[BATCH_CAPACITY];
    Selection added;
    TRY(key_table_insert(table, columns, selection_of(batch), ids, room, &added, error));
    batch_select(batch, added);
    return true;
}

static uint32_t hash_stored(const KeyTable *table, RowId id) {
    const StoreColumn *columns = table->store->columns;
    const char *row = row_store_row(table->store, id);
    uint32_t hash = 0;
    for (size_t i = 0; i < table->key_count; i++)
        hash = hash_step(hash, columns[i].type, stored_cell(&columns[i], row));
    return hash;
}

static bool stored_keys_match(const KeyTable *table, RowId a, RowId b) {
    const char *left = row_store_row(table->store, a), *right = row_store_row(table->store, b);
    for (size_t i = 0; i < table->key_count; i++) {
        const StoreColumn *column = &table->store->columns[i];
        if (!cells_match(column->type, stored_cell(column, left), stored_cell(column, right))) return false;
    }
    return true;
}

/* Puts a row at the head of its key's chain. */
static bool link_row(KeyTable *table, KeySlot entry, Error *error) {
    KeySlot *slots = table->slots;
    size_t at = entry.hash >> table->shift;
    while (slots[at].id != NO_ROW &&
           (slots[at].hash != entry.hash || !stored_keys_match(table, slots[at].id, entry.id))) {
        at = (at + 1) & (table->capacity - 1);
    }
    if (slots[at].id != NO_ROW) {
        if (table->next == NULL) {
            TRY(table->next = memory_resize(NULL, table->store->count, sizeof(RowId), error));
            memset(table->next, 0xff, table->store->count * sizeof(RowId));
        }
        table->next[entry.id] = slots[at].id;
    }
    slots[at] = entry;
    return true;
}

bool key_table_index(KeyTable *table, RowTest *test, const void *context, const Cancel *cancel, Error *error) {
    TRY(reserve(table, table->key_count == 0 ? 1 : table->store->count, error));
    for (RowId id = (RowId)table->store->count; id > 0;) {
        KeySlot entries[INDEX_CHUNK];
        size_t count = 0;
        while (id > 0 && count < INDEX_CHUNK) {
            id--;
            if (test != NULL && !test(table->store, id, context)) continue;
            entries[count] = (KeySlot){hash_stored(table, id), id};
            __builtin_prefetch(&table->slots[entries[count++].hash >> table->shift]);
        }
        for (size_t i = 0; i < count; i++) TRY(link_row(table, entries[i], error));
        TRY(cancel_check(cancel, error));
    }
    return true;
}
