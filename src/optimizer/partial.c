#include "optimizer/partial.h"

static bool is_one_of(const Expr *call, const char *const *names) {
    for (; *names != NULL; names++) {
        if (string_equal(call->function->name, *names)) return true;
    }
    return false;
}

static const char *const IDEMPOTENT[] = {"min", "max", "bool_and", "bool_or", "every", "bit_and", "bit_or", NULL};

bool partial_can_split(const Expr *call) {
    if (call->aggregate.is_distinct || call->aggregate.order_count > 0 || expr_is_volatile(call)) return false;
    if (is_one_of(call, IDEMPOTENT) || string_equal(call->function->name, "count")) return true;
    /* A float average is not a sum divided by a count: it overflows sooner. */
    if (string_equal(call->function->name, "avg")) return call->type.id == TYPE_NUMERIC;
    return string_equal(call->function->name, "sum");
}

bool partial_ignores_repeats(const Expr *call) {
    if (expr_is_volatile(call) || call->aggregate.order_count > 0) return false;
    return call->aggregate.is_distinct || is_one_of(call, IDEMPOTENT);
}

static const Expr *assigned_column(Builder *builder, List assignments, ptrdiff_t at) {
    return expr_column(builder, ((const Assignment *)assignments.items[at])->column);
}

const Expr *partial_add_group(Partial *partial, const Expr *expr) {
    Builder *builder = partial->builder;
    TRY(expr);
    ptrdiff_t known = expr_index_find(&partial->group_index, expr);
    if (known >= 0) return assigned_column(builder, partial->groups, known);
    TRY(expr_index_add(builder, &partial->group_index, expr, partial->groups.count));
    if (expr->kind != EXPR_COLUMN) return expr_column(builder, assignments_add(builder, &partial->groups, "key", expr));
    return builder_push(builder, &partial->groups, assignment_make(builder, expr->column, expr)) ? expr : NULL;
}

/* Computes `name` of the call's arguments in the first step, and combines those by `combiner` in the second. */
static const Expr *in_two_steps(Partial *partial, const Expr *call, const char *name, const char *combiner) {
    Builder *builder = partial->builder;
    Expr *first =
        (Expr *)expr_named(builder, name, (const Expr *const *)call->args.items, call->aggregate.argument_count);
    TRY(first);
    first->args = call->args;
    first->aggregate = call->aggregate;
    ptrdiff_t part = expr_index_find(&partial->aggregate_index, first);
    if (part < 0) {
        part = (ptrdiff_t)partial->aggregates.count;
        TRY(expr_index_add(builder, &partial->aggregate_index, first, (size_t)part) &&
            assignments_add(builder, &partial->aggregates, name, first));
    }
    const Expr *second = expr_named(builder, combiner, EXPRS(assigned_column(builder, partial->aggregates, part)));
    return expr_column(builder, assignments_add(builder, &partial->finals, name, second));
}

bool partial_split(Partial *partial, const Assignment *aggregate) {
    Builder *builder = partial->builder;
    const Expr *call = aggregate->expr, *result;
    const char *name = call->function->name;
    if (string_equal(name, "avg")) {
        const Expr *sum = in_two_steps(partial, call, "sum", "sum");
        result = expr_named(builder, "/", EXPRS(sum, in_two_steps(partial, call, "count", "sum")));
    } else {
        bool counts = string_equal(name, "count");
        result = expr_cast(builder, in_two_steps(partial, call, name, counts ? "sum" : name), call->type.id);
        if (counts)
            result = expr_make_of(builder, EXPR_COALESCE, call->type, EXPRS(result, expr_int(builder, TYPE_INT8, 0)));
    }
    return builder_push(builder, &partial->results, assignment_make(builder, aggregate->column, result));
}

bool partial_keep(Partial *partial, const Assignment *aggregate, const Expr *call) {
    Builder *builder = partial->builder;
    return builder_push(builder, &partial->finals, assignment_make(builder, aggregate->column, call));
}

Plan *partial_finish(Partial *partial, Plan *aggregate) {
    aggregate->assignments = partial->finals;
    aggregate->is_split = true;
    return plan_extend(partial->builder, plan_refresh(partial->builder, aggregate), partial->results);
}
