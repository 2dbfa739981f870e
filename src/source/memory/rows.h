/* source/memory/rows.h: every version of a table's rows, with hash indexes for its unique keys.
 * Rows are only appended and marked as deleted, until they are compacted. A zeroed MemoryRows is an empty one. */
#pragma once

#include "plan/table.h"
#include "types/value.h"

typedef struct MemoryRow {
    const Value *values;
    uint64_t deleted; /* when, on the store's clock; 0 if it is not */
} MemoryRow;

typedef struct MemoryRows {
    MemoryRow *all;
    size_t count, capacity, live_count;
    uint32_t *chains; /* for each index, `capacity` buckets and then as many links: a row's number plus one, or 0 */
    Arena values;     /* its pager has `all` and `chains` too */
} MemoryRows;

/* Copies the row. */
MUST_CHECK bool memory_rows_append(MemoryRows *rows, const Table *table, const Value *row, Error *error);

/* The first index in which a live row has the same key as this one, or NULL. */
const TableIndex *memory_rows_find_conflict(const MemoryRows *rows, const Table *table, const Value *row);

/* Drops the deleted rows and renumbers the rest, if that is worth it and memory allows. */
void memory_rows_compact(MemoryRows *rows, const Table *table);

void memory_rows_free(MemoryRows *rows);
