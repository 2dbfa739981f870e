/* system/scan.c: the operations of the three built-in sources. */
#include "system/scan.h"

#include "base/memory.h"
#include "system/roles.h"

static const SystemSchema *schema_of(const SourceConnection *connection) { return connection->source->context; }

static bool list_names(SourceConnection *connection, NameFilter filter, Arena *arena, List *out, Error *error) {
    List tables = {0};
    TRY(filter.indexes || system_schema_tables(schema_of(connection), arena, &tables, error));
    LIST_EACH (const SystemTable, table, tables) {
        if (filter.name != NULL && !string_equal_folded(filter.name, table->name)) continue;
        RemoteName name = {.name = table->name, .kind = system_table_kind(table)};
        TRY(list_push_made(arena, out, arena_copy(arena, &name, sizeof name, error), error));
    }
    return true;
}

static bool describe(SourceConnection *connection, const char *schema, const char *name, Arena *arena, Table *out,
                     Error *error) {
    const SystemTable *table = system_table_named(schema_of(connection), name);
    return table == NULL || system_table_describe(table, arena, out, error);
}

void scan_put_schema(SystemRow *row, const InventorySchema *schema) {
    row_put(row, "schema", value_text(text_of(schema->name)));
    row_put_int(row, "schema_oid", schema->oid);
}

void scan_put_relation(SystemRow *row, const InventoryRelation *relation) {
    scan_put_schema(row, relation->schema);
    row_put(row, "relation", value_text(text_of(relation->name)));
    row_put_int(row, "relation_oid", relation->oid);
    row_put_int(row, "kind", relation->kind);
}

bool scan_emit(SystemScan *scan, Error *error) { return row_emit(&scan->row); }

static bool prepare_row(SystemScan *scan, const Plan *plan, Error *error) {
    SystemRow *row = &scan->row;
    List columns = {0};
    TRY(system_table_columns(scan->table, &scan->arena, &columns, error));
    row->environment = scan->stream.connection->environment;
    row->error = error;
    row->count = plan->columns.count;
    TRY(row->slots = arena_array(&scan->arena, row->count, sizeof *row->slots, error));
    TRY(row->values = arena_array(&scan->arena, row->count, sizeof *row->values, error));
    LIST_EACH (const Column, wanted, plan->columns) {
        const SystemColumn *column = columns.items[wanted->position];
        Value *value = &row->values[wanted_at];
        row->slots[wanted_at] = (RowSlot){column->fact, column->type};
        value->is_null = column->constant == NULL;
        TRY(value->is_null || value_parse(row->environment, type_of(column->type), text_of(column->constant),
                                          &scan->arena, value, error));
    }
    row_put(row, "database", value_text(text_of(CATALOG_DATABASE)));
    row_put(row, "owner", value_text(text_of(USER_ADMINISTRATOR)));
    return (scan->initial_values = arena_copy(&scan->arena, row->values, row->count * sizeof *row->values, error));
}

static void close_scan(SourceStream *stream) {
    SystemScan *scan = (SystemScan *)stream;
    arena_free(&scan->row.arena);
    arena_free(&scan->arena);
    free(scan);
}

static bool start_scan(SystemScan *scan, const Plan *plan, const EvalContext *context, Error *error) {
    TRY(scan->inventory = inventory_open(scan->stream.connection->environment, &scan->arena, error));
    if ((scan->table->flags & TABLE_FOR_ADMINISTRATORS) && !role_current(scan->inventory).is_administrator)
        return error_set(error, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for table %s", scan->table->name);
    return scan->table->fill == NULL || (prepare_row(scan, plan, error) &&
                                         hints_prepare(&scan->hints, plan, context, &scan->row, &scan->arena, error) &&
                                         scan_choose_subjects(scan, error));
}

static SourceStream *open_scan(SourceConnection *connection, const Plan *plan, EvalContext *context, Error *error) {
    SystemScan *scan = memory_alloc(1, sizeof *scan, error);
    TRY(scan);
    scan->stream.connection = connection;
    scan->table = system_table_named(schema_of(connection), plan->scan.table->name);
    if (start_scan(scan, plan, context, error)) return &scan->stream;
    close_scan(&scan->stream);
    return NULL;
}

static bool fill_next_subject(SystemScan *scan, Error *error) {
    SystemRow *row = &scan->row;
    void *subject = scan->subjects.items[scan->next_subject++];
    arena_reset(&row->arena);
    row->emitted = (List){0};
    row->error = error;
    scan->next_row = 0;
    bytes_copy(row->values, scan->initial_values, row->count * sizeof *row->values);
    TRY(cancel_check(row->environment->cancel, error));
    if (scan->table->kinds != NULL) {
        scan->relation = subject;
        scan->schema = scan->relation->schema;
        scan_put_relation(row, scan->relation);
        if (scan->table->flags & TABLE_LOADS) {
            TRY(inventory_load(scan->inventory, scan->relation, error));
            if (scan->relation->table == NULL) return true;
        }
    } else if (subject != NULL) {
        scan->schema = subject;
        scan_put_schema(row, scan->schema);
    }
    return scan->table->fill(scan, error);
}

static bool fetch(SourceStream *stream, RowSink *sink, Error *error) {
    SystemScan *scan = (SystemScan *)stream;
    while (row_sink_has_room(sink) && !sink->at_end) {
        if (scan->next_row == scan->row.emitted.count) {
            sink->at_end = scan->next_subject == scan->subjects.count;
            TRY(sink->at_end || fill_next_subject(scan, error));
            continue;
        }
        Value *values = scan->row.emitted.items[scan->next_row++];
        for (size_t i = 0; i < sink->column_count; i++) {
            TRY(values[i].is_null || value_keep(sink->columns[i].type, sink->arena, &values[i], error));
            vector_set(&sink->columns[i], sink->row_count, &values[i]);
        }
        sink->row_count++;
    }
    return true;
}

const SourceOps system_source_ops = {.kind = "system",
                                     .interleaves = true,
                                     .list_names = list_names,
                                     .describe = describe,
                                     .scan = open_scan,
                                     .fetch = fetch,
                                     .close = close_scan};
