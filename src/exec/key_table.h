/* exec/key_table.h: a hash table over the first columns of a row store. NULL equals NULL here.
 *
 * It is filled in one of two ways: key_table_insert adds a row for each new key, and key_table_index takes rows that
 * are already stored, chaining those that share a key. Arrays of ids are indexed by position in the batch. */
#pragma once

#include "exec/row_store.h"

typedef struct KeySlot {
    uint32_t hash;
    RowId id; /* NO_ROW if the slot is free */
} KeySlot;

typedef struct KeyTable {
    RowStore *store;
    size_t key_count;
    KeySlot *slots;
    size_t capacity; /* a power of two, or 0 */
    int shift;       /* turns a hash into a slot */
    RowId *next;     /* for each row, the next with its key; NULL while no key has two */
} KeyTable;

/* These two are freed with the arena. The second makes a store of only the keys, and `extra` bytes for the owner. */
MUST_CHECK KeyTable *key_table_over(RowStore *store, size_t key_count, Arena *arena, Error *error);
MUST_CHECK KeyTable *key_table_create(const Vector *like, size_t key_count, size_t extra, Arena *arena, Error *error);

/* Finds or adds each row. `columns` has all the store's. `added` lists, in `room`, the rows that brought a new key. */
MUST_CHECK bool key_table_insert(KeyTable *table, const Vector *columns, Selection rows, RowId *ids, RowIndex *room,
                                 Selection *added, Error *error);

/* Narrows a batch to the rows whose key is new, and adds them. The list is in `room`. */
MUST_CHECK bool key_table_keep_new(KeyTable *table, const Vector *columns, Batch *batch, RowIndex *room, Error *error);

/* Empties it and its store, and frees their memory. */
void key_table_clear(KeyTable *table);

typedef bool RowTest(const RowStore *store, RowId id, const void *context);

/* Indexes the stored rows that pass the test, or all if there is none. A chain is in the store's order. The
 * workers help with many rows. */
MUST_CHECK bool key_table_index(KeyTable *table, RowTest *test, const void *context, const Environment *environment,
                                Error *error);

/* The hashes that it gives these keys. It reads only `store` and `key_count`. */
void key_table_hash(const KeyTable *table, const Vector *keys, Selection rows, uint32_t *hashes);

/* The first row with each key, or NO_ROW. */
void key_table_find(const KeyTable *table, const Vector *keys, Selection rows, RowId *ids);

static inline RowId key_table_next(const KeyTable *table, RowId id) { return table->next ? table->next[id] : NO_ROW; }

/* With its store. */
static inline size_t key_table_size(const KeyTable *table) {
    size_t chains = table->next ? table->store->count * sizeof(RowId) : 0;
    return table->capacity * sizeof(KeySlot) + chains + row_store_size(table->store);
}
