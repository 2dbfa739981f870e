/* optimizer/rules/filter_through_groups.c: a term that keeps or drops whole groups goes below the aggregate, window
 * or DISTINCT ON that forms them.
 *
 * It must treat all the rows of a group alike. Any term does that if equal keys are identical; where they need not be
 * (1.0 and 1.00), only a comparison does. */
#include "optimizer/rules/rules.h"

static bool tells_equals_apart(const Expr *expr, const void *context) {
    if (expr_is_comparison(expr) || expr->kind == EXPR_IN || expr->kind == EXPR_IS_NULL) return false;
    LIST_EACH (const Expr, arg, expr->args) {
        if (arg->kind == EXPR_COLUMN && !type_equality_is_identity(arg->type)) return true;
    }
    return false;
}

static bool is_in_every_set(const Plan *aggregate, size_t group) {
    LIST_EACH (const Bitset, set, aggregate->grouping_sets) {
        if (!bitset_has(*set, group)) return false;
    }
    return true;
}

static Plan *apply(Optimizer *optimizer, Plan *filter) {
    Builder *builder = optimizer->builder;
    Plan *below = plan_input(filter, 0);
    List keys = {0}, candidates = {0}, moved = {0}, kept = {0};
    LIST_EACH (const Assignment, group, below->groups) {
        if (is_in_every_set(below, group_at) && !expr_is_volatile(group->expr))
            TRY(builder_push(builder, &keys, group->column));
    }
    LIST_EACH (const Expr, key, below->partition) {
        if (key->kind == EXPR_COLUMN) TRY(builder_push(builder, &keys, key->column));
    }
    if (keys.count == 0) return rule_declined();
    Substitution grouped = {0};
    TRY(assignments_substitution(builder, below->groups, &grouped));
    TRY(split_condition(builder, filter->condition, keys, &candidates, &kept));
    LIST_EACH (const Expr, term, candidates) {
        bool stays = expr_any(term, tells_equals_apart, NULL) || (kept.count > 0 && expr_can_fail(term));
        TRY(builder_push(builder, stays ? &kept : &moved, stays ? term : expr_substitute(builder, term, &grouped)));
    }
    return moved.count == 0 ? rule_declined() : plan_filter_all(builder, filter_input(builder, below, 0, moved), kept);
}

const Rule rule_filter_through_groups = {"filter_through_groups", RULE_ON(PLAN_FILTER), apply};
