/* optimizer/feeds.c: feed_scans.
 *
 * A join's keys are followed down its probe side, through whatever keeps or drops a row by itself or with its whole
 * group, and across the equalities of the joins there. So one small table narrows a whole chain of sources. */
#include <math.h>

#include "base/stack.h"
#include "optimizer/estimate.h"
#include "optimizer/estimate/cost.h"
#include "optimizer/partitions/partitions.h"
#include "optimizer/passes.h"
#include "plan/join_keys.h"

static bool follow(Optimizer *optimizer, Plan *plan, KeyFeed feed);

static bool add_pair(Builder *builder, KeyFeed *feed, const Expr *key, const Expr *target) {
    return builder_push(builder, &feed->keys, key) && builder_push(builder, &feed->targets, target);
}

/* Follows the keys whose targets, once `renamed`, name only `columns`. */
static bool follow_into(Optimizer *optimizer, Plan *input, KeyFeed feed, List columns, const Substitution *renamed) {
    Builder *builder = optimizer->builder;
    KeyFeed kept = {feed.join};
    Bitset allowed = {0};
    TRY(columns_to_set(builder, columns, &allowed));
    LIST_EACH (const Expr, target, feed.targets) {
        Bitset named = {0};
        TRY(expr_columns(builder, target, &named));
        if (!bitset_is_subset(named, allowed)) continue;
        const Expr *below = expr_substitute(builder, target, renamed);
        TRY(below);
        if (expr_is_volatile(below) || expr_is_fixed(below)) continue;
        if (expr_can_fail(below) && !expr_is_of_partition_keys(below)) continue;
        TRY(add_pair(builder, &kept, feed.keys.items[target_at], below));
    }
    return kept.keys.count == 0 || follow(optimizer, input, kept);
}

static bool follow_join(Optimizer *optimizer, Plan *join, KeyFeed feed) {
    Builder *builder = optimizer->builder;
    if (join->join.kind == JOIN_FULL) return true;
    List keys = {0}, rest = {0};
    TRY(join_split_keys(builder, join, join->condition, &keys, &rest));
    for (size_t side = 0; side < 2; side++) {
        Plan *input = plan_input(join, side);
        KeyFeed here = {feed.join};
        Bitset own = {0};
        TRY(columns_to_set(builder, input->columns, &own));
        LIST_EACH (const Expr, target, feed.targets) {
            const Expr *restated = target;
            LIST_EACH (const JoinKey, key, keys) {
                if (!join_filters_input(join, side) || !expr_equal(target, side == 0 ? key->right : key->left))
                    continue;
                restated = side == 0 ? key->left : key->right;
            }
            /* A left row that loses its match gets NULLs, which must not turn into a key. */
            bool is_safe = side == 0 || restated != target || expr_propagates_nulls(target, own);
            if (is_safe) TRY(add_pair(builder, &here, feed.keys.items[target_at], restated));
        }
        TRY(follow_into(optimizer, input, here, input->columns, &(Substitution){0}));
    }
    return true;
}

/* The columns that a node passes on or computes row by row, or that are the same throughout each of its groups. */
static bool row_wise_columns(Builder *builder, const Plan *plan, List *columns, Substitution *renamed) {
    switch (plan->kind) {
    case PLAN_PROJECT: *columns = plan->columns; return assignments_substitution(builder, plan->assignments, renamed);
    case PLAN_AGGREGATE:
        LIST_EACH (const Assignment, group, plan->groups) {
            if (plan->grouping_sets.count == 0) TRY(builder_push(builder, columns, group->column));
        }
        return assignments_substitution(builder, plan->groups, renamed);
    case PLAN_WINDOW:
    case PLAN_DISTINCT_ON:
        LIST_EACH (const Expr, key, plan->partition) {
            if (key->kind == EXPR_COLUMN) TRY(builder_push(builder, columns, key->column));
        }
        return true;
    case PLAN_FILTER:
    case PLAN_SORT:
    case PLAN_EXPAND: *columns = plan_input(plan, 0)->columns; return true;
    case PLAN_LIMIT: return barrier_open_columns(builder, plan, columns);
    case PLAN_WITH: *columns = plan_input(plan, 1)->columns; return true;
    default: return true;
    }
}

