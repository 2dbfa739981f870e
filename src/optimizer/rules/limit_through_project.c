/* optimizer/rules/limit_through_project.c: compute only the rows that a limit keeps, so that a projection that no
 * source can take does not hold back the limit, or the sort below it.
 *
 *     Limit(Project(A))  =>  Project(Limit(A))        Limit(Sort(Project(A)))  =>  Project(Limit(Sort(A)))
 *
 * Unsound for a volatile projection that is sorted or skipped. */
#include "optimizer/rules/rules.h"

static Plan *apply(Optimizer *optimizer, Plan *limit) {
    Builder *builder = optimizer->builder;
    Plan *parent = plan_input(limit, 0)->kind == PLAN_SORT ? plan_input(limit, 0) : limit;
    Plan *project = plan_input(parent, 0);
    if (project->kind != PLAN_PROJECT) return rule_declined();
    bool reads_first_rows = parent == limit && limit->order.count == 0 && limit->limit.offset == NULL;
    bool can_move = reads_first_rows;
    if (!can_move) TRY(project_can_inline(optimizer->builder, project, parent, &can_move));
    if (!can_move) return rule_declined();
    Substitution computed = {0};
    TRY(assignments_substitution(builder, project->assignments, &computed));
    *plan_slot(parent, 0) = plan_input(project, 0);
    TRY(plan_substitute(builder, parent, &computed) && plan_refresh(builder, parent));
    TRY(plan_substitute(builder, limit, &computed) && (*plan_slot(project, 0) = plan_refresh(builder, limit)));
    return project;
}

const Rule rule_limit_through_project = {"limit_through_project", RULE_ON(PLAN_LIMIT), apply};
