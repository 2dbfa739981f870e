/* optimizer/rules/project_above_join.c: compute a subquery's select list after the join. Then it sees only the rows
 * that the join keeps, as in PostgreSQL, and the joins around it can be reordered and sent to a source together.
 *
 * On the side of an outer join that may be missing, sound only for expressions that are NULL when their row is. */
#include "optimizer/rules/rules.h"

static bool is_null_when_missing(Builder *builder, const Plan *project, bool *out) {
    Bitset columns = {0};
    TRY(columns_to_set(builder, plan_input(project, 0)->columns, &columns));
    *out = true;
    LIST_EACH (const Assignment, assignment, project->assignments) {
        *out = *out && expr_propagates_nulls(assignment->expr, columns);
    }
    return true;
}

static Plan *lift(Builder *builder, Plan *join, size_t side) {
    Plan *project = plan_input(join, side);
    Substitution computed = {0};
    List above = {0};
    TRY(assignments_substitution(builder, project->assignments, &computed) &&
        plan_substitute(builder, join, &computed));
    LIST_EACH (const Column, column, join->columns) {
        const Expr *expr = substitution_get(&computed, column);
        TRY(builder_push(builder, &above,
                         assignment_make(builder, column, expr ? expr : expr_column(builder, column))));
    }
    *plan_slot(join, side) = plan_input(project, 0);
    return plan_project(builder, plan_refresh(builder, join), above);
}

static Plan *apply(Optimizer *optimizer, Plan *join) {
    for (size_t side = 0; side < 2; side++) {
        const Plan *project = plan_input(join, side);
        bool can_inline = false;
        if (project->kind == PLAN_PROJECT) TRY(project_can_inline(optimizer->builder, project, join, &can_inline));
        if (!can_inline) continue;
        bool is_sound = true;
        if (join->join.kind == JOIN_FULL || (join->join.kind == JOIN_LEFT && side == 1)) {
            TRY(is_null_when_missing(optimizer->builder, project, &is_sound));
        }
        if (is_sound) return lift(optimizer->builder, join, side);
    }
    return rule_declined();
}

const Rule rule_project_above_join = {"project_above_join", RULE_ON(PLAN_JOIN), apply};
