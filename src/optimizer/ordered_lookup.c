/* optimizer/ordered_lookup.c: look_up_in_order.
 *
 *     Top 10 by o.day                        Top 10 by o.day
 *       Join(crm.orders o, shop.lines)  =>     Join in parts(crm.orders o ORDER BY day, shop.lines)
 *
 * Once the parts so far have given 10 rows, no later one can come before them. It may tie with them, so if the sort has
 * further keys from elsewhere, the source's own must tell all its rows apart. */
#include <math.h>

#include "dialect/key_list.h"
#include "optimizer/estimate.h"
#include "optimizer/estimate/column.h"
#include "optimizer/estimate/cost.h"
#include "optimizer/estimate/join.h"
#include "optimizer/passes.h"

/* The matches may not be spread evenly over the order, so expect to look up so many times as many rows. */
static const double PESSIMISM = 10;

static const double LARGEST_COST_SHARE = 0.75;

static const Column *key_column(const SortKey *key) {
    const Expr *expr = expr_without_relabel(key->expr);
    return expr->kind == EXPR_COLUMN ? expr->column : NULL;
}

/* The join that has the column's scan as an input, if its rows stream from there to the top; or NULL. */
static Plan *find_join(Plan *plan, const Column *column, size_t *side) {
    while (list_contains(plan->columns, column)) {
        if (plan->kind == PLAN_FILTER && !plan_is_volatile_itself(plan)) {
            plan = plan_input(plan, 0);
            continue;
        }
        if (plan->kind != PLAN_JOIN || plan->join.kind == JOIN_FULL || column == plan->mark ||
            plan_is_volatile_itself(plan))
            break;
        *side = join_side_of(plan, column);
        if (*side == 1 && plan->join.kind != JOIN_INNER) break;
        if (plan_input(plan, *side)->kind == PLAN_REMOTE) return plan->join.test == NULL ? plan : NULL;
        if (plan->join.builds_left == (*side == 0)) break;
        plan = plan_input(plan, *side);
    }
    return NULL;
}

/* The sort's first keys, as far as they are the scan's columns. None if they do not settle its order. */
static bool own_order(Builder *builder, const Plan *sort, const Plan *scan, List *order) {
    Bitset columns = {0};
    bool has_nulls = false;
    LIST_EACH (const SortKey, key, sort->order) {
        const Column *column = key_column(key);
        if (column == NULL || !list_contains(scan->columns, column)) break;
        TRY(builder_push(builder, order, key) && bitset_add(builder->arena, &columns, column->id, builder->error));
        has_nulls |= !plan_proves_not_null(scan->remote.fragment, key->expr);
    }
    bool is_settled =
        order->count == sort->order.count || (!has_nulls && plan_is_unique_on(scan->remote.fragment, columns));
    if (!is_settled) *order = (List){0};
    return true;
}

/* As that of a join whose build side has only a share of its rows. With an index on the first key, that share is all
 * that the source reads. */
static double cost_in_parts(const Plan *join, size_t side, const Plan *sorted, double share) {
    const Plan *scan = plan_input(join, side);
    const Column *first = key_column(sorted->order.items[0]);
    Narrowings keys = {0};
    for (size_t i = 0; i < join->join_estimate->key_count && keys.count == 0; i++) {
        const KeyEstimate *key = &join->join_estimate->keys[i];
        const Column *target = key->columns[1 - side];
        if (!key->can_ship || !key->is_plain[1 - side] || target->table == NULL || !column_leads_an_index(target))
            continue;
        double count = fmin(key->distinct[side], share * scan->estimated_rows);
        keys.items[keys.count++] = (Narrowing){target, count, count / key->domain, true};
    }
    if (keys.count == 0) return INFINITY;
    bool is_indexed = first->table != NULL && column_leads_an_index(first);
    return (is_indexed ? 0 : sorted->total_cost) + share * scan->total_cost +
           cost_to_fetch(plan_input(join, 1 - side), &keys);
}

static bool is_lookup(const Plan *plan) {
    while (plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT) plan = plan_input(plan, 0);
    return plan->kind == PLAN_REMOTE;
}

bool look_up_in_order(Optimizer *optimizer, Plan *sort, int64_t wanted) {
    Builder *builder = optimizer->builder;
    const Column *first = sort->order.count > 0 ? key_column(sort->order.items[0]) : NULL;
    size_t side = 0;
    Plan *join = first != NULL && wanted > 0 ? find_join(plan_input(sort, 0), first, &side) : NULL;
    if (join == NULL || join->join.enough_rows > 0 || !is_lookup(plan_input(join, 1 - side))) return true;
    Plan *scan = plan_input(join, side);
    if (scan->remote.draft == NULL || scan->estimated_rows <= BATCH_CAPACITY || plan_is_volatile(scan->remote.fragment))
        return true;
    List order = {0};
    TRY(own_order(builder, sort, scan, &order));
    if (order.count == 0) return true;
    Plan *sorted = plan_sort(builder, scan->remote.fragment, order);
    TRY(sorted && estimate_node(builder, sorted));
    double share = fmin(PESSIMISM * (double)wanted / plan_input(sort, 0)->estimated_rows, 1);
    if (cost_in_parts(join, side, sorted, share) > LARGEST_COST_SHARE * join->total_cost) return true;
    TRY(remote_sort(builder, optimizer->environment, scan, sorted));
    if (scan->remote.fragment != sorted) return true;
    join->join.builds_left = side == 0;
    join->join.enough_rows = wanted;
    return optimizer_note_fired(optimizer, "look_up_in_order");
}
