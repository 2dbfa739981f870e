#include "optimizer/estimate.h"

#include <math.h>

#include "base/stack.h"
#include "optimizer/properties.h"
#include "plan/join_keys.h"

/* Guesses, for where a source has no statistics. */
static const double UNKNOWN_ROWS = 1000, ROWS_OF_A_FUNCTION = 100, ROUNDS_OF_A_RECURSION = 10, MOST_ROWS = 1e100;
static const double OF_A_RANGE = 0.3, OF_A_PATTERN = 0.1, OF_NULLS = 0.05, OF_ANYTHING_ELSE = 0.4;

static const double LOCAL_ROW_COST = 0.01, SHIPPED_ROW_COST = 0.1, ROUND_TRIP_COST = 25;

static double table_rows(const Table *table) { return table->rows < 0 ? UNKNOWN_ROWS : fmax(table->rows, 1); }

static double stored_distinct(const Column *column) {
    const Table *table = column->table;
    const TableColumn *stored = &table->columns[column->position];
    if (stored->distinct_values > 0) return stored->distinct_values;
    LIST_EACH (const TableIndex, index, table->indexes) {
        if (!index->is_unique || index->parts.count != 1) continue;
        if (((const IndexPart *)index->parts.items[0])->column == (int)column->position) return table_rows(table);
    }
    if (column->type.id == TYPE_BOOL) return 2;
    return fmin(table_rows(table),
                fmax(sqrt(table_rows(table)), type_is_integer(column->type.id) ? table_rows(table) / 10 : 10));
}

/* Without regard to filters; 0 if the expression is not a stored column. */
static double domain_size(const Expr *expr) {
    while (expr->kind == EXPR_CALL && function_is_cast(expr->function)) expr = expr_arg(expr, 0);
    return expr->kind == EXPR_COLUMN && expr->column->table != NULL ? stored_distinct(expr->column) : 0;
}

double estimate_distinct(const Plan *plan, const Expr *expr) {
    double rows = fmax(plan->estimated_rows, 1), known = domain_size(expr);
    if (expr_is_fixed(expr)) return 1;
    if (expr->type.id == TYPE_BOOL) return fmin(rows, 2);
    return fmin(rows, known > 0 ? known : fmax(sqrt(rows), 200));
}

static double equality_selectivity(const Plan *plan, const Expr *left, const Expr *right) {
    double most = fmax(domain_size(left), domain_size(right));
    return 1 / (most > 0 ? most : fmax(estimate_distinct(plan, left), estimate_distinct(plan, right)));
}

double estimate_selectivity(const Plan *plan, const Expr *condition) {
    if (stack_is_low()) return OF_ANYTHING_ELSE;
    double share = 1;
    switch (condition->kind) {
    case EXPR_CONSTANT: return expr_is_true(condition);
    case EXPR_AND:
        LIST_EACH (const Expr, term, condition->args) share *= estimate_selectivity(plan, term);
        return share;
    case EXPR_OR:
        LIST_EACH (const Expr, term, condition->args) share *= 1 - estimate_selectivity(plan, term);
        return 1 - share;
    case EXPR_NOT: return fmax(1 - estimate_selectivity(plan, expr_arg(condition, 0)), OF_NULLS);
    case EXPR_IS_NULL: return OF_NULLS;
    case EXPR_IN:
        share = equality_selectivity(plan, expr_arg(condition, 0), expr_arg(condition, 1));
        return fmin(1, share * (double)(condition->args.count - 1));
    default: break;
    }
    if (condition->kind == EXPR_NOT_DISTINCT || expr_is_call_to(condition, "=")) {
        return equality_selectivity(plan, expr_arg(condition, 0), expr_arg(condition, 1));
    }
    if (expr_is_call_to(condition, "<>") || expr_is_call_to(condition, "!~~")) return 1 - OF_A_PATTERN;
    if (expr_is_call_to(condition, "~~") || expr_is_call_to(condition, "~~*")) return OF_A_PATTERN;
    return expr_is_comparison(condition) ? OF_A_RANGE : OF_ANYTHING_ELSE;
}

static double key_domain(const Plan *input, const Expr *key) {
    double known = domain_size(key);
    return known > 0 ? known : fmax(input->estimated_rows, 1);
}

static double rows_before_filters(const Plan *plan, const Expr *key) {
    key = expr_without_relabel(key);
    bool is_stored = key->kind == EXPR_COLUMN && key->column->table != NULL;
    return is_stored ? table_rows(key->column->table) : fmax(plan->estimated_rows, 1);
}

