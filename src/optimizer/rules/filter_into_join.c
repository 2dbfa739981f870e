/* optimizer/rules/filter_into_join.c: above an inner join a filter is part of the join's condition. Above any other
 * but a full join, its terms on the left input go to that input, whose rows the join never alters. */
#include "optimizer/rules/rules.h"

static Plan *apply(Optimizer *optimizer, Plan *filter) {
    Builder *builder = optimizer->builder;
    Plan *join = plan_input(filter, 0);
    if (join->kind != PLAN_JOIN || join->join.kind == JOIN_FULL) return rule_declined();
    bool is_inner = join->join.kind == JOIN_INNER;
    List moved = {0}, kept = {0};
    TRY(split_condition(builder, filter->condition, (is_inner ? join : plan_input(join, 0))->columns, &moved, &kept));
    if (moved.count == 0) return rule_declined();
    if (!is_inner) return plan_filter_all(builder, filter_input(builder, join, 0, moved), kept);
    TRY(join->condition = expr_and(builder, join->condition, expr_junction(builder, EXPR_AND, moved)));
    return plan_filter_all(builder, join, kept);
}

const Rule rule_filter_into_join = {"filter_into_join", RULE_ON(PLAN_FILTER), apply};
