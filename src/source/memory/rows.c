#include "source/memory/rows.h"

#include "base/hash.h"
#include "base/pager.h"

enum { FIRST_CAPACITY = 16 };

static uint32_t *buckets_of(const MemoryRows *rows, size_t index) { return rows->chains + 2 * index * rows->capacity; }

/* False for a key with a NULL, which equals no other. */
static bool find_bucket(const MemoryRows *rows, const Table *table, size_t index, const Value *row, size_t *out) {
    uint64_t hash = 0;
    LIST_EACH (const IndexPart, part, ((const TableIndex *)table->indexes.items[index])->parts) {
        if (row[part->column].is_null) return false;
        hash = hash_combine(hash, value_hash(table->columns[part->column].type.id, &row[part->column]));
    }
    *out = (hash_int(hash) >> 32) & (rows->capacity - 1);
    return true;
}

static void index_row(MemoryRows *rows, const Table *table, size_t number) {
    for (size_t index = 0, bucket; index < table->indexes.count; index++) {
        if (!find_bucket(rows, table, index, rows->all[number].values, &bucket)) continue;
        uint32_t *buckets = buckets_of(rows, index);
        buckets[rows->capacity + number] = buckets[bucket];
        buckets[bucket] = (uint32_t)number + 1;
    }
    pager_visit(rows->values.pager);
}

static bool grow(MemoryRows *rows, const Table *table, Error *error) {
    size_t capacity = MAX(2 * rows->capacity, (size_t)FIRST_CAPACITY);
    if (capacity > UINT32_MAX) return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "table \"%s\" is full", table->name);
    Pager *pager = rows->values.pager;
    MemoryRow *all = pager_resize(pager, rows->all, capacity, sizeof *all, error);
    TRY(all);
    rows->all = all;
    size_t link_count = 2 * table->indexes.count * capacity;
    uint32_t *chains = pager_resize(pager, NULL, link_count, sizeof *chains, error);
    TRY(chains);
    if (!pager_fill(pager, chains, 0, link_count * sizeof *chains, error)) {
        pager_free(pager, chains);
        return false;
    }
    pager_free(pager, rows->chains);
    rows->chains = chains;
    rows->capacity = capacity;
    for (size_t number = 0; number < rows->count; number++) index_row(rows, table, number);
    return true;
}

bool memory_rows_append(MemoryRows *rows, const Table *table, const Value *row, Error *error) {
    if (rows->count == rows->capacity) TRY(grow(rows, table, error));
    Value *copy = arena_copy(&rows->values, row, table->column_count * sizeof *row, error);
    TRY(copy);
    for (size_t i = 0; i < table->column_count; i++)
        TRY(value_keep(table->columns[i].type.id, &rows->values, &copy[i], error));
    rows->all[rows->count] = (MemoryRow){copy};
    index_row(rows, table, rows->count++);
    rows->live_count++;
    return true;
}

static bool have_same_key(const Table *table, const TableIndex *index, const Value *a, const Value *b) {
    LIST_EACH (const IndexPart, part, index->parts) {
        if (value_compare(table->columns[part->column].type.id, &a[part->column], &b[part->column]) != 0) return false;
    }
    return true;
}

const TableIndex *memory_rows_find_conflict(const MemoryRows *rows, const Table *table, const Value *row) {
    LIST_EACH (const TableIndex, index, table->indexes) {
        size_t bucket;
        if (rows->count == 0 || !find_bucket(rows, table, index_at, row, &bucket)) continue;
        const uint32_t *buckets = buckets_of(rows, index_at);
        for (uint32_t link = buckets[bucket]; link != 0; link = buckets[rows->capacity + link - 1]) {
            const MemoryRow *other = &rows->all[link - 1];
            if (other->deleted == 0 && have_same_key(table, index, row, other->values)) return index;
        }
    }
    return NULL;
}

void memory_rows_compact(MemoryRows *rows, const Table *table) {
    if (2 * rows->live_count >= rows->count) return;
    MemoryRows kept = {.values.pager = rows->values.pager};
    Error ignored;
    for (size_t number = 0; number < rows->count; number++) {
        pager_visit(rows->values.pager);
        if (rows->all[number].deleted != 0 || memory_rows_append(&kept, table, rows->all[number].values, &ignored))
            continue;
        memory_rows_free(&kept);
        return;
    }
    memory_rows_free(rows);
    *rows = kept;
}

void memory_rows_free(MemoryRows *rows) {
    Pager *pager = rows->values.pager;
    pager_free(pager, rows->all);
    pager_free(pager, rows->chains);
    arena_free(&rows->values);
    *rows = (MemoryRows){.values.pager = pager};
}
