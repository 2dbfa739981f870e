/* source/insert.c: adds rows to a table: through the driver's loader, or by INSERTs of many rows each. */
#include "base/memory.h"
#include "source/write_state.h"

enum { LEAST_LOADED_ROWS = 64, MOST_STATEMENT_ROWS = 64, MOST_STATEMENT_PARAMETERS = 1024 };

typedef struct Insertion {
    SourceWrite *write;
    const Table *table;
    const size_t *positions;
    const Batch *rows;
    const char *target; /* the table and its columns, in SQL */
    Arena arena;
} Insertion;

static const TableColumn *target_column(const Insertion *insertion, size_t index) {
    return &insertion->table->columns[insertion->positions[index]];
}

static bool write_target(Insertion *insertion, Error *error) {
    const Table *table = insertion->table;
    const Dialect *dialect = table->source->dialect;
    Buffer sql = {0};
    if (table->remote_schema != NULL) {
        dialect_write_name(dialect, table->remote_schema, &sql);
        buffer_append_char(&sql, '.');
    }
    dialect_write_name(dialect, table->name, &sql);
    for (size_t i = 0; i < insertion->rows->column_count; i++) {
        buffer_append_string(&sql, i == 0 ? " (" : ", ");
        dialect_write_name(dialect, target_column(insertion, i)->name, &sql);
    }
    if (insertion->rows->column_count > 0) buffer_append_char(&sql, ')');
    insertion->target = buffer_finish_string(&sql, &insertion->arena, error);
    return insertion->target != NULL;
}

/* ---- Loading ---- */

static void forget_load(SourceWrite *write) {
    lease_remove_reader(write->lease, &write->loader);
    free(write->load_target);
    write->load_target = NULL;
}

static void finish_load(LeaseReader *loader) {
    SourceWrite *write = (SourceWrite *)loader;
    forget_load(write);
    write->has_failed =
        !write->lease->source->ops->loader->end(write->lease->connection, &write->inserted, &write->failure);
}

bool write_end_load(SourceWrite *write, Error *error) {
    if (write->load_target != NULL) finish_load(&write->loader);
    if (write->has_failed) *error = write->failure;
    return !write->has_failed;
}

void write_abandon_load(SourceWrite *write) {
    if (write->load_target == NULL) return;
    forget_load(write);
    write->lease->source->ops->loader->abandon(write->lease->connection);
}

static bool begin_load(SourceWrite *write, const char *target, Error *error) {
    SourceConnection *connection = write_connection(write, error);
    TRY(connection && (write->load_target = memory_strdup(target, error)));
    write->loader.drain = finish_load;
    lease_add_reader(write->lease, &write->loader);
    if (connection->source->ops->loader->begin(connection, target, error)) return true;
    lease_note_failure(write->lease, error);
    return false;
}

/* ---- INSERT statements ---- */

static const char *write_insert(Insertion *insertion, size_t row_count, TypeId *types, Error *error) {
    size_t width = insertion->rows->column_count;
    Buffer sql = {0};
    buffer_printf(&sql, "INSERT INTO %s %s", insertion->target, width == 0 ? "DEFAULT VALUES" : "VALUES (");
    for (size_t i = 0; i < row_count * width; i++) {
        const TableColumn *column = target_column(insertion, i % width);
        if (i > 0) buffer_append_string(&sql, i % width == 0 ? "), (" : ", ");
        insertion->table->source->ops->write_placeholder(i + 1, column, &sql);
        types[i] = traits_have(column->traits, "type=foreign") ? TYPE_UNKNOWN : column->type.id;
    }
    if (width > 0) buffer_append_char(&sql, ')');
    return buffer_finish_string(&sql, &insertion->arena, error);
}

static bool run_inserts(Insertion *insertion, const Value *values, size_t rows_each, size_t run_count, Error *error) {
    if (rows_each == 0 || run_count == 0) return true;
    WriteRequest request = {.values = values,
                            .parameter_count = rows_each * insertion->rows->column_count,
                            .run_count = run_count,
                            .stores_values = true};
    TypeId *types = arena_array(&insertion->arena, request.parameter_count + 1, sizeof *types, error);
    TRY((request.types = types) && (request.sql = write_insert(insertion, rows_each, types, error)));
    TRY(write_send(insertion->write, &request, error));
    insertion->write->inserted += request.count;
    return true;
}

static bool insert_by_statements(Insertion *insertion, Error *error) {
    size_t width = insertion->rows->column_count, count = insertion->rows->row_count;
    size_t rows_each = width == 0 ? 1 : MAX(1, MIN(MOST_STATEMENT_ROWS, MOST_STATEMENT_PARAMETERS / width));
    size_t rest = count % rows_each;
    Value *values = write_list_values(insertion->rows, error);
    bool done = values != NULL && run_inserts(insertion, values, rows_each, count / rows_each, error) &&
                run_inserts(insertion, values + (count - rest) * width, rest, 1, error);
    free(values);
    return done;
}

static bool insert(Insertion *insertion, Error *error) {
    SourceWrite *write = insertion->write;
    const Batch *rows = insertion->rows;
    const LoadOps *loader = write->lease->source->ops->loader;
    TRY(write_target(insertion, error));
    if (write->load_target == NULL || !string_equal(write->load_target, insertion->target)) {
        bool loads = loader != NULL && rows->row_count >= LEAST_LOADED_ROWS &&
                     loader->accepts(insertion->table, insertion->positions, rows->column_count);
        if (!loads) return insert_by_statements(insertion, error);
        TRY(begin_load(write, insertion->target, error));
    }
    return cancel_check(write->session->environment->cancel, error) &&
           loader->send(write->lease->connection, rows, error);
}

bool source_write_insert(SourceWrite *write, const Table *table, const size_t *positions, const Batch *rows,
                         Error *error) {
    Insertion insertion = {write, table, positions, rows};
    bool done = insert(&insertion, error);
    arena_free(&insertion.arena);
    return done;
}

bool source_write_inserted(SourceWrite *write, uint64_t *count, Error *error) {
    TRY(write_end_load(write, error));
    *count = write->inserted;
    return true;
}
