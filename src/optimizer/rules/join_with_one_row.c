/* optimizer/rules/join_with_one_row.c: an inner join with one row of no columns is a filter, and a left join on TRUE
 * with exactly one row is an inner join. */
#include "optimizer/rules/rules.h"

static bool has_exactly_one_row(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT) plan = plan_input(plan, 0);
    return plan_is_scalar_aggregate(plan) || (plan->kind == PLAN_VALUES && plan->rows.count == 1);
}

static Plan *apply(Optimizer *optimizer, Plan *join) {
    if (join->join.kind == JOIN_LEFT && expr_is_true(join->condition) && has_exactly_one_row(plan_input(join, 1))) {
        join->join.kind = JOIN_INNER;
        return join;
    }
    for (size_t side = 0; side < 2 && join->join.kind == JOIN_INNER; side++) {
        if (!plan_is_one_row(plan_input(join, side))) continue;
        return plan_filter(optimizer->builder, plan_input(join, 1 - side), join->condition);
    }
    return rule_declined();
}

const Rule rule_join_with_one_row = {"join_with_one_row", RULE_ON(PLAN_JOIN), apply};
