/* source/memory/store.h: one connection's temporary and cached tables, as a source that is read by PLAN_SCAN.
 *
 * Every change is logged until the transaction ends, so that it can be undone. A scan sees its table as it was when the
 * scan opened, also after the table is dropped. */
#pragma once

#include "source/source.h"

#define MEMORY_SCHEMA "pg_temp"

typedef struct MemoryStore MemoryStore;

MUST_CHECK MemoryStore *memory_store_create(struct Pager *pager, Error *error);

/* The remaining calls accept NULL, which is a store that has never had a table. */
void memory_store_free(MemoryStore *store);

/* A place in the log, to go back to. 0 is the start of the transaction. */
size_t memory_store_mark(MemoryStore *store);
void memory_store_rollback(MemoryStore *store, size_t mark);

/* Forgets the log, and applies ON COMMIT. */
void memory_store_commit(MemoryStore *store);

/* Grows whenever a table comes or goes. */
uint64_t memory_store_version(const MemoryStore *store);

/* A temporary table by its dotted name, `t` or `pg_temp.t`. Sets NULL if there is none. The arena keeps it alive. */
MUST_CHECK bool memory_store_find(MemoryStore *store, List name, Arena *arena, const Table **out, Error *error);

/* The same for the cached copy of a source's table. */
MUST_CHECK bool memory_store_find_copy(MemoryStore *store, const Table *original, Arena *arena, const Table **out,
                                       Error *error);

/* Appends each temporary Table, which the arena keeps alive. */
MUST_CHECK bool memory_store_list(MemoryStore *store, Arena *arena, List *out, Error *error);

/* As DISCARD TEMP. */
MUST_CHECK bool memory_store_drop_all(MemoryStore *store, Error *error);

bool source_is_memory(const Source *source);
