/* binder/values.c: VALUES lists. */
#include "binder/query.h"

static bool bind_rows(Scope *scope, List asts, List *rows) {
    scope->clause = (Clause){"VALUES", ALLOW_SUBQUERIES};
    LIST_EACH (const AstExpr, ast, asts) {
        List *row = builder_alloc(scope->builder, sizeof *row);
        TRY(scope_push(scope, rows, row) && row_bind_values(scope, ast, row));
        if (row->count != ((const List *)rows->items[0])->count)
            return scope_fail(scope, ast->position, SQLSTATE_SYNTAX_ERROR, "VALUES lists must all be the same length");
    }
    return true;
}

static const Column *unify_column(Scope *scope, List rows, size_t index, List *scratch, int position) {
    scratch->count = 0;
    LIST_EACH (const List, row, rows) TRY(scope_push(scope, scratch, row->items[index]));
    Type type;
    TRY(coerce_to_common(scope, *scratch, "VALUES", position, &type));
    LIST_EACH (List, row, rows) row->items[index] = scratch->items[row_at];
    const char *name = arena_printf(scope->builder->arena, scope->builder->error, "column%zu", index + 1);
    TRY(name);
    return column_make(scope->builder, name, type);
}

bool values_bind(Scope *scope, const AstQuery *ast, BoundQuery *out) {
    Plan *plan = plan_make(scope->builder, PLAN_VALUES);
    TRY(plan && bind_rows(scope, ast->rows, &plan->rows));
    *out = (BoundQuery){plan};
    List scratch = {0};
    for (size_t i = 0; i < ((const List *)plan->rows.items[0])->count; i++) {
        const Column *column = unify_column(scope, plan->rows, i, &scratch, ast->position);
        TRY(scope_push(scope, &plan->columns, column));
        Field field = {.name = column->name, .position = ast->position};
        TRY(fields_add(scope, &out->fields, field, expr_column(scope->builder, column)));
    }
    return true;
}
