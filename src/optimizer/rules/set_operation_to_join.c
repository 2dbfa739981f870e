/* optimizer/rules/set_operation_to_join.c: across sources, INTERSECT is a semi join and EXCEPT an anti join, each
 * without repeats. Then one input's keys can narrow the other, which takes a column that is never NULL.
 *
 * Unsound with ALL, which counts repeats, and for an input that could fail on rows that it is then not asked for. */
#include "optimizer/contents.h"
#include "optimizer/decorrelate/decorrelate.h"
#include "optimizer/estimate.h"
#include "optimizer/rules/rules.h"

/* The whole of both inputs is examined, so each link of a long chain would go through all those before it. */
enum { MOST_NODES = 300 };

static bool is_one_too_many(const Plan *plan, const void *count) { return ++*(size_t *)count > MOST_NODES; }

static const Column *branch_column(const Plan *plan, size_t side, size_t at) {
    return ((const List *)plan->branches.items[side])->items[at];
}

static bool has_key(const Plan *plan) {
    for (size_t i = 0; i < 2 * plan->columns.count; i++) {
        const Column *column = branch_column(plan, i % 2, i / 2);
        if (plan_proves_not_null(plan_input(plan, i % 2), &(Expr){EXPR_COLUMN, column->type, .column = column}))
            return true;
    }
    return false;
}

static bool has_plain_types(const Plan *plan) {
    LIST_EACH (const Column, column, plan->columns) {
        if (!type_equality_is_identity(column->type) || type_is_array(column->type.id)) return false;
    }
    return true;
}

static Plan *apply(Optimizer *optimizer, Plan *plan) {
    Builder *builder = optimizer->builder;
    if (!optimizer->pushdown || plan->keeps_duplicates || plan_sole_source(plan) != NULL || !has_plain_types(plan) ||
        plan_any(plan, is_one_too_many, &(size_t){0}) || !has_key(plan) || plan_can_fail(plan) ||
        plan_is_volatile(plan))
        return rule_declined();
    List terms = {0}, groups = {0};
    LIST_EACH (const Column, column, plan->columns) {
        const Expr *left = expr_column(builder, branch_column(plan, 0, column_at));
        TRY(builder_push(builder, &terms,
                         expr_not_distinct(builder, left, expr_column(builder, branch_column(plan, 1, column_at)))));
        TRY(builder_push(builder, &groups, assignment_make(builder, column, left)));
    }
    Plan *join = plan_join(builder, plan->kind == PLAN_INTERSECT ? JOIN_SEMI : JOIN_ANTI, plan_input(plan, 0),
                           plan_input(plan, 1), expr_junction(builder, EXPR_AND, terms));
    return plan_aggregate(builder, join, groups, (List){0});
}

const Rule rule_set_operation_to_join = {"set_operation_to_join", RULE_ON(PLAN_INTERSECT) | RULE_ON(PLAN_EXCEPT),
                                         apply};
