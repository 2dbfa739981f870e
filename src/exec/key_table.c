#include "exec/key_table.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/workers.h"

enum {
    FIRST_CAPACITY = 16,
    CACHED_ROWS = 8 * 1024,
    LOOKAHEAD = 24,
    INDEX_CHUNK = 256,
    ROWS_PER_TASK = 32 * 1024, /* less is not worth another thread */
    PAGED_ROWS = 16,           /* are looked up in a file between two trims */
};

#define WRONG_GUESS (NO_ROW - 1)
#define NULL_HASH 0x9ae16a3b2f90404fULL

static void free_table(void *object) {
    KeyTable *table = object;
    pager_free(table->store->bytes.pager, table->slots);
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
    row_store_release(table->store);
    *table = (KeyTable){.store = table->store, .key_count = table->key_count};
}

/* Keeps the table at most half full. A slot comes from a hash's high bits, so growing moves through memory in order. */
static bool reserve(KeyTable *table, size_t key_count, Error *error) {
    if (2 * key_count <= table->capacity) return true;
    size_t capacity = MAX(table->capacity, FIRST_CAPACITY);
    while (capacity < 2 * key_count) capacity *= 2;
    Pager *pager = table->store->bytes.pager;
    KeySlot *slots = pager_resize(pager, NULL, capacity, sizeof *slots, error);
    TRY(slots);
    pager_expect_random(pager, slots, capacity * sizeof *slots);
    if (!pager_fill(pager, slots, 0xff, capacity * sizeof *slots, error)) {
        pager_free(pager, slots);
        return false;
    }
    int shift = MAX(32 - __builtin_ctzll(capacity), 0);
    for (size_t i = 0; i < table->capacity; i++) {
        if (i % ROWS_PER_TASK == 0) pager_trim(pager);
        if (table->slots[i].id == NO_ROW) continue;
        size_t at = table->slots[i].hash >> shift;
        while (slots[at].id != NO_ROW) at = (at + 1) & (capacity - 1);
        slots[at] = table->slots[i];
    }
    pager_free(pager, table->slots);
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

void key_table_hash(const KeyTable *table, const Vector *keys, Selection rows, uint32_t *hashes) {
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
}

ALWAYS_INLINE bool cells_match(CellType type, const void *a, const void *b) {
    return a == NULL || b == NULL ? a == b : cell_equal(type, a, b);
}

/* A search has three steps, so that the first two are tight loops whose cache misses overlap. Each row is given the
 * first stored row with its hash, the keys are compared a column at a time, and whatever is then unsettled is searched
 * for one row at a time. */
static void guess_rows(const KeyTable *table, Selection rows, const uint32_t *hashes, RowId *ids) {
    const KeySlot *slots = table->slots;
    const RowStore store = *table->store;
    size_t mask = table->capacity - 1;
    int shift = table->shift;
    bool is_large = store.count > CACHED_ROWS;
    for (size_t i = 0; i < rows.count; i++) {
        if (is_large && i + LOOKAHEAD < rows.count)
            __builtin_prefetch(&slots[hashes[rows.rows[i + LOOKAHEAD]] >> shift]);
        uint32_t hash = hashes[rows.rows[i]];
        size_t at = hash >> shift;
        while (slots[at].hash != hash && slots[at].id != NO_ROW) at = (at + 1) & mask;
        ids[rows.rows[i]] = slots[at].id;
        if (is_large && slots[at].id != NO_ROW) __builtin_prefetch(row_store_row(&store, slots[at].id));
    }
}

static void prefetch_texts(RowStore store, StoreColumn column, Selection rows, const RowId *ids) {
    SELECTION_EACH (row, rows) {
        if (ids[row] < WRONG_GUESS)
            __builtin_prefetch(((const Text *)(row_store_row(&store, ids[row]) + column.offset))->data);
    }
}

ALWAYS_INLINE void check_guesses(RowStore store, StoreColumn column, CellType type, Vector key, Selection rows,
                                 RowId *ids) {
    SELECTION_EACH (row, rows) {
        if (ids[row] >= WRONG_GUESS) continue;
        const void *cell = key.nulls[row] ? NULL : (char *)key.data + row * type.width;
        if (UNLIKELY(!cells_match(type, cell, stored_cell(&column, row_store_row(&store, ids[row])))))
            ids[row] = WRONG_GUESS;
    }
}

static void check_column(const RowStore *store, size_t index, const Vector *key, Selection rows, RowId *ids) {
    StoreColumn column = store->columns[index];
    if (column.type.kind == CELL_INT) {
        check_guesses(*store, column, (CellType){column.type.id, CELL_INT, STORAGE_INT, 8}, *key, rows, ids);
    } else if (column.type.kind == CELL_BYTES) {
        if (store->count > CACHED_ROWS) prefetch_texts(*store, column, rows, ids);
        check_guesses(*store, column, (CellType){column.type.id, CELL_BYTES, STORAGE_TEXT, 16}, *key, rows, ids);
    } else {
        check_guesses(*store, column, column.type, *key, rows, ids);
    }
}

/* Rows that a search adds stay in the batch, as `pending`, until it ends. */
static bool key_matches(const KeyTable *table, const Vector *keys, const RowIndex *pending, RowId id, size_t row) {
    const RowStore *store = table->store;
    for (size_t i = 0; i < table->key_count; i++) {
        const void *other = id >= store->count ? batch_cell(&keys[i], pending[id - store->count])
                                               : stored_cell(&store->columns[i], row_store_row(store, id));
        if (!cells_match(store->columns[i].type, batch_cell(&keys[i], row), other)) return false;
    }
    return true;
}

/* Gives each row its id, and returns how many it added. With no `room` for their list, it adds none. */
static size_t search_batch(const KeyTable *table, const Vector *keys, Selection rows, RowId *ids, RowIndex *room) {
    uint32_t hashes[BATCH_CAPACITY];
    key_table_hash(table, keys, rows, hashes);
    guess_rows(table, rows, hashes, ids);
    for (size_t i = 0; i < table->key_count; i++) check_column(table->store, i, &keys[i], rows, ids);
    size_t added = 0, mask = table->capacity - 1;
    KeySlot *slots = table->slots;
    RowId unsettled = room != NULL ? NO_ROW : WRONG_GUESS;
    SELECTION_EACH (row, rows) {
        if (ids[row] != WRONG_GUESS && ids[row] != unsettled) continue;
        uint32_t hash = hashes[row];
        size_t at = hash >> table->shift;
        while (slots[at].id != NO_ROW && (slots[at].hash != hash || !key_matches(table, keys, room, slots[at].id, row)))
            at = (at + 1) & mask;
        if (room != NULL && slots[at].id == NO_ROW) {
            slots[at] = (KeySlot){hash, (RowId)(table->store->count + added)};
            room[added++] = (RowIndex)row;
        }
        ids[row] = slots[at].id;
    }
    return added;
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
    Pager *pager = table->store->bytes.pager;
    size_t step = pager_has_spilled(pager) ? PAGED_ROWS : rows.count;
    for (size_t done = 0; done < rows.count; done += step) {
        Selection some = {rows.rows + done, MIN(rows.count - done, step)};
        Selection fresh = {room + added->count, search_batch(table, columns, some, ids, room + added->count)};
        added->count += fresh.count;
        TRY(row_store_append(table->store, columns, fresh, error));
        pager_trim(pager);
    }
    return true;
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

/* The indexing of stored rows. Each task of its second step owns one range of the slots, and links the rows that hash
 * into it. Those that would run over the end of their range are left for last. */
typedef struct Indexing {
    KeyTable *table;
    RowTest *test;
    const void *context;
    const Cancel *cancel;
    uint32_t *hashes;
    size_t range_count;
    Buffer *left_over; /* of KeySlot, for each range */
    atomic_bool has_chains;
} Indexing;

static bool hash_some(void *context, size_t index, size_t lane, Error *error) {
    const Indexing *indexing = context;
    KeyTable *table = indexing->table;
    size_t end = MIN((index + 1) * ROWS_PER_TASK, table->store->count);
    for (size_t id = index * ROWS_PER_TASK; id < end; id++) {
        indexing->hashes[id] = hash_stored(table, (RowId)id);
        table->next[id] = NO_ROW;
    }
    return cancel_check(indexing->cancel, error);
}

/* Puts a row at the head of its key's chain, unless that is not before slot `end`. */
static inline bool link_row(Indexing *indexing, KeySlot entry, size_t end) {
    KeyTable *table = indexing->table;
    KeySlot *slots = table->slots;
    size_t at = entry.hash >> table->shift;
    while (slots[at].id != NO_ROW &&
           (slots[at].hash != entry.hash || !stored_keys_match(table, slots[at].id, entry.id))) {
        if (++at == end) return false;
        at &= table->capacity - 1;
    }
    if (slots[at].id != NO_ROW) {
        table->next[entry.id] = slots[at].id;
        if (!indexing->has_chains) indexing->has_chains = true;
    }
    slots[at] = entry;
    return true;
}

static bool link_range(void *context, size_t index, size_t lane, Error *error) {
    Indexing *indexing = context;
    const KeyTable *table = indexing->table;
    size_t start = table->capacity * index / indexing->range_count;
    size_t end = table->capacity * (index + 1) / indexing->range_count;
    for (RowId id = (RowId)table->store->count, checked = id; id > 0;) {
        KeySlot entries[INDEX_CHUNK];
        size_t count = 0;
        while (id > 0 && count < INDEX_CHUNK) {
            id--;
            entries[count] = (KeySlot){indexing->hashes[id], id};
            count += (entries[count].hash >> table->shift) - start < end - start;
        }
        for (size_t i = 0; i < count; i++) __builtin_prefetch(&table->slots[entries[i].hash >> table->shift]);
        for (size_t i = 0; i < count; i++) {
            if (indexing->test != NULL && !indexing->test(table->store, entries[i].id, indexing->context)) continue;
            if (!link_row(indexing, entries[i], end))
                buffer_append(&indexing->left_over[index], &entries[i], sizeof *entries);
        }
        if (checked - id < ROWS_PER_TASK) continue;
        checked = id;
        TRY(cancel_check(indexing->cancel, error));
    }
    return buffer_check(&indexing->left_over[index], error);
}

bool key_table_index(KeyTable *table, RowTest *test, const void *context, const Environment *environment,
                     Error *error) {
    size_t count = table->store->count, task_count = (count + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    size_t lanes = table->key_count == 0 ? 1 : MIN(environment_lanes(environment), MAX(count / ROWS_PER_TASK, 1));
    Buffer left_over[WORKERS_MAX_LANES];
    memset(left_over, 0, lanes * sizeof *left_over);
    Indexing indexing = {table, test, context, environment->cancel, .range_count = lanes, .left_over = left_over};
    TRY(reserve(table, table->key_count == 0 ? 1 : count, error));
    TRY(table->next = memory_resize(NULL, count, sizeof(RowId), error));
    TRY(indexing.hashes = memory_resize(NULL, count, sizeof(uint32_t), error));
    bool linked = workers_run(environment->workers, lanes, task_count, hash_some, &indexing, error) &&
                  workers_run(environment->workers, lanes, lanes, link_range, &indexing, error);
    for (size_t i = 0; i < lanes; i++) {
        for (size_t at = 0; linked && at < left_over[i].length / sizeof(KeySlot); at++)
            link_row(&indexing, ((const KeySlot *)(void *)left_over[i].data)[at], SIZE_MAX);
        buffer_free(&left_over[i]);
    }
    free(indexing.hashes);
    if (!indexing.has_chains) {
        free(table->next);
        table->next = NULL;
    }
    return linked;
}
