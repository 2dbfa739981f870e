/* source/memory/table.h: making, changing and dropping the tables of a MemoryStore. A row is an array of Value. */
#pragma once

#include "dialect/write/table_ddl.h"
#include "source/memory/rows.h"
#include "source/memory/store.h"

typedef enum MemoryLifetime {
    MEMORY_KEEP,   /* until it is dropped */
    MEMORY_CACHED, /* the same, and UNCACHE may drop it */
    MEMORY_EMPTY_AT_COMMIT,
    MEMORY_DROP_AT_COMMIT,
} MemoryLifetime;

typedef struct MemoryTable {
    Table table;
    MemoryLifetime lifetime;
    Source *origin;    /* of a cached copy, which has the names and the OID of its original; else NULL */
    int64_t *counters; /* for each column, the last serial number given out. A rollback leaves them */
    MemoryRows rows;

    MemoryStore *store;
    bool is_dropped;
    size_t references, open_scans;
    struct MemoryTable *next;
    Arena arena;
} MemoryTable;

/* Copies the definition, whose keys and checks must have names. A table that has a source is a copy of that source's.
 */
MUST_CHECK MemoryTable *memory_table_create(MemoryStore *store, const TableDefinition *definition,
                                            MemoryLifetime lifetime, Error *error);

/* For what memory_store_find gave. */
static inline MemoryTable *memory_table_of(const Table *table) { return (MemoryTable *)table; }

MUST_CHECK bool memory_table_drop(MemoryTable *table, Error *error);

/* Copies the row. Checks only the unique indexes. */
MUST_CHECK bool memory_table_insert(MemoryTable *table, const Value *row, Environment *environment, Error *error);

/* A row keeps its number, and its values stay where they are, until the transaction ends. */
MUST_CHECK bool memory_table_delete(MemoryTable *table, size_t number, Error *error);
MUST_CHECK bool memory_table_truncate(MemoryTable *table, bool restarts_counters, Error *error);
