/* engine/write/local_target.c: changes a table that the connection holds, with its defaults and constraints. */
#include "engine/commands/command.h"
#include "engine/write/target.h"
#include "source/memory/table.h"
#include "sql/parse.h"

typedef struct LocalTarget {
    MemoryTable *memory;
    const Table *table;
    Evaluator **defaults; /* for each column, its default or generated value, or NULL */
    List checks;          /* of Evaluator */
    Batch batch;          /* of one row, for those */
    Value *row;
    bool *is_given;
} LocalTarget;

static Evaluator *compile(Portal *portal, Binder *binder, Plan *scan, const char *text, Type type, Error *error) {
    const AstExpr *ast = sql_parse_expr(&portal->arena, text_of(text), error);
    const Expr *expr = ast != NULL ? binder_bind_over_scan(binder, ast, scan, type, "a table's definition") : NULL;
    return expr != NULL ? evaluator_create(&portal->context, expr, scan->columns, &portal->arena, error) : NULL;
}

static LocalTarget *local_target_create(Portal *portal, const Table *table, Error *error) {
    Arena *arena = &portal->arena;
    size_t width = table->column_count;
    LocalTarget local = {memory_table_of(table), table, arena_array(arena, width, sizeof(Evaluator *), error)};
    local.batch = (Batch){arena_array(arena, width, sizeof(Vector), error), width, batch_all_rows, 1};
    Binder *binder = command_binder(portal, error);
    TRY(local.defaults && local.batch.columns && binder);
    TRY((local.row = arena_array(arena, width, sizeof(Value), error)) &&
        (local.is_given = arena_array(arena, width, sizeof(bool), error)));
    Plan *scan = plan_scan(binder->builder, table, NULL);
    TRY(scan);
    for (size_t i = 0; i < width; i++) {
        const TableColumn *column = &table->columns[i];
        TRY(vector_init(&local.batch.columns[i], column->type.id, 1, arena, error));
        if (column->default_text != NULL)
            TRY(local.defaults[i] = compile(portal, binder, scan, column->default_text, column->type, error));
    }
    LIST_EACH (const TableCheck, check, table->checks)
        TRY(list_push_made(arena, &local.checks,
                           compile(portal, binder, scan, check->expression, type_of(TYPE_BOOL), error), error));
    return arena_copy(arena, &local, sizeof local, error);
}

static bool evaluate(LocalTarget *local, Evaluator *evaluator, Value *out, Error *error) {
    Vector result;
    for (size_t i = 0; i < local->table->column_count; i++) vector_set(&local->batch.columns[i], 0, &local->row[i]);
    TRY(evaluator_run(evaluator, &local->batch, &result, error));
    *out = vector_get(&result, 0);
    return true;
}

static bool fill_default(LocalTarget *local, size_t position, Error *error) {
    const TableColumn *column = &local->table->columns[position];
    Value *value = &local->row[position];
    *value = value_null();
    if (local->defaults[position] != NULL) return evaluate(local, local->defaults[position], value, error);
    if (!traits_have(column->traits, "serial") && !traits_have(column->traits, "identity")) return true;
    int64_t most = column->type.id == TYPE_INT2 ? INT16_MAX : column->type.id == TYPE_INT4 ? INT32_MAX : INT64_MAX;
    if (local->memory->counters[position] == most)
        return error_set(error, "2200H", "column \"%s\" has reached the maximum value of its sequence", column->name);
    *value = value_int(++local->memory->counters[position]);
    return true;
}

static bool complete_row(LocalTarget *local, Error *error) {
    const Table *table = local->table;
    for (int generates = 0; generates <= 1; generates++) {
        for (size_t i = 0; i < table->column_count; i++) {
            bool is_generated = traits_have(table->columns[i].traits, "generated");
            if (generates ? is_generated : !is_generated && !local->is_given[i]) TRY(fill_default(local, i, error));
        }
    }
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].not_null && local->row[i].is_null)
            return target_refuse_null(table, &table->columns[i], error);
    }
    LIST_EACH (Evaluator, check, local->checks) {
        Value holds;
        TRY(evaluate(local, check, &holds, error));
        if (!holds.is_null && !holds.integer)
            return error_set(error, SQLSTATE_CHECK_VIOLATION,
                             "new row for relation \"%s\" violates check constraint \"%s\"", table->name,
                             ((const TableCheck *)table->checks.items[check_at])->name);
    }
    return true;
}

static bool change_row(Target *target, const Step *step, const Batch *rows, size_t position, Error *error) {
    LocalTarget *local = target->local;
    const Change *change = step->change;
    const Value *old = NULL;
    if (change->kind != CHANGE_INSERT) {
        const ColumnValue *identity = change->identity.items[0];
        size_t number = (size_t)step_vector(step, rows, identity->value->column)->ints[position];
        old = local->memory->rows.all[number].values;
        TRY(memory_table_delete(local->memory, number, error));
        if (change->kind == CHANGE_DELETE) return true;
    }
    for (size_t i = 0; i < local->table->column_count; i++) {
        local->row[i] = old != NULL ? old[i] : value_null();
        local->is_given[i] = old != NULL;
    }
    LIST_EACH (const ColumnValue, value, change->values) {
        local->is_given[value->position] = value->value != NULL;
        if (value->value != NULL)
            local->row[value->position] = vector_get(step_vector(step, rows, value->value->column), position);
    }
    return complete_row(local, error) &&
           memory_table_insert(local->memory, local->row, &target->portal->connection->environment, error);
}

bool local_target_apply(Target *target, const Step *step, const Batch *rows, Error *error) {
    List wanted = step->change->returned;
    Value *returned = NULL;
    if (target->local == NULL) TRY(target->local = local_target_create(target->portal, target->table, error));
    if (step->returned != NULL)
        TRY(returned =
                arena_array(&target->portal->arena, wanted.count + step->carried.count, sizeof *returned, error));
    for (size_t i = 0; i < rows->row_count; i++, target->count++) {
        TRY(change_row(target, step, rows, rows->rows[i], error));
        if (returned == NULL) continue;
        LIST_EACH (const Column, column, wanted) returned[column_at] = target->local->row[column->position];
        TRY(step_return(step, returned, rows, rows->rows[i], error));
    }
    return true;
}
