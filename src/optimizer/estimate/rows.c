/* optimizer/estimate/rows.c: how many rows each kind of node gives, and where it runs. */
#include <math.h>

#include "base/stack.h"
#include "optimizer/estimate.h"
#include "optimizer/estimate/column.h"
#include "optimizer/estimate/cost.h"
#include "optimizer/estimate/join.h"
#include "optimizer/properties.h"
#include "source/source.h"

static const double ROWS_OF_A_FUNCTION = 100, ROUNDS_OF_A_RECURSION = 10, OF_AN_UNKNOWN_LIMIT = 0.1, MOST_ROWS = 1e100;

static double estimate_groups(const Plan *plan) {
    const Plan *input = plan_input(plan, 0);
    double groups = 1;
    LIST_EACH (const Assignment, group, plan->groups) groups *= estimate_distinct(input, group->expr);
    LIST_EACH (const Expr, key, plan->partition) groups *= estimate_distinct(input, key);
    return fmin(groups, input->estimated_rows) * fmax((double)plan->grouping_sets.count / 2, 1);
}

static double estimate_limit(const Plan *plan, double rows) {
    const Expr *count = plan->limit.count;
    if (count == NULL || expr_is_null_constant(count)) return rows;
    return count->kind == EXPR_CONSTANT ? fmin(rows, (double)count->constant.integer) : rows * OF_AN_UNKNOWN_LIMIT;
}

/* The cut has the last word: it also asks the dialect. */
static const Source *expected_home(const Plan *plan) {
    if (plan->kind == PLAN_SCAN) return plan->scan.table->source->dialect != NULL ? plan->scan.table->source : NULL;
    const Source *home = plan->inputs.count > 0 ? plan_input(plan, 0)->home : NULL;
    double read = 0;
    LIST_EACH (const Plan, input, plan->inputs) {
        if (input->home != home) return NULL;
        read += input->estimated_rows;
    }
    bool stays_local = plan->kind == PLAN_EXPAND || plan->kind == PLAN_CUSTOM ||
                       (plan->kind == PLAN_JOIN && estimate_is_inflated(plan->estimated_rows, read));
    return stays_local ? NULL : home;
}

bool estimate_rows(Builder *builder, Plan *plan) {
    double read = 0, rows = plan->inputs.count > 0 ? plan_input(plan, 0)->estimated_rows : 0;
    LIST_EACH (const Plan, input, plan->inputs) read += input->estimated_rows;
    switch (plan->kind) {
    case PLAN_SCAN: rows = table_rows(plan->scan.table); break;
    case PLAN_REMOTE: rows = plan->remote.query.rows; break;
    case PLAN_VALUES: rows = (double)plan->rows.count; break;
    case PLAN_CUSTOM:
    case PLAN_CTE_SCAN: rows = plan->estimated_rows > 0 ? plan->estimated_rows : UNKNOWN_ROWS; break;
    case PLAN_FILTER: rows *= estimate_selectivity(plan_input(plan, 0), plan->condition); break;
    case PLAN_JOIN: TRY(estimate_join(builder, plan, &rows)); break;
    case PLAN_AGGREGATE:
    case PLAN_DISTINCT_ON: rows = estimate_groups(plan); break;
    case PLAN_LIMIT: rows = estimate_limit(plan, rows); break;
    case PLAN_UNION_ALL: rows = read; break;
    case PLAN_EXPAND: rows *= ROWS_OF_A_FUNCTION; break;
    case PLAN_WITH: rows = plan_input(plan, 1)->estimated_rows; break;
    case PLAN_RECURSIVE: rows = read * ROUNDS_OF_A_RECURSION; break;
    default: break;
    }
    plan->estimated_rows = plan_is_empty(plan) ? 0 : fmin(fmax(rows, 1), MOST_ROWS);
    plan->home = expected_home(plan);
    return true;
}

bool estimate_node(Builder *builder, Plan *plan) {
    TRY(estimate_rows(builder, plan));
    cost_node(plan);
    return true;
}

static bool estimate_within(Builder *builder, Plan *plan, List *definers) {
    TRY(stack_check(builder->error));
    if (plan->kind == PLAN_WITH || plan->kind == PLAN_RECURSIVE) TRY(builder_push(builder, definers, plan));
    LIST_EACH (Plan, input, plan->inputs) TRY(estimate_within(builder, input, definers));
    for (size_t i = 0; plan->kind == PLAN_CTE_SCAN && i < definers->count; i++) {
        const Plan *definer = definers->items[i];
        if (definer->cte == plan->cte) plan->estimated_rows = plan_input(definer, 0)->estimated_rows;
    }
    return estimate_node(builder, plan);
}

bool estimate_plan(Builder *builder, Plan *plan) { return estimate_within(builder, plan, &(List){0}); }