static bool add_feed(Builder *builder, Plan *scan, KeyFeed feed) {
    struct KeyWorth *worth = arena_array(builder->arena, feed.keys.count, sizeof *worth, builder->error);
    TRY(feed.worth = worth);
    const Plan *giver = plan_input(feed.join, feed.join->join.builds_left ? 0 : 1);
    LIST_EACH (const Expr, target, feed.targets) {
        double domain = fmax(estimate_domain(scan, target), estimate_domain(giver, feed.keys.items[target_at]));
        worth[target_at].domain = domain;
        worth[target_at].keys = estimate_distinct(giver, feed.keys.items[target_at]);
        worth[target_at].most_keys = scan->kind == PLAN_REMOTE ? cost_most_useful_keys(scan, target, domain) : INFINITY;
    }
    return builder_push(builder, &scan->key_feeds, arena_copy(builder->arena, &feed, sizeof feed, builder->error));
}

static bool follow(Optimizer *optimizer, Plan *plan, KeyFeed feed) {
    Builder *builder = optimizer->builder;
    TRY(stack_check(builder->error));
    if (plan->kind == PLAN_SCAN || (plan->kind == PLAN_REMOTE && optimizer->pushdown)) {
        return add_feed(builder, plan, feed) && optimizer_note_fired(optimizer, "ship_keys");
    }
    if (plan->kind == PLAN_JOIN) return follow_join(optimizer, plan, feed);
    for (size_t i = 0; plan->kind == PLAN_UNION_ALL && i < plan->inputs.count; i++) {
        Substitution branch = {0};
        TRY(columns_substitution(builder, plan->columns, *(const List *)plan->branches.items[i], &branch));
        TRY(follow_into(optimizer, plan_input(plan, i), feed, plan->columns, &branch));
    }
    List columns = {0};
    Substitution renamed = {0};
    TRY(row_wise_columns(builder, plan, &columns, &renamed));
    return columns.count == 0 || follow_into(optimizer, list_last(plan->inputs), feed, columns, &renamed);
}

static bool feed_from(Optimizer *optimizer, Plan *join) {
    Builder *builder = optimizer->builder;
    size_t probe = join->join.builds_left ? 1 : 0;
    if (!join_filters_input(join, probe)) return true;
    List keys = {0}, rest = {0};
    KeyFeed feed = {join};
    TRY(join_split_keys(builder, join, join->condition, &keys, &rest));
    LIST_EACH (const JoinKey, key, keys) {
        if (!key->nulls_match)
            TRY(add_pair(builder, &feed, probe ? key->left : key->right, probe ? key->right : key->left));
    }
    Plan *input = plan_input(join, probe);
    return follow_into(optimizer, input, feed, input->columns, &(Substitution){0});
}

/* In a recursive step a scan is read once for all rounds, so no one round's keys can narrow it. */
static bool feed_within(Optimizer *optimizer, Plan *plan, bool repeats) {
    Builder *builder = optimizer->builder;
    TRY(stack_check(builder->error));
    if (plan->kind == PLAN_JOIN && !repeats) TRY(feed_from(optimizer, plan));
    if (plan->kind == PLAN_FILTER && plan_input(plan, 0)->kind == PLAN_SCAN) {
        List hints = {0}, rest = {0};
        TRY(split_condition(builder, plan->condition, plan_input(plan, 0)->columns, &hints, &rest));
        TRY(plan_input(plan, 0)->condition = expr_junction(builder, EXPR_AND, hints));
    }
    LIST_EACH (Plan, input, plan->inputs) {
        TRY(feed_within(optimizer, input, repeats || (plan->kind == PLAN_RECURSIVE && input_at == 1)));
    }
    return true;
}

bool feed_scans(Optimizer *optimizer, Plan *plan) { return feed_within(optimizer, plan, false); }
