/* binder/select.c: SELECT. Its clauses are bound in PostgreSQL's order, so that the same fault is found first. */
#include "binder/query.h"

static const Expr *bind_filter(Scope *scope, const AstExpr *ast, Clause clause) {
    scope->clause = clause;
    return ast != NULL ? expression_bind_condition(scope, ast, clause.name) : expr_bool(scope->builder, true);
}

static bool bind_targets(Scope *scope, const AstSelect *select, QueryOptions options, Selection *selection) {
    scope->clause = (Clause){"SELECT", ALLOW_ALL};
    TRY(targets_bind(scope, select->targets, &selection->targets));
    if (options.carries_hidden && scope->self_reference != NULL) {
        LIST_EACH (const Field, field, scope->self_reference->fields) {
            if (field->is_hidden) TRY(fields_add(scope, &selection->targets, *field, field->expr));
        }
    }
    selection->shown_count = selection->targets.count;
    return true;
}

static bool type_targets(Scope *scope, List targets) {
    LIST_EACH (Field, target, targets) TRY(target->expr = coerce_untyped(scope, target->expr));
    return true;
}

static bool is_grouped(const Scope *scope, const AstSelect *select) {
    return select->group_by.count > 0 || select->having != NULL || scope->aggregates.assignments.count > 0 ||
           scope->grouping_calls.count > 0;
}

static bool check_recursive_term(Scope *scope, size_t mark) {
    const Reference *call = scope->self_reference != NULL ? references_find(scope, mark, REFERENCE_AGGREGATE) : NULL;
    return call == NULL || scope_fail(scope, call->position, SQLSTATE_INVALID_RECURSION,
                                      "aggregate functions are not allowed in a recursive query's recursive term");
}

bool select_bind(Scope *scope, const AstQuery *ast, QueryOptions options, BoundQuery *out) {
    const AstSelect *select = &ast->select;
    Selection selection = {0};
    Grouping grouping = {0};
    Plan *plan = from_bind(scope, select->from);
    size_t mark = references_mark(scope);
    TRY(plan && windows_define(scope, select->windows) && bind_targets(scope, select, options, &selection));
    const Expr *where = bind_filter(scope, select->where, (Clause){"WHERE", ALLOW_SUBQUERIES});
    TRY(where);
    const Expr *having = bind_filter(scope, select->having, (Clause){"HAVING", ALLOW_SUBQUERIES | ALLOW_AGGREGATES});
    TRY(having && selection_bind_order(scope, &selection, ast->order_by));
    TRY(group_by_bind(scope, &selection, select, &grouping) && selection_bind_distinct(scope, &selection, select));
    if (!options.keeps_untyped) TRY(type_targets(scope, selection.targets));
    TRY(check_recursive_term(scope, mark) && from_finish(scope));

    TRY(plan = plan_filter(scope->builder, plan, where));
    if (is_grouped(scope, select)) TRY(plan = grouping_plan(scope, &grouping, selection.targets, having, plan));
    TRY(plan = set_calls_plan(scope, windows_plan(scope, plan), NULL));
    return selection_plan(scope, &selection, ast, plan, out);
}