/* Most joins follow a foreign key, so the keys together take no more values than the smaller table has rows. */
static bool estimate_join(Builder *builder, Plan *join, double *rows) {
    const Plan *left = plan_input(join, 0), *right = plan_input(join, 1);
    List keys = {0}, rest = {0};
    TRY(join_split_keys(builder, join, join->condition, &keys, &rest));
    double values = 1, most_values = 1, share = 1;
    LIST_EACH (const JoinKey, key, keys) {
        double smaller = fmin(rows_before_filters(left, key->left), rows_before_filters(right, key->right));
        double larger = fmax(key_domain(left, key->left), key_domain(right, key->right));
        values *= larger;
        most_values = fmax(most_values, fmax(smaller, larger));
    }
    join->estimated_rows = left->estimated_rows * right->estimated_rows;
    LIST_EACH (const Expr, term, rest) share *= estimate_selectivity(join, term);
    double matches = right->estimated_rows * share / fmin(values, most_values); /* for each left row */
    switch (join->join.kind) {
    case JOIN_INNER: *rows = matches; break;
    case JOIN_LEFT:
    case JOIN_FULL: *rows = fmax(matches, 1); break;
    case JOIN_SEMI: *rows = fmin(matches, 1); break;
    case JOIN_ANTI: *rows = fmax(1 - matches, OF_A_RANGE); break;
    case JOIN_MARK: *rows = 1; break;
    }
    *rows *= left->estimated_rows;
    if (join->join.kind == JOIN_FULL) *rows = fmax(*rows, right->estimated_rows);
    return true;
}

bool estimate_key_share(Builder *builder, const Plan *join, size_t side, double *out) {
    List keys = {0}, rest = {0};
    TRY(join_split_keys(builder, join, join->condition, &keys, &rest));
    *out = 1;
    LIST_EACH (const JoinKey, key, keys) {
        const Expr *own = side == 0 ? key->left : key->right, *other = side == 0 ? key->right : key->left;
        const Plan *giver = plan_input(join, 1 - side);
        double values = key_domain(giver, other), draws = giver->estimated_rows;
        /* Rows that are a small part of their table repeat few keys; the whole table has them all. */
        double share_read = fmin(1, draws / rows_before_filters(giver, other));
        double given = fmin(draws, values * (1 - pow(1 - share_read, rows_before_filters(giver, other) / values)));
        *out = fmin(*out, given / fmax(values, key_domain(plan_input(join, side), own)));
    }
    return true;
}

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
    return count->kind == EXPR_CONSTANT ? fmin(rows, (double)count->constant.integer) : rows * OF_A_PATTERN;
}

bool estimate_node(Builder *builder, Plan *plan) {
    double read = 0, cost = 0, first = plan->inputs.count > 0 ? plan_input(plan, 0)->estimated_rows : 0, rows = first;
    LIST_EACH (const Plan, input, plan->inputs) {
        read += input->estimated_rows;
        cost += input->total_cost;
    }
    bool streams = true;
    switch (plan->kind) {
    case PLAN_SCAN: rows = table_rows(plan->scan.table); break;
    case PLAN_REMOTE:
        rows = plan->remote.query.rows;
        cost = ROUND_TRIP_COST + rows * SHIPPED_ROW_COST;
        break;
    case PLAN_VALUES: rows = (double)plan->rows.count; break;
    case PLAN_CUSTOM:
    case PLAN_CTE_SCAN: rows = plan->estimated_rows > 0 ? plan->estimated_rows : UNKNOWN_ROWS; break;
    case PLAN_FILTER: rows *= estimate_selectivity(plan_input(plan, 0), plan->condition); break;
    case PLAN_JOIN: TRY(estimate_join(builder, plan, &rows)); break;
    case PLAN_AGGREGATE:
    case PLAN_DISTINCT_ON:
        rows = estimate_groups(plan);
        streams = plan->kind == PLAN_DISTINCT_ON;
        break;
    case PLAN_SORT:
    case PLAN_WINDOW:
        cost += LOCAL_ROW_COST * read * log2(read + 2) / 2;
        streams = false;
        break;
    case PLAN_LIMIT: rows = estimate_limit(plan, rows); break;
    case PLAN_UNION_ALL: rows = read; break;
    case PLAN_EXPAND: rows *= ROWS_OF_A_FUNCTION; break;
    case PLAN_WITH: rows = plan_input(plan, 1)->estimated_rows; break;
    case PLAN_RECURSIVE: rows = read * ROUNDS_OF_A_RECURSION; break;
    default: break;
    }
    plan->estimated_rows = plan_is_empty(plan) ? 0 : fmin(fmax(rows, 1), MOST_ROWS);
    plan->total_cost = cost + LOCAL_ROW_COST * fmax(read, plan->estimated_rows);
    plan->startup_cost = plan->kind == PLAN_REMOTE ? ROUND_TRIP_COST : 0;
    if (plan->inputs.count > 0) plan->startup_cost = streams ? plan_input(plan, 0)->startup_cost : plan->total_cost;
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

static Source *own_source(const Plan *plan) {
    if (plan->kind == PLAN_REMOTE) return plan->remote.query.source;
    return plan->kind == PLAN_SCAN ? plan->scan.table->source : NULL;
}

static bool is_of_another_source(const Plan *plan, const void *context) {
    Source **found = (Source **)context, *source = own_source(plan);
    if (*found == NULL) *found = source;
    return plan->kind == PLAN_CTE_SCAN || (source != NULL && source != *found);
}

Source *plan_sole_source(const Plan *plan) {
    Source *found = NULL;
    return plan_any(plan, is_of_another_source, &found) ? NULL : found;
}

static bool is_of_source(const Plan *plan, const void *source) { return own_source(plan) == source; }

bool plan_reads_source(const Plan *plan, const Source *source) { return plan_any(plan, is_of_source, source); }
