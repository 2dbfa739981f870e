/* optimizer/rules/filter_through_project.c: filter before computing. Unsound for a term that reads a volatile
 * column, which would be computed twice. */
#include "optimizer/rules/rules.h"

static Plan *apply(Optimizer *optimizer, Plan *filter) {
    Builder *builder = optimizer->builder;
    Plan *project = plan_input(filter, 0);
    if (project->kind != PLAN_PROJECT) return rule_declined();
    List usable = {0}, moved = {0}, kept = {0};
    bool can_inline;
    TRY(project_can_inline(builder, project, filter, &can_inline));
    LIST_EACH (const Assignment, assignment, project->assignments) {
        if (can_inline || assignment->expr->kind == EXPR_COLUMN)
            TRY(builder_push(builder, &usable, assignment->column));
    }
    TRY(split_condition(builder, filter->condition, usable, &moved, &kept));
    if (moved.count == 0) return rule_declined();
    Substitution computed = {0};
    TRY(assignments_substitution(builder, project->assignments, &computed));
    LIST_EACH (const Expr, term, moved) TRY(moved.items[term_at] = (void *)expr_substitute(builder, term, &computed));
    return plan_filter_all(builder, filter_input(builder, project, 0, moved), kept);
}

const Rule rule_filter_through_project = {"filter_through_project", RULE_ON(PLAN_FILTER), apply};
