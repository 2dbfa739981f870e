/* optimizer/estimate/values.c: estimate_distinct and estimate_domain, which follow a column down to its table. */
#include <math.h>

#include "optimizer/estimate.h"
#include "optimizer/estimate/column.h"
#include "optimizer/estimate/join.h"

enum { MOST_STEPS = 32, LEAST_GUESS = 200, MOST_OWN_TERMS = 8 };

typedef struct Spread {
    double distinct, domain;
} Spread;

static Spread of_expr(const Plan *plan, const Expr *expr, int steps);

static Spread guess(const Plan *plan, const Expr *expr) {
    const Column *column = expr_stored_column(expr);
    double rows = fmax(plan->estimated_rows, 1);
    if (column != NULL) return (Spread){column_distinct(column), column_distinct(column)};
    return (Spread){plan->inputs.count == 0 ? rows : fmax(sqrt(rows), LEAST_GUESS), rows};
}

double values_left(double distinct, double rows, double share) {
    return share >= 1 ? distinct : fmax(distinct * -expm1(log1p(-share) * fmax(rows / distinct, 1)), 1);
}

static bool names_another(const Expr *expr, const void *column) {
    return expr->kind == EXPR_COLUMN && expr->column != column;
}

/* The terms on the column itself take away values. The others take away rows, and a value only with its last row. */
static Spread of_filter(const Plan *filter, const Expr *expr, int steps) {
    const Plan *input = plan_input(filter, 0);
    const Expr *condition = filter->condition;
    List terms = condition->kind == EXPR_AND ? condition->args : (List){(void **)&condition, 1, 1};
    Expr own = {.kind = EXPR_AND, .args = {(void *[MOST_OWN_TERMS]){0}}};
    LIST_EACH (Expr, term, terms) {
        bool tests_null = (term->kind == EXPR_NOT ? expr_arg(term, 0) : term)->kind == EXPR_IS_NULL;
        if (own.args.count < MOST_OWN_TERMS && !tests_null && !expr_any(term, names_another, expr->column))
            own.args.items[own.args.count++] = term;
    }
    Spread spread = of_expr(input, expr, steps);
    double rows = fmax(input->estimated_rows, 1), share = filter->estimated_rows / rows;
    double own_share = fmax(estimate_selectivity(input, &own), share);
    spread.domain = fmax(spread.domain * own_share, 1);
    spread.distinct = values_left(fmax(spread.distinct * own_share, 1), rows * own_share, share / own_share);
    return spread;
}

static Spread of_join(const Plan *join, const Expr *expr, int steps) {
    if (expr->column == join->mark) return guess(join, expr);
    size_t side = join_side_of(join, expr->column);
    const Plan *input = plan_input(join, side);
    Spread spread = of_expr(input, expr, steps);
    double rows = fmax(input->estimated_rows, 1);
    spread.distinct = values_left(spread.distinct, rows, join->estimated_rows / rows);
    const JoinEstimate *estimate = join->join_estimate;
    for (size_t i = 0; estimate != NULL && join_filters_input(join, side) && i < estimate->key_count; i++) {
        const KeyEstimate *key = &estimate->keys[i];
        if (key->columns[side] == expr->column) spread.distinct = fmin(spread.distinct, key->distinct[1 - side]);
    }
    return spread;
}

const Expr *plan_input_expr(const Plan *plan, const Column *column) {
    LIST_EACH (const Assignment, assignment, plan->kind == PLAN_PROJECT ? plan->assignments : plan->groups) {
        if (assignment->column == column) return assignment->expr;
    }
    return NULL;
}

static Spread of_column(const Plan *plan, const Expr *expr, int steps) {
    const Expr *below = NULL;
    switch (plan->kind) {
    case PLAN_REMOTE:
        return plan->remote.fragment != NULL ? of_expr(plan->remote.fragment, expr, steps) : guess(plan, expr);
    case PLAN_FILTER: return of_filter(plan, expr, steps);
    case PLAN_JOIN: return of_join(plan, expr, steps);
    case PLAN_PROJECT:
    case PLAN_AGGREGATE:
        below = plan_input_expr(plan, expr->column);
        return below != NULL ? of_expr(plan_input(plan, 0), below, steps) : guess(plan, expr);
    case PLAN_SORT:
    case PLAN_LIMIT:
    case PLAN_WINDOW:
    case PLAN_DISTINCT_ON:
    case PLAN_EXPAND:
    case PLAN_WITH:
        if (!list_contains(((const Plan *)list_last(plan->inputs))->columns, expr->column)) return guess(plan, expr);
        return of_expr(list_last(plan->inputs), expr, steps);
    default: return guess(plan, expr);
    }
}

static Spread of_expr(const Plan *plan, const Expr *expr, int steps) {
    if (expr_is_fixed(expr)) return (Spread){1, 1};
    if (expr->type.id == TYPE_BOOL) return (Spread){2, 2};
    const Column *column = expr_plain_column(expr);
    Spread spread = column != NULL && steps < MOST_STEPS
                        ? of_column(plan, &(Expr){EXPR_COLUMN, column->type, .column = column}, steps + 1)
                        : guess(plan, expr);
    spread.distinct = fmin(spread.distinct, fmax(plan->estimated_rows, 1));
    spread.domain = fmax(spread.domain, spread.distinct);
    return spread;
}

double estimate_distinct(const Plan *plan, const Expr *expr) { return of_expr(plan, expr, 0).distinct; }

double estimate_domain(const Plan *plan, const Expr *expr) { return of_expr(plan, expr, 0).domain; }
