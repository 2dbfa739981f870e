/* optimizer/rules/merge_filters.c: two filters become one. The lower one's terms stay first, as they may guard the
 * upper one's. */
#include "optimizer/rules/rules.h"

static Plan *apply(Optimizer *optimizer, Plan *filter) {
    Plan *below = plan_input(filter, 0);
    if (below->kind != PLAN_FILTER) return rule_declined();
    TRY(below->condition = expr_and(optimizer->builder, below->condition, filter->condition));
    return below;
}

const Rule rule_merge_filters = {"merge_filters", RULE_ON(PLAN_FILTER), apply};
