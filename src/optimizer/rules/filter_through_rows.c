/* optimizer/rules/filter_through_rows.c: filter before sorting, before expanding table functions, and inside the body
 * of a WITH. None of these changes a row that it is given. */
#include "optimizer/rules/rules.h"

static Plan *apply(Optimizer *optimizer, Plan *filter) {
    Builder *builder = optimizer->builder;
    Plan *below = plan_input(filter, 0);
    if (below->kind != PLAN_SORT && below->kind != PLAN_EXPAND && below->kind != PLAN_WITH) return rule_declined();
    size_t input = below->kind == PLAN_WITH ? 1 : 0;
    List moved = {0}, kept = {0};
    TRY(split_condition(builder, filter->condition, plan_input(below, input)->columns, &moved, &kept));
    if (moved.count == 0) return rule_declined();
    return plan_filter_all(builder, filter_input(builder, below, input, moved), kept);
}

const Rule rule_filter_through_rows = {"filter_through_rows", RULE_ON(PLAN_FILTER), apply};
