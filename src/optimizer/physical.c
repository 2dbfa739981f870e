/* optimizer/physical.c: choose_algorithms. */
#include "base/stack.h"
#include "optimizer/estimate.h"
#include "optimizer/passes.h"

/* Beside a row that only streams by, for being hashed and sent on as a key. */
static const double HELD_ROW_COST = 2;

/* Building the right input keeps the left's order, which users of small joins expect to see. */
static const double SMALLEST_GAIN = 100;

static bool reads_cte(const Plan *plan, const void *cte) { return plan->kind == PLAN_CTE_SCAN && plan->cte == cte; }

static bool is_scan(const Plan *plan, const void *context) {
    return plan->kind == PLAN_REMOTE || plan->kind == PLAN_SCAN;
}

/* The rows handled if `build` goes first: its own, and those of the other side that its keys leave to be shipped. */
static bool cost_of_building(Optimizer *optimizer, const Plan *join, size_t build, double *out) {
    const Plan *probe = plan_input(join, 1 - build);
    double share = 1;
    if (join_filters_input(join, 1 - build) && plan_any(probe, is_scan, NULL)) {
        TRY(estimate_key_share(optimizer->builder, join, 1 - build, &share));
    }
    *out = HELD_ROW_COST * plan_input(join, build)->estimated_rows + share * probe->estimated_rows;
    return true;
}

/* `recursion` is the CTE whose step this is part of, or NULL. */
static bool choose_build_side(Optimizer *optimizer, Plan *join, const Cte *recursion) {
    const Plan *left = plan_input(join, 0), *right = plan_input(join, 1);
    if (recursion != NULL) { /* the side that is the same in every round is built once */
        bool left_changes = plan_any(left, reads_cte, recursion), right_changes = plan_any(right, reads_cte, recursion);
        join->join.builds_left = right_changes && !left_changes;
        if (left_changes != right_changes) return true;
    }
    double costs[2];
    TRY(cost_of_building(optimizer, join, 0, &costs[0]) && cost_of_building(optimizer, join, 1, &costs[1]));
    join->join.builds_left = join->join.test == NULL && costs[0] + SMALLEST_GAIN < costs[1];
    return true;
}

/* `order_shows` is whether anything above can tell in what order the plan gives its rows. */
static bool choose(Optimizer *optimizer, Plan *plan, const Cte *recursion, bool order_shows) {
    TRY(stack_check(optimizer->builder->error));
    if (plan->kind == PLAN_JOIN && !(order_shows && plan_is_ordered(plan)))
        TRY(choose_build_side(optimizer, plan, recursion));
    if (plan->kind == PLAN_SORT) order_shows = false;
    if (plan->kind == PLAN_LIMIT || plan->kind == PLAN_DISTINCT_ON || plan->kind == PLAN_WINDOW) order_shows = true;
    if (plan->kind == PLAN_AGGREGATE) order_shows |= !aggregate_ignores_order(plan);
    Plan *sort = plan->kind == PLAN_LIMIT && plan_input(plan, 0)->kind == PLAN_SORT ? plan_input(plan, 0) : NULL;
    if (sort != NULL && plan->order.count == 0 && plan->limit.count != NULL && !plan_is_volatile_itself(plan)) {
        sort->top.count = plan->limit.count;
        sort->top.offset = plan->limit.offset;
        TRY(optimizer_note_fired(optimizer, "top_n"));
    }
    LIST_EACH (Plan, input, plan->inputs) {
        TRY(choose(optimizer, input, plan->kind == PLAN_RECURSIVE && input_at == 1 ? plan->cte : recursion,
                   order_shows || plan->kind == PLAN_WITH));
    }
    return true;
}

bool choose_algorithms(Optimizer *optimizer, Plan *plan) { return choose(optimizer, plan, NULL, true); }
