/* optimizer/rules/outer_join_to_inner.c: an outer join need not add the rows that a condition above it discards for
 * their NULLs. */
#include "optimizer/rules/rules.h"

static bool narrow(Builder *builder, const Expr *condition, Plan *join, bool *changed) {
    if (join->kind != PLAN_JOIN || (join->join.kind != JOIN_LEFT && join->join.kind != JOIN_FULL)) return true;
    bool needs[2];
    for (size_t side = 0; side < 2; side++) {
        Bitset columns = {0};
        TRY(columns_to_set(builder, plan_input(join, side)->columns, &columns));
        needs[side] = expr_rejects_nulls(condition, columns);
    }
    if (join->join.kind == JOIN_LEFT && !needs[1]) return true;
    if (!needs[0] && !needs[1]) return true;
    *changed = true;
    if (join->join.kind == JOIN_FULL && !needs[0]) plan_swap_inputs(join);
    join->join.kind = join->join.kind == JOIN_LEFT || (needs[0] && needs[1]) ? JOIN_INNER : JOIN_LEFT;
    return plan_refresh(builder, join) != NULL;
}

static Plan *apply(Optimizer *optimizer, Plan *plan) {
    bool changed = false;
    for (size_t i = 0; i < plan->inputs.count; i++) {
        bool drops_unmatched = plan->kind == PLAN_FILTER || join_filters_input(plan, i);
        if (drops_unmatched) TRY(narrow(optimizer->builder, plan->condition, plan_input(plan, i), &changed));
    }
    return changed ? plan_refresh(optimizer->builder, plan) : rule_declined();
}

const Rule rule_outer_join_to_inner = {"outer_join_to_inner", RULE_ON(PLAN_FILTER) | RULE_ON(PLAN_JOIN), apply};
