/* source/memory/store.c: finds a store's tables, and ends its transactions. */
#include "base/memory.h"
#include "base/pager.h"
#include "source/memory/state.h"

/* A time at which a row was deleted for every scan. */
enum { LONG_AGO = 1 };

MemoryStore *memory_store_create(struct Pager *pager, Error *error) {
    MemoryStore *store = memory_alloc(1, sizeof *store, error);
    TRY(store);
    store->pager = pager;
    store->clock = LONG_AGO;
    store->source = source_create_builtin(MEMORY_SCHEMA, &memory_ops, store, error);
    if (store->source != NULL) return store;
    free(store);
    return NULL;
}

static void release_dropped(MemoryStore *store) {
    for (MemoryTable **link = &store->tables; *link != NULL;) {
        MemoryTable *table = *link;
        if (!table->is_dropped) {
            link = &table->next;
            continue;
        }
        *link = table->next;
        if (table->open_scans == 0) memory_rows_free(&table->rows); /* a stale plan may hold the table for long */
        memory_table_release(table);
    }
}

void memory_store_free(MemoryStore *store) {
    if (store == NULL) return;
    for (MemoryTable *table = store->tables; table != NULL; table = table->next) table->is_dropped = true;
    release_dropped(store);
    source_release(store->source);
    pager_free(store->pager, store->log);
    free(store);
}

bool memory_log_reserve(MemoryStore *store, Error *error) {
    if (store->log_count < store->log_capacity) return true;
    size_t capacity = 2 * store->log_capacity + 8;
    LogEntry *log = pager_resize(store->pager, store->log, capacity, sizeof *log, error);
    TRY(log);
    store->log = log;
    store->log_capacity = capacity;
    return true;
}

void memory_log(MemoryTable *table, LogKind kind, size_t row) {
    MemoryStore *store = table->store;
    LogEntry *last = store->log_count > store->log_marked ? &store->log[store->log_count - 1] : NULL;
    if (kind == LOG_CREATE || kind == LOG_DROP) store->version++;
    if (last != NULL && last->table == table && last->kind == kind && last->first + last->count == row)
        last->count++;
    else
        store->log[store->log_count++] = (LogEntry){kind, table, row, 1};
}

size_t memory_store_mark(MemoryStore *store) { return store == NULL ? 0 : (store->log_marked = store->log_count); }

static void undo(MemoryStore *store, const LogEntry *entry) {
    MemoryRows *rows = &entry->table->rows;
    if (entry->kind == LOG_CREATE || entry->kind == LOG_DROP) {
        entry->table->is_dropped = entry->kind == LOG_CREATE;
        store->version++;
        return;
    }
    bool deletes = entry->kind == LOG_INSERT;
    for (size_t i = 0; i < entry->count; i++) {
        rows->all[entry->first + i].deleted = deletes ? LONG_AGO : 0;
        pager_visit(store->pager);
    }
    rows->live_count = deletes ? rows->live_count - entry->count : rows->live_count + entry->count;
}

static void end_transaction(MemoryStore *store) {
    pager_free(store->pager, store->log);
    store->log = NULL;
    store->log_count = store->log_capacity = store->log_marked = 0;
    release_dropped(store);
    for (MemoryTable *table = store->tables; table != NULL; table = table->next) {
        if (table->open_scans == 0) memory_rows_compact(&table->rows, &table->table);
    }
}

void memory_store_rollback(MemoryStore *store, size_t mark) {
    if (store == NULL) return;
    while (store->log_count > mark) undo(store, &store->log[--store->log_count]);
    store->log_marked = store->log_count;
    if (mark == 0) end_transaction(store);
}

static void empty(MemoryTable *table) {
    MemoryRows *rows = &table->rows;
    uint64_t now = ++table->store->clock;
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->all[i].deleted == 0) rows->all[i].deleted = now;
        pager_visit(table->store->pager);
    }
    rows->live_count = 0;
}

void memory_store_commit(MemoryStore *store) {
    if (store == NULL || store->log_count == 0) return;
    for (MemoryTable *table = store->tables; table != NULL; table = table->next) {
        if (table->lifetime == MEMORY_EMPTY_AT_COMMIT) empty(table);
        if (table->lifetime == MEMORY_DROP_AT_COMMIT) {
            table->is_dropped = true;
            store->version++;
        }
    }
    end_transaction(store);
}

uint64_t memory_store_version(const MemoryStore *store) { return store == NULL ? 0 : store->version; }

static MemoryTable *first_table(const MemoryStore *store) { return store == NULL ? NULL : store->tables; }

static bool pin(MemoryTable *table, Arena *arena, const Table **out, Error *error) {
    table->references++;
    table->table.rows = (double)table->rows.live_count;
    *out = &table->table;
    return arena_defer(arena, memory_table_release, table, error);
}

bool memory_store_find(MemoryStore *store, List name, Arena *arena, const Table **out, Error *error) {
    *out = NULL;
    if (name.count > 1 && !string_equal(name.items[name.count - 2], MEMORY_SCHEMA)) return true;
    if (name.count > 2 && !string_equal(name.items[0], "weir")) return true;
    for (MemoryTable *table = first_table(store); table != NULL; table = table->next) {
        if (!table->is_dropped && table->origin == NULL && string_equal(table->table.name, list_last(name)))
            return pin(table, arena, out, error);
    }
    return true;
}

bool memory_store_find_copy(MemoryStore *store, const Table *original, Arena *arena, const Table **out, Error *error) {
    *out = NULL;
    for (MemoryTable *table = first_table(store); table != NULL; table = table->next) {
        if (!table->is_dropped && table->origin == original->source && table->table.oid == original->oid)
            return pin(table, arena, out, error);
    }
    return true;
}

bool memory_store_list(MemoryStore *store, Arena *arena, List *out, Error *error) {
    for (MemoryTable *table = first_table(store); table != NULL; table = table->next) {
        const Table *pinned;
        if (!table->is_dropped && table->origin == NULL)
            TRY(pin(table, arena, &pinned, error) && list_push(arena, out, pinned, error));
    }
    return true;
}

bool memory_store_drop_all(MemoryStore *store, Error *error) {
    for (MemoryTable *table = first_table(store); table != NULL; table = table->next)
        TRY(memory_table_drop(table, error));
    return true;
}

bool source_is_memory(const Source *source) { return source->ops == &memory_ops; }
