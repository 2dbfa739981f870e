/* optimizer/physical.c: choose_algorithms. */
#include "base/stack.h"
#include "optimizer/passes.h"

static bool reads_cte(const Plan *plan, const void *cte) { return plan->kind == PLAN_CTE_SCAN && plan->cte == cte; }

/* `recursion` is the CTE whose step this is part of, or NULL. */
static bool builds_left(const Plan *join, const Cte *recursion) {
    const Plan *left = plan_input(join, 0), *right = plan_input(join, 1);
    if (plan_is_ordered(left)) return false;
    if (recursion != NULL) { /* the side that is the same in every round is built once */
        bool left_changes = plan_any(left, reads_cte, recursion), right_changes = plan_any(right, reads_cte, recursion);
        if (left_changes != right_changes) return right_changes;
    }
    /* Building the right input keeps the left's order, which users of small joins expect to see. */
    return join->join.kind != JOIN_MARK && right->estimated_rows > 2 * left->estimated_rows &&
           right->estimated_rows > BATCH_CAPACITY;
}

static bool choose(Optimizer *optimizer, Plan *plan, const Cte *recursion) {
    TRY(stack_check(optimizer->builder->error));
    if (plan->kind == PLAN_JOIN) plan->join.builds_left = builds_left(plan, recursion);
    Plan *sort = plan->kind == PLAN_LIMIT && plan_input(plan, 0)->kind == PLAN_SORT ? plan_input(plan, 0) : NULL;
    if (sort != NULL && plan->order.count == 0 && plan->limit.count != NULL && !plan_is_volatile_itself(plan)) {
        sort->top.count = plan->limit.count;
        sort->top.offset = plan->limit.offset;
        TRY(optimizer_note_fired(optimizer, "top_n"));
    }
    LIST_EACH (Plan, input, plan->inputs) {
        TRY(choose(optimizer, input, plan->kind == PLAN_RECURSIVE && input_at == 1 ? plan->cte : recursion));
    }
    return true;
}

bool choose_algorithms(Optimizer *optimizer, Plan *plan) { return choose(optimizer, plan, NULL); }
