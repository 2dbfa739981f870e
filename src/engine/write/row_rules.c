#include "engine/write/row_rules.h"

#include "engine/commands/command.h"
#include "engine/write/target.h"
#include "sql/parse.h"

static Evaluator *compile(Portal *portal, Binder *binder, Plan *scan, const char *text, Type type, Error *error) {
    const AstExpr *ast = sql_parse_expr(&portal->arena, text_of(text), error);
    const Expr *expr = ast != NULL ? binder_bind_over_scan(binder, ast, scan, type, "a table's definition") : NULL;
    return expr != NULL ? evaluator_create(&portal->context, expr, scan->columns, &portal->arena, error) : NULL;
}

RowRules *row_rules_create(Portal *portal, const Table *table, Error *error) {
    Arena *arena = &portal->arena;
    size_t width = table->column_count;
    RowRules rules = {table, NULL, arena_array(arena, width, sizeof(Evaluator *), error)};
    rules.batch = (Batch){arena_array(arena, width, sizeof(Vector), error), width, batch_all_rows, 1};
    Binder *binder = command_binder(portal, error);
    TRY(rules.defaults && rules.batch.columns && binder);
    TRY((rules.row = arena_array(arena, width, sizeof(Value), error)) &&
        (rules.is_given = arena_array(arena, width, sizeof(bool), error)));
    Plan *scan = plan_scan(binder->builder, table, NULL);
    TRY(scan);
    for (size_t i = 0; i < width; i++) {
        const TableColumn *column = &table->columns[i];
        TRY(vector_init(&rules.batch.columns[i], column->type.id, 1, arena, error));
        if (column->default_text != NULL)
            TRY(rules.defaults[i] = compile(portal, binder, scan, column->default_text, column->type, error));
    }
    LIST_EACH (const TableCheck, check, table->checks)
        TRY(list_push_made(arena, &rules.checks,
                           compile(portal, binder, scan, check->expression, type_of(TYPE_BOOL), error), error));
    return arena_copy(arena, &rules, sizeof rules, error);
}

static bool evaluate(RowRules *rules, Evaluator *evaluator, Value *out, Error *error) {
    Vector result;
    for (size_t i = 0; i < rules->table->column_count; i++) vector_set(&rules->batch.columns[i], 0, &rules->row[i]);
    TRY(evaluator_run(evaluator, &rules->batch, &result, error));
    *out = vector_get(&result, 0);
    return true;
}

static bool fill_default(RowRules *rules, size_t position, Error *error) {
    const TableColumn *column = &rules->table->columns[position];
    Value *value = &rules->row[position];
    *value = value_null();
    if (rules->defaults[position] != NULL) return evaluate(rules, rules->defaults[position], value, error);
    if (!traits_have(column->traits, "serial") && !traits_have(column->traits, "identity")) return true;
    int64_t most = column->type.id == TYPE_INT2 ? INT16_MAX : column->type.id == TYPE_INT4 ? INT32_MAX : INT64_MAX;
    if (rules->counters[position] == most)
        return error_set(error, "2200H", "column \"%s\" has reached the maximum value of its sequence", column->name);
    *value = value_int(++rules->counters[position]);
    return true;
}

bool row_rules_complete(RowRules *rules, Error *error) {
    const Table *table = rules->table;
    for (int generates = 0; generates <= 1; generates++) {
        for (size_t i = 0; i < table->column_count; i++) {
            bool is_generated = traits_have(table->columns[i].traits, "generated");
            if (generates ? is_generated : !is_generated && !rules->is_given[i]) TRY(fill_default(rules, i, error));
        }
    }
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].not_null && rules->row[i].is_null)
            return target_refuse_null(table, &table->columns[i], error);
    }
    LIST_EACH (Evaluator, check, rules->checks) {
        Value holds;
        TRY(evaluate(rules, check, &holds, error));
        if (!holds.is_null && !holds.integer)
            return error_set(error, SQLSTATE_CHECK_VIOLATION,
                             "new row for relation \"%s\" violates check constraint \"%s\"", table->name,
                             ((const TableCheck *)table->checks.items[check_at])->name);
    }
    return true;
}
