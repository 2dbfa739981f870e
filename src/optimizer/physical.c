/* optimizer/physical.c: choose_algorithms. */
#include "base/stack.h"
#include "optimizer/estimate/cost.h"
#include "optimizer/partitions/partitions.h"
#include "optimizer/passes.h"

/* Building the right input keeps the left's order, which users of small joins expect to see. */
static const double SMALLEST_GAIN = 1, SMALLEST_GAIN_IN_ROWS = 100;

static bool reads_cte(const Plan *plan, const void *cte) { return plan->kind == PLAN_CTE_SCAN && plan->cte == cte; }

static bool is_better_built_left(const Optimizer *optimizer, const Plan *join, const Narrowings *keys) {
    if (join->join.test != NULL) return false;
    if (join_prunes_input(join, 0) != join_prunes_input(join, 1)) return join_prunes_input(join, 1);
    if (optimizer->pushdown) return cost_of_join(join, 0, keys) + SMALLEST_GAIN < cost_of_join(join, 1, keys);
    return plan_input(join, 0)->estimated_rows + SMALLEST_GAIN_IN_ROWS < plan_input(join, 1)->estimated_rows;
}

/* `recursion` is the CTE whose step this is part of, or NULL. */
static void choose_build_side(Optimizer *optimizer, Plan *join, const Cte *recursion, const Narrowings *keys) {
    const Plan *left = plan_input(join, 0), *right = plan_input(join, 1);
    if (recursion != NULL) { /* the side that is the same in every round is built once */
        bool left_changes = plan_any(left, reads_cte, recursion), right_changes = plan_any(right, reads_cte, recursion);
        join->join.builds_left = right_changes && !left_changes;
        if (left_changes != right_changes) return;
    }
    join->join.builds_left = is_better_built_left(optimizer, join, keys);
}

/* `order_shows` is whether anything above can tell in what order the plan gives its rows. `keys` are
 * those that the joins above will have found. */
static bool choose(Optimizer *optimizer, Plan *plan, const Cte *recursion, bool order_shows, Narrowings keys) {
    TRY(stack_check(optimizer->builder->error));
    if (plan->kind == PLAN_JOIN && !(order_shows && plan_is_ordered(plan)))
        choose_build_side(optimizer, plan, recursion, &keys);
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
                   order_shows || plan->kind == PLAN_WITH, narrowings_of_input(plan, input_at, &keys)));
    }
    int64_t wanted;
    bool looks_up = optimizer->pushdown && recursion == NULL && sort != NULL && sort->top.count != NULL &&
                    plan_limit_cap(plan, &wanted);
    return !looks_up || look_up_in_order(optimizer, sort, wanted);
}

bool choose_algorithms(Optimizer *optimizer, Plan *plan) {
    return choose(optimizer, plan, NULL, true, (Narrowings){0});
}
