/* binder/query.c: a query of any kind, with its WITH. */
#include "binder/query.h"

#include "binder/write/lock.h"

bool query_project(Scope *scope, Plan *input, List fields, BoundQuery *out) {
    List assignments = {0}, projected = {0};
    LIST_EACH (const Field, field, fields) {
        const Expr *expr = field->expr;
        if (expr->type.id != TYPE_UNKNOWN)
            expr = expr_column(scope->builder, assignments_add(scope->builder, &assignments, field->name, expr));
        TRY(fields_add(scope, &projected, *field, expr));
    }
    *out = (BoundQuery){plan_project(scope->builder, input, assignments), projected};
    return out->plan != NULL;
}

/* ORDER BY and LIMIT after VALUES or a set operation, which see its result as if it were in FROM. */
static bool bind_tail(Scope *scope, const AstQuery *ast, BoundQuery *query) {
    if (ast->order_by.count == 0 && ast->limit == NULL && ast->offset == NULL) return true;
    Selection selection = {.shown_count = query->fields.count};
    TRY(fields_copy(scope, query->fields, &selection.targets));
    TRY(scope_push(scope, &scope->ranges, range_create(scope, NULL, NULL, query->fields, query->plan)));
    TRY(selection_bind_order(scope, &selection, ast->order_by));
    if (ast->kind != AST_QUERY_VALUES && selection.targets.count > selection.shown_count) {
        const Field *extra = selection.targets.items[selection.shown_count];
        scope_fail(scope, extra->position, SQLSTATE_NOT_SUPPORTED, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause");
        return scope_hint(scope, "Order by the result's columns, or move the set operation into FROM.");
    }
    Plan *input = query->plan;
    if (scope->aggregates.assignments.count + scope->grouping_calls.count > 0)
        input = grouping_plan(scope, &(Grouping){0}, selection.targets, NULL, input);
    TRY(input = set_calls_plan(scope, windows_plan(scope, input), NULL));
    return selection_plan(scope, &selection, ast, input, query);
}

static bool bind_body(Scope *scope, const AstQuery *ast, QueryOptions options, BoundQuery *out) {
    if (ast->kind == AST_QUERY_SELECT) return select_bind(scope, ast, options, out);
    if (ast->kind == AST_QUERY_VALUES)
        TRY(values_bind(scope, ast, out));
    else if (ast->kind == AST_QUERY_UNION && options.recursion != NULL)
        TRY(recursive_bind(scope, ast, options.recursion, out));
    else
        TRY(set_operation_bind(scope, ast, out));
    return bind_tail(scope, ast, out);
}

bool query_bind(Scope *parent, const AstQuery *ast, QueryOptions options, BoundQuery *out) {
    TRY(scope_descend(parent));
    Scope *scope = scope_nest(parent);
    TRY(scope);
    scope->clause = (Clause){"FROM", ALLOW_SUBQUERIES};
    scope->recursion = options.recursion;
    if (ast->with != NULL) TRY(ctes_bind(scope, ast->with));
    TRY(bind_body(scope, ast, options, out) && locks_bind(scope, ast));
    return (out->plan = ctes_plan(scope, out->plan)) != NULL;
}
