/* optimizer/rules/join_condition_into_inputs.c: a term of a join's condition that names one input filters that input.
 * Unsound for an input whose unmatched rows the join keeps. */
#include "optimizer/rules/rules.h"

static Plan *apply(Optimizer *optimizer, Plan *join) {
    Builder *builder = optimizer->builder;
    for (size_t side = 0; side < 2; side++) {
        if (!join_filters_input(join, side)) continue;
        List moved = {0}, kept = {0};
        TRY(split_condition(builder, join->condition, plan_input(join, side)->columns, &moved, &kept));
        if (moved.count == 0) continue;
        TRY(join->condition = expr_junction(builder, EXPR_AND, kept));
        return filter_input(builder, join, side, moved);
    }
    return rule_declined();
}

const Rule rule_join_condition_into_inputs = {"join_condition_into_inputs", RULE_ON(PLAN_JOIN), apply};
