/* optimizer/decorrelate/closed.c: what decorrelation asks of a whole subquery.
 *
 * Subqueries are joined from the inside out, so each level would walk all those within it. Once a joined input names
 * no outer column it is closed: it keeps its answers in `closed_facts`, and later walks stop there. Only push.c ever
 * changes a closed plan, and it opens each node that it enters. */
#include "base/stack.h"
#include "optimizer/decorrelate/decorrelate.h"

enum { IS_CLOSED = 1, IS_VOLATILE = 2, CAN_FAIL = 4 };

/* Like plan_any, but a closed plan passes the test only if it has the `fact`. */
static bool any_node(const Plan *plan, unsigned fact, bool (*test)(const Plan *plan, const void *context),
                     const void *context) {
    if (plan->closed_facts != 0) return plan->closed_facts & fact;
    if (stack_is_low() || test(plan, context)) return true;
    LIST_EACH (const Plan, input, plan->inputs) {
        if (any_node(input, fact, test, context)) return true;
    }
    return false;
}

static bool expr_depends(const Expr *expr, const void *columns) {
    return expr_names_any(expr, *(const Bitset *)columns);
}

static bool node_depends(const Plan *plan, const void *columns) { return plan_any_expr(plan, expr_depends, columns); }

/* An aggregate itself fails only on extremes, so only its arguments count. */
static bool call_can_fail(const Expr *expr, const void *context) {
    return expr->kind != EXPR_AGGREGATE && expr->function != NULL && !(expr->function->flags & FUNCTION_NEVER_FAILS);
}

static bool holds_failing_call(const Expr *expr, const void *context) { return expr_any(expr, call_can_fail, NULL); }

/* SQL leaves open whether a condition's error is raised for a row that another condition discards. So a condition
 * counts only if it names one of `outer`. */
static bool node_can_fail(const Plan *plan, const void *outer) {
    if ((plan->kind == PLAN_FILTER || plan->kind == PLAN_JOIN) && !node_depends(plan, outer)) return false;
    return plan->kind == PLAN_RECURSIVE || plan_any_expr(plan, holds_failing_call, NULL);
}

bool plan_can_fail(const Plan *plan) { return plan_any(plan, node_can_fail, &(Bitset){0}); }

bool subplan_can_fail(const Plan *plan, Bitset outer) { return any_node(plan, CAN_FAIL, node_can_fail, &outer); }

bool subplan_depends_on(const Plan *plan, Bitset columns) { return any_node(plan, 0, node_depends, &columns); }

static bool node_is_volatile(const Plan *plan, const void *context) { return plan_is_volatile_itself(plan); }

bool subplan_is_volatile(const Plan *plan) { return any_node(plan, IS_VOLATILE, node_is_volatile, NULL); }

static bool gather_columns(Builder *builder, Plan *plan, Bitset *named, Bitset *made) {
    TRY(stack_check(builder->error) && columns_to_set(builder, plan->columns, made));
    if (plan->closed_facts != 0) return true;
    LIST_EACH (Plan, input, plan->inputs) TRY(gather_columns(builder, input, named, made));
    return plan_named_columns(builder, plan, named);
}

bool subplan_outer_columns(Builder *builder, Plan *plan, Bitset *out) {
    Bitset made = {0};
    *out = (Bitset){0};
    TRY(gather_columns(builder, plan, out, &made));
    BITSET_EACH (id, made) bitset_remove(out, id);
    return true;
}

bool subplan_close(Builder *builder, Plan *plan) {
    Bitset outer;
    TRY(subplan_outer_columns(builder, plan, &outer));
    if (!bitset_is_empty(outer)) return true;
    plan->closed_facts =
        IS_CLOSED | (subplan_is_volatile(plan) ? IS_VOLATILE : 0) | (subplan_can_fail(plan, outer) ? CAN_FAIL : 0);
    return true;
}
