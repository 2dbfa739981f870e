/* optimizer/rules/semi_join_to_inner.c: a semi join on a key of its right input is an inner join, as no left row
 * can match twice. An inner join takes part in the choice of join order. */
#include "optimizer/rules/rules.h"

static Plan *apply(Optimizer *optimizer, Plan *join) {
    const Plan *right = plan_input(join, 1);
    if (join->join.kind != JOIN_SEMI || plan_is_ordered(join)) return rule_declined();
    Bitset own = {0}, pinned = {0};
    TRY(columns_to_set(optimizer->builder, right->columns, &own));
    TRY(expr_pinned_columns(optimizer->builder, join->condition, own, &pinned));
    if (bitset_is_empty(pinned) || !plan_is_unique_on(right, pinned)) return rule_declined();
    join->join.kind = JOIN_INNER;
    return plan_refresh(optimizer->builder, join);
}

const Rule rule_semi_join_to_inner = {"semi_join_to_inner", RULE_ON(PLAN_JOIN), apply};
