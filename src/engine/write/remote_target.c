/* engine/write/remote_target.c: sends a batch of changes to a source. */
#include "engine/write/target.h"

typedef struct Sending {
    Target *target;
    const Step *step;
    const Batch *rows;
    Arena arena;
    Value *returned; /* room for one row */
    size_t received;
} Sending;

/* A source that does not check as PostgreSQL does might store a value of its own for the NULL. */
static bool check_nulls(const Sending *sending, const TableColumn *column, const Vector *values, Error *error) {
    const Table *table = sending->target->table;
    if (!column->not_null || dialect_has(table->source->dialect, FEATURE_ASSIGNMENT_CHECKS)) return true;
    for (size_t i = 0; i < sending->rows->row_count; i++) {
        if (values->nulls[sending->rows->rows[i]]) return target_refuse_null(table, column, error);
    }
    return true;
}

static bool add_rows(Sending *sending, Error *error) {
    const Change *change = sending->step->change;
    Batch batch = {arena_array(&sending->arena, change->values.count, sizeof(Vector), error), change->values.count,
                   sending->rows->rows, sending->rows->row_count};
    size_t *positions = arena_array(&sending->arena, change->values.count, sizeof *positions, error);
    TRY(batch.columns && positions);
    LIST_EACH (const ColumnValue, value, change->values) {
        positions[value_at] = value->position;
        batch.columns[value_at] = *step_vector(sending->step, sending->rows, value->value->column);
        TRY(check_nulls(sending, &change->table->columns[value->position], &batch.columns[value_at], error));
    }
    return source_write_insert(sending->target->remote, change->table, positions, &batch, error);
}

static bool fill_parameter(Sending *sending, const Expr *expr, Vector *out, Error *error) {
    const Batch *rows = sending->rows;
    if (expr->kind == EXPR_COLUMN) {
        *out = *step_vector(sending->step, rows, expr->column);
        return true;
    }
    Value value;
    TRY(eval_constant(&sending->target->portal->context, expr, &sending->arena, &value, error));
    TRY(vector_init(out, expr->type.id, batch_extent(rows), &sending->arena, error));
    for (size_t i = 0; i < rows->row_count; i++) vector_set(out, rows->rows[i], &value);
    return true;
}

static bool fail_count(const Sending *sending, uint64_t count, Error *error) {
    error_write(error, 0, SQLSTATE_SERIALIZATION_FAILURE, "could not serialize access due to concurrent update");
    return error_detail(error, "Of %zu rows that were read from \"%s\", %zu were changed.", sending->rows->row_count,
                        sending->target->table->name, (size_t)count);
}

/* Rows come back in the order in which they were sent, and only where each gives one is anything carried. */
static bool receive(void *context, const Batch *returned, Error *error) {
    Sending *sending = context;
    const Batch *rows = sending->rows;
    for (size_t row = 0; row < returned->row_count; row++, sending->received++) {
        for (size_t i = 0; i < returned->column_count; i++)
            sending->returned[i] = vector_get(&returned->columns[i], returned->rows[row]);
        size_t position = rows->rows[MIN(sending->received, rows->row_count - 1)];
        TRY(step_return(sending->step, sending->returned, rows, position, error));
    }
    return true;
}

/* Deleting one row may then delete another that the statement has read. */
static bool cascades_to_itself(const Table *table) {
    LIST_EACH (const ForeignKey, key, table->foreign_keys) {
        if (key->on_delete == 'c' && string_equal(key->target_table, table->name)) return true;
    }
    return false;
}

static bool run_statement(Sending *sending, Error *error) {
    const Step *step = sending->step;
    const Change *change = step->change;
    const Batch *rows = sending->rows;
    size_t width = step->sql->parameters.count;
    Batch batch = {arena_array(&sending->arena, width, sizeof(Vector), error), width, rows->rows, rows->row_count};
    TypeId *types = arena_array(&sending->arena, width, sizeof *types, error);
    sending->returned =
        arena_array(&sending->arena, change->returned.count + step->carried.count, sizeof(Value), error);
    TRY(batch.columns && types && sending->returned);
    LIST_EACH (const ChangeParameter, parameter, step->sql->parameters) {
        const TableColumn *column = parameter->column;
        TRY(fill_parameter(sending, parameter->value, &batch.columns[parameter_at], error));
        bool is_foreign = column != NULL && traits_have(column->traits, "type=foreign");
        types[parameter_at] = is_foreign ? TYPE_UNKNOWN : parameter->value->type.id;
        /* An update that the source carries out may meet no row. */
        if (column != NULL && change->kind == CHANGE_INSERT)
            TRY(check_nulls(sending, column, &batch.columns[parameter_at], error));
    }
    uint64_t count = 0;
    WriteStatement statement = {step->sql->text, types, width, change->returned, receive, sending};
    TRY(source_write_each(sending->target->remote, &statement, &batch, &count, error));
    if (change->identity.count > 0 && count != rows->row_count) {
        if (count > rows->row_count || change->kind != CHANGE_DELETE || !cascades_to_itself(change->table))
            return fail_count(sending, count, error);
        count = rows->row_count;
    }
    sending->target->count += count;
    for (size_t i = 0; step->returned != NULL && change->returned.count == 0 && i < count; i++)
        TRY(step_return(step, sending->returned, rows, rows->rows[MIN(i, rows->row_count - 1)], error));
    return true;
}

bool remote_target_apply(Target *target, const Step *step, const Batch *rows, Error *error) {
    Sending sending = {target, step, rows};
    bool done = step->sql->text != NULL ? run_statement(&sending, error) : add_rows(&sending, error);
    arena_free(&sending.arena);
    return done;
}
