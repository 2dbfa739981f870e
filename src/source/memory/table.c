#include "base/memory.h"
#include "base/pager.h"
#include "source/memory/state.h"

/* Far above the OIDs that the catalog gives out. */
enum { FIRST_OID = 0x70000000 };

/* Replaces a string, unless it is NULL, by a copy. */
static bool keep_string(Arena *arena, const char **string, Error *error) {
    return *string == NULL || (*string = arena_strdup(arena, *string, error)) != NULL;
}

/* Replaces a List by one of copies of its items. */
static bool keep_items(Arena *arena, List *list, size_t size, Error *error) {
    TRY(list_copy(arena, *list, list, error));
    for (size_t i = 0; i < list->count; i++) {
        TRY(list->items[i] =
                size > 0 ? arena_copy(arena, list->items[i], size, error) : arena_strdup(arena, list->items[i], error));
    }
    return true;
}

static bool keep_column(Arena *arena, TableColumn *column, Error *error) {
    Buffer declared = {0};
    type_format(column->type, &declared);
    TRY(column->remote_type = buffer_finish_string(&declared, arena, error));
    return keep_string(arena, &column->name, error) && keep_string(arena, &column->default_text, error) &&
           keep_items(arena, &column->traits, 0, error);
}

static bool keep_definition(MemoryTable *made, Error *error) {
    Arena *arena = &made->arena;
    Table *table = &made->table;
    TRY(keep_string(arena, &table->schema, error) && keep_string(arena, &table->name, error));
    TRY(table->columns = arena_copy(arena, table->columns, table->column_count * sizeof *table->columns, error));
    for (size_t i = 0; i < table->column_count; i++) TRY(keep_column(arena, &table->columns[i], error));
    TRY(keep_items(arena, &table->indexes, sizeof(TableIndex), error));
    LIST_EACH (TableIndex, index, table->indexes)
        TRY(keep_string(arena, &index->name, error) && keep_items(arena, &index->parts, sizeof(IndexPart), error));
    TRY(keep_items(arena, &table->checks, sizeof(TableCheck), error));
    LIST_EACH (TableCheck, check, table->checks) {
        TRY(keep_string(arena, &check->name, error) && keep_string(arena, &check->expression, error));
    }
    TRY(made->counters = arena_array(arena, table->column_count, sizeof *made->counters, error));
    return source_pin(table->source, arena, error) && (made->origin == NULL || source_pin(made->origin, arena, error));
}

void memory_table_release(void *object) {
    MemoryTable *table = object;
    if (--table->references > 0) return;
    memory_rows_free(&table->rows);
    arena_free(&table->arena);
    free(table);
}

MemoryTable *memory_table_create(MemoryStore *store, const TableDefinition *definition, MemoryLifetime lifetime,
                                 Error *error) {
    TRY(memory_log_reserve(store, error));
    MemoryTable *made = memory_alloc(1, sizeof *made, error);
    TRY(made);
    *made = (MemoryTable){definition->table, lifetime,        definition->table.source,
                          .store = store,    .references = 1, .next = store->tables};
    made->rows.values.pager = store->pager;
    made->table.source = store->source;
    made->table.remote_schema = NULL;
    if (made->origin == NULL) made->table.oid = FIRST_OID + store->tables_made++;
    if (!keep_definition(made, error)) {
        memory_table_release(made);
        return NULL;
    }
    store->tables = made;
    memory_log(made, LOG_CREATE, 0);
    return made;
}

bool memory_table_drop(MemoryTable *table, Error *error) {
    if (table->is_dropped) return true;
    TRY(memory_log_reserve(table->store, error));
    table->is_dropped = true;
    memory_log(table, LOG_DROP, 0);
    return true;
}

static bool fail_duplicate(const Table *table, const TableIndex *index, const Value *row, Environment *environment,
                           Error *error) {
    Buffer names = {0}, values = {0};
    bool is_shown = true;
    LIST_EACH (const IndexPart, part, index->parts) {
        const TableColumn *column = &table->columns[part->column];
        buffer_printf(&names, "%s%s", part_at > 0 ? ", " : "", column->name);
        if (part_at > 0) buffer_append_string(&values, ", ");
        is_shown = is_shown && value_format(environment, column->type.id, &row[part->column], &values, error);
    }
    error_write(error, 0, SQLSTATE_UNIQUE_VIOLATION, "duplicate key value violates unique constraint \"%s\"",
                index->name);
    if (is_shown)
        error_write_detail(error, "Key (%.*s)=(%.*s) already exists.", TEXT_ARGS(buffer_text(&names)),
                           TEXT_ARGS(buffer_text(&values)));
    buffer_free(&names);
    buffer_free(&values);
    return false;
}

bool memory_table_insert(MemoryTable *table, const Value *row, Environment *environment, Error *error) {
    const TableIndex *index = memory_rows_find_conflict(&table->rows, &table->table, row);
    if (index != NULL) return fail_duplicate(&table->table, index, row, environment, error);
    TRY(memory_log_reserve(table->store, error) && memory_rows_append(&table->rows, &table->table, row, error));
    memory_log(table, LOG_INSERT, table->rows.count - 1);
    return true;
}

bool memory_table_delete(MemoryTable *table, size_t number, Error *error) {
    if (table->rows.all[number].deleted != 0) return true;
    TRY(memory_log_reserve(table->store, error));
    table->rows.all[number].deleted = ++table->store->clock;
    table->rows.live_count--;
    pager_visit(table->store->pager);
    memory_log(table, LOG_DELETE, number);
    return true;
}

bool memory_table_truncate(MemoryTable *table, bool restarts_counters, Error *error) {
    for (size_t number = 0; number < table->rows.count; number++) TRY(memory_table_delete(table, number, error));
    for (size_t i = 0; restarts_counters && i < table->table.column_count; i++) table->counters[i] = 0;
    return true;
}
