/* source/memory/state.h: the inside of a MemoryStore, for this folder's files. */
#pragma once

#include "source/driver.h"
#include "source/memory/table.h"

typedef enum LogKind { LOG_CREATE, LOG_DROP, LOG_INSERT, LOG_DELETE } LogKind;

typedef struct LogEntry {
    LogKind kind;
    MemoryTable *table;
    size_t first, count; /* of the rows */
} LogEntry;

struct MemoryStore {
    Source *source;
    struct Pager *pager;
    MemoryTable *tables; /* with those dropped in this transaction; holds a reference to each */
    LogEntry *log;
    size_t log_count, log_capacity;
    size_t log_marked; /* entries up to here must not grow, as a mark may lie after them */
    uint64_t clock, version;
    uint32_t tables_made;
};

extern const SourceOps memory_ops;

/* Makes room for an entry, so that the next memory_log cannot fail. */
MUST_CHECK bool memory_log_reserve(MemoryStore *store, Error *error);
void memory_log(MemoryTable *table, LogKind kind, size_t row);

void memory_table_release(void *object);
