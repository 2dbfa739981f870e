/* optimizer/rules/narrow_joined_groups.c: compute only the groups that a join will keep.
 *
 *     Join on p.id = k                    Join on p.id = k
 *       Filter(parts p)           =>        Filter(parts p)
 *       avg(x) by k (lines)                 avg(x) by k (Semi on k = q.id (lines, Filter(parts q)))
 *
 * This is the shape of a decorrelated subquery, and few sources narrow it themselves. The filtered table is read twice,
 * so it must be in the same source, and not volatile. Across sources, the join's keys do the same at run time. */
#include "base/stack.h"
#include "optimizer/contents.h"
#include "optimizer/estimate.h"
#include "optimizer/rules/rules.h"
#include "plan/join_keys.h"

static const double LARGEST_USEFUL_SHARE = 0.15;

typedef struct Narrowest {
    const Source *source;
    const Plan *filter; /* of a scan */
    const Column *column;
    double share;
} Narrowest;

/* Looks for filtered tables that have every value that `column` has in the plan's rows. */
static bool search(Builder *builder, const Plan *plan, const Column *column, Narrowest *best) {
    TRY(stack_check(builder->error));
    if (!list_contains(plan->columns, column) || plan->inputs.count == 0) return true;
    const Plan *first = plan_input(plan, 0);
    if (plan->kind == PLAN_FILTER && first->kind == PLAN_SCAN) {
        double share = estimate_selectivity(first, plan->condition);
        bool is_better = share < best->share && first->scan.table->source == best->source && !plan_is_volatile(plan);
        if (is_better) *best = (Narrowest){best->source, plan, column, share};
        return true;
    }
    if (plan->kind == PLAN_FILTER) return search(builder, first, column, best);
    if (plan->kind != PLAN_JOIN || plan->join.kind == JOIN_FULL) return true;
    size_t side = list_contains(first->columns, column) ? 0 : 1;
    if (!join_filters_input(plan, 0)) return search(builder, first, column, best);
    List keys = {0}, rest = {0};
    TRY(search(builder, plan_input(plan, side), column, best) &&
        join_split_keys(builder, plan, plan->condition, &keys, &rest));
    LIST_EACH (const JoinKey, key, keys) {
        const Expr *own = side == 0 ? key->left : key->right, *other = side == 0 ? key->right : key->left;
        if (own->kind != EXPR_COLUMN || own->column != column || other->kind != EXPR_COLUMN) continue;
        TRY(search(builder, plan_input(plan, 1 - side), other->column, best));
    }
    return true;
}

/* An aggregate, and what it groups by. */
typedef struct Grouping {
    Plan *aggregate;
    const Expr *group;
} Grouping;

static void consider_aggregate(Plan *aggregate, const Column *column, Grouping *out) {
    const Plan *input = plan_input(aggregate, 0);
    if (aggregate->grouping_sets.count > 0 || (input->kind == PLAN_JOIN && input->join.kind == JOIN_SEMI)) return;
    LIST_EACH (const Assignment, group, aggregate->groups) {
        if (group->column == column && !expr_is_volatile(group->expr)) *out = (Grouping){aggregate, group->expr};
    }
}

/* Looks for an aggregate whose groups reach the plan's rows only with their key as `column`. */
static bool find_grouping(Builder *builder, Plan *plan, const Column *column, Grouping *out) {
    TRY(stack_check(builder->error));
    if (plan->kind == PLAN_AGGREGATE) consider_aggregate(plan, column, out);
    if (plan->kind == PLAN_FILTER) return find_grouping(builder, plan_input(plan, 0), column, out);
    if (plan->kind != PLAN_JOIN || plan->join.kind != JOIN_INNER) return true;
    size_t side = list_contains(plan_input(plan, 0)->columns, column) ? 0 : 1;
    List keys = {0}, rest = {0};
    TRY(find_grouping(builder, plan_input(plan, side), column, out) &&
        join_split_keys(builder, plan, plan->condition, &keys, &rest));
    LIST_EACH (const JoinKey, key, keys) {
        const Expr *own = side == 0 ? key->left : key->right, *other = side == 0 ? key->right : key->left;
        if (out->aggregate == NULL && own->kind == EXPR_COLUMN && own->column == column && other->kind == EXPR_COLUMN)
            TRY(find_grouping(builder, plan_input(plan, 1 - side), other->column, out));
    }
    return true;
}

static Plan *narrow(Builder *builder, Plan *join, size_t side) {
    Narrowest best = {.share = LARGEST_USEFUL_SHARE};
    Grouping chosen = {0};
    List keys = {0}, rest = {0};
    TRY(join_split_keys(builder, join, join->condition, &keys, &rest));
    LIST_EACH (const JoinKey, key, keys) {
        const Expr *own = side == 0 ? key->left : key->right, *other = side == 0 ? key->right : key->left;
        if (key->nulls_match || own->kind != EXPR_COLUMN || other->kind != EXPR_COLUMN) continue;
        Grouping found = {0};
        TRY(find_grouping(builder, plan_input(join, side), own->column, &found));
        if (found.aggregate == NULL || (best.source = plan_sole_source(found.aggregate)) == NULL) continue;
        double before = best.share;
        TRY(search(builder, plan_input(join, 1 - side), other->column, &best));
        if (best.share < before) chosen = found;
    }
    if (chosen.aggregate == NULL) return rule_declined();
    Plan **input = plan_slot(chosen.aggregate, 0);
    if (best.filter->estimated_rows > (*input)->estimated_rows) return rule_declined();
    Substitution renamed = {0};
    Plan *copy = plan_copy(builder, best.filter, &renamed);
    TRY(copy);
    const Expr *equal = expr_compare(builder, "=", chosen.group, substitution_get(&renamed, best.column));
    return (*input = plan_join(builder, JOIN_SEMI, *input, copy, equal)) != NULL ? join : NULL;
}

static Plan *apply(Optimizer *optimizer, Plan *join) {
    for (size_t side = 0; side < 2; side++) {
        if (!join_filters_input(join, side) || !plan_has_aggregate(plan_input(join, side))) continue;
        Plan *narrowed = narrow(optimizer->builder, join, side);
        if (narrowed != rule_declined()) return narrowed;
    }
    return rule_declined();
}

const Rule rule_narrow_joined_groups = {"narrow_joined_groups", RULE_ON(PLAN_JOIN), apply};
