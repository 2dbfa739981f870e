/* optimizer/rules/remove_needless_sort.c: drop a sort whose order nothing can see: of one row, or below an aggregate
 * of all rows that ignores order, or on the side of a join that only tests for a match. */
#include "optimizer/rules/rules.h"

static bool ignores_order(const Plan *plan) {
    if (plan->kind == PLAN_JOIN) return plan->join.kind > JOIN_FULL;
    return plan_is_scalar_aggregate(plan) && aggregate_ignores_order(plan);
}

static Plan *apply(Optimizer *optimizer, Plan *plan) {
    if (plan->kind == PLAN_SORT)
        return plan_has_at_most(plan_input(plan, 0), 1) ? plan_input(plan, 0) : rule_declined();
    Plan **input = plan_slot(plan, plan->inputs.count - 1);
    if ((*input)->kind != PLAN_SORT || !ignores_order(plan)) return rule_declined();
    *input = plan_input(*input, 0);
    return plan;
}

const Rule rule_remove_needless_sort = {"remove_needless_sort",
                                        RULE_ON(PLAN_AGGREGATE) | RULE_ON(PLAN_JOIN) | RULE_ON(PLAN_SORT), apply};
