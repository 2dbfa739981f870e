/* optimizer/rules/aggregate_into_union.c: aggregate each branch of a UNION ALL in its own source, and combine.
 *
 *     avg(x) by k                 sum(s) / sum(n) by k
 *       UnionAll(A, B)     =>       UnionAll(sum(x), count(x) by k (A), sum(x), count(x) by k (B))
 *
 * What a DISTINCT aggregate reads becomes one more key of the branches. */
#include "optimizer/contents.h"
#include "optimizer/estimate.h"
#include "optimizer/partial.h"
#include "optimizer/rules/rules.h"

static const Expr *as_group(Builder *builder, const Expr *expr, void *partial) {
    return expr_is_fixed(expr) ? expr : partial_add_group(partial, expr);
}

static bool can_split(const Plan *aggregate) {
    LIST_EACH (const Assignment, assignment, aggregate->assignments) {
        const Expr *call = assignment->expr;
        /* As keys, a DISTINCT aggregate's arguments would be computed also for the rows that its FILTER drops. */
        bool can_keep =
            partial_ignores_repeats(call) && !(call->aggregate.has_filter && expr_can_fail(expr_arg(call, 0)));
        if (!partial_can_split(call) && !(can_keep && call->aggregate.argument_count == 1)) return false;
    }
    return !aggregate->is_split && !plan_is_volatile_itself(aggregate);
}

static bool has_remote_branch(const Plan *all) {
    LIST_EACH (const Plan, input, all->inputs) {
        if (plan_sole_source(input) != NULL) return true;
    }
    return false;
}

/* A copy of the assignments over one branch's columns, whose new columns are added to `made`. */
static bool restate(Builder *builder, List assignments, const Substitution *branch, List *out, List *made) {
    LIST_EACH (const Assignment, assignment, assignments) {
        const Expr *expr = expr_substitute(builder, assignment->expr, branch);
        TRY(builder_push(builder, made, assignments_add(builder, out, assignment->column->name, expr)));
    }
    return true;
}

static Plan *apply(Optimizer *optimizer, Plan *aggregate) {
    Builder *builder = optimizer->builder;
    Plan *all = plan_input(aggregate, 0);
    if (all->kind != PLAN_UNION_ALL || !can_split(aggregate) || !has_remote_branch(all)) return rule_declined();
    Partial partial = {builder};
    List groups = {0};
    LIST_EACH (const Assignment, group, aggregate->groups) {
        TRY(builder_push(builder, &groups,
                         assignment_make(builder, group->column, partial_add_group(&partial, group->expr))));
    }
    LIST_EACH (const Assignment, assignment, aggregate->assignments) {
        TRY(partial_can_split(assignment->expr)
                ? partial_split(&partial, assignment)
                : partial_keep(&partial, assignment, expr_map_args(builder, assignment->expr, as_group, &partial)));
    }
    if (partial.groups.count + partial.aggregates.count == 0) return rule_declined();
    for (size_t i = 0; i < all->inputs.count; i++) {
        Substitution branch = {0};
        List keys = {0}, calls = {0}, *made = builder_alloc(builder, sizeof *made);
        TRY(made && columns_substitution(builder, all->columns, *(const List *)all->branches.items[i], &branch));
        TRY(restate(builder, partial.groups, &branch, &keys, made) &&
            restate(builder, partial.aggregates, &branch, &calls, made));
        TRY(*plan_slot(all, i) = plan_aggregate(builder, plan_input(all, i), keys, calls));
        all->branches.items[i] = made;
    }
    all->columns = (List){0};
    LIST_EACH (const Assignment, group, partial.groups) TRY(builder_push(builder, &all->columns, group->column));
    LIST_EACH (const Assignment, call, partial.aggregates) TRY(builder_push(builder, &all->columns, call->column));
    aggregate->groups = groups;
    return partial_finish(&partial, aggregate);
}

const Rule rule_aggregate_into_union = {"aggregate_into_union", RULE_ON(PLAN_AGGREGATE), apply};
