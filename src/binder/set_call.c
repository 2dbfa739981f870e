/* binder/set_call.c: set-returning calls outside FROM. */
#include "binder/expression.h"

static const SetCall *find_by_column(const Scope *scope, const Column *column) {
    LIST_EACH (const SetCall, call, scope->set_calls) {
        if (call->column == column) return call;
    }
    return NULL;
}

/* Equal calls would run in step and give equal values, so they are one. */
static const Column *intern_call(Scope *scope, const Expr *call, size_t mark) {
    LIST_EACH (const SetCall, known, scope->set_calls) {
        if (expr_equal(known->call, call) && !expr_is_volatile(call)) return known->column;
    }
    SetCall added = {column_make(scope->builder, call->function->name, call->type), call};
    TRY(added.column);
    for (size_t i = mark; i < scope->references->count; i++) {
        const Reference *inner = scope->references->items[i];
        if (inner->kind == REFERENCE_SET && inner->owner == scope)
            added.level = MAX(added.level, find_by_column(scope, inner->expr->column)->level + 1);
    }
    TRY(scope_push(scope, &scope->set_calls, scope_copy(scope, &added, sizeof added)));
    return added.column;
}

const Expr *set_call_record(Scope *scope, const Expr *call, size_t mark, int position) {
    if (scope->from_call != NULL)
        return scope_fail(scope, position, SQLSTATE_NOT_SUPPORTED,
                          "set-returning functions must appear at top level of FROM");
    if (!(scope->clause.allows & ALLOW_SETS))
        return scope_fail(scope, position, SQLSTATE_NOT_SUPPORTED, "set-returning functions are not allowed in %s",
                          scope->clause.name);
    const Expr *expr = expr_column(scope->builder, intern_call(scope, call, mark));
    return references_add(scope, (Reference){REFERENCE_SET, scope, .expr = expr, .position = position});
}

bool set_calls_refuse(Scope *scope, size_t mark, const char *construct) {
    const Reference *call = scope->set_calls.count > 0 ? references_find(scope, mark, REFERENCE_SET) : NULL;
    if (call == NULL) return true;
    scope_fail(scope, call->position, SQLSTATE_NOT_SUPPORTED, "set-returning functions are not allowed in %s",
               construct);
    return scope_hint(scope, "Try moving the call into FROM, with LATERAL.");
}

bool set_calls_columns(Scope *scope, List exprs, Bitset *needed) {
    LIST_EACH (const Expr, expr, exprs) TRY(expr_columns(scope->builder, expr, needed));
    for (size_t i = scope->set_calls.count; i-- > 0;) {
        const SetCall *call = scope->set_calls.items[i];
        if (bitset_has(*needed, call->column->id)) TRY(expr_columns(scope->builder, call->call, needed));
    }
    return true;
}

Plan *set_calls_plan(Scope *scope, Plan *input, const List *exprs) {
    if (input == NULL || scope->set_calls.count == 0) return input;
    Bitset needed = {0};
    if (exprs != NULL) TRY(set_calls_columns(scope, *exprs, &needed));
    size_t top = 0;
    LIST_EACH (const SetCall, call, scope->set_calls) top = MAX(top, call->level);
    for (size_t level = 0; level <= top; level++) {
        List assignments = {0};
        LIST_EACH (SetCall, call, scope->set_calls) {
            if (call->level != level || call->is_planned) continue;
            if (exprs != NULL && !bitset_has(needed, call->column->id)) continue;
            call->is_planned = true;
            TRY(scope_push(scope, &assignments, assignment_make(scope->builder, call->column, call->call)));
        }
        if (assignments.count == 0) continue;
        TRY(input = plan_above(scope->builder, PLAN_EXPAND, input));
        input->assignments = assignments;
        TRY(plan_refresh(scope->builder, input));
    }
    return input;
}
