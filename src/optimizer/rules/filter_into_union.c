/* optimizer/rules/filter_into_union.c: filter each branch of a UNION ALL, so that each source does its share. */
#include "optimizer/rules/rules.h"

static Plan *apply(Optimizer *optimizer, Plan *filter) {
    Builder *builder = optimizer->builder;
    Plan *all = plan_input(filter, 0);
    if (all->kind != PLAN_UNION_ALL) return rule_declined();
    for (size_t i = 0; i < all->inputs.count; i++) {
        Substitution branch = {0};
        TRY(columns_substitution(builder, all->columns, *(const List *)all->branches.items[i], &branch));
        const Expr *condition = expr_substitute(builder, filter->condition, &branch);
        TRY(*plan_slot(all, i) = plan_filter(builder, plan_input(all, i), condition));
    }
    return all;
}

const Rule rule_filter_into_union = {"filter_into_union", RULE_ON(PLAN_FILTER), apply};
