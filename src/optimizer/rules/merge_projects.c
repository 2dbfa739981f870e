/* optimizer/rules/merge_projects.c: write a projection into the projection or aggregate above it. */
#include "optimizer/rules/rules.h"

static Plan *apply(Optimizer *optimizer, Plan *plan) {
    Builder *builder = optimizer->builder;
    Plan *below = plan_input(plan, 0);
    bool can_inline = false;
    if (below->kind == PLAN_PROJECT) TRY(project_can_inline(builder, below, plan, &can_inline));
    if (!can_inline) return rule_declined();
    Substitution computed = {0};
    TRY(assignments_substitution(builder, below->assignments, &computed) && plan_substitute(builder, plan, &computed));
    *plan_slot(plan, 0) = plan_input(below, 0);
    return plan;
}

const Rule rule_merge_projects = {"merge_projects", RULE_ON(PLAN_PROJECT) | RULE_ON(PLAN_AGGREGATE), apply};
