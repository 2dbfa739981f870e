/* optimizer/nulls.c: what properties.h proves about NULLs. */
#include "base/stack.h"
#include "optimizer/properties.h"

/* Which columns are supposed NULL: a set, or a single one. */
typedef struct Nulls {
    Bitset set;
    const Column *column;
} Nulls;

static bool propagates(const Expr *expr, const Nulls *nulls) {
    if (stack_is_low()) return false;
    switch (expr->kind) {
    case EXPR_CONSTANT: return expr->constant.is_null;
    case EXPR_COLUMN: return expr->column == nulls->column || bitset_has(nulls->set, expr->column->id);
    case EXPR_NOT:
    case EXPR_IN: return propagates(expr_arg(expr, 0), nulls);
    case EXPR_CALL:
        if (!function_is_strict(expr->function)) return false;
        LIST_EACH (const Expr, arg, expr->args) {
            if (propagates(arg, nulls)) return true;
        }
        return false;
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_COALESCE:
        LIST_EACH (const Expr, arg, expr->args) {
            if (!propagates(arg, nulls)) return false;
        }
        return true;
    default: return false;
    }
}

static bool rejects(const Expr *condition, const Nulls *nulls) {
    if (stack_is_low()) return false;
    if (condition->kind == EXPR_AND || condition->kind == EXPR_OR) {
        bool decisive = condition->kind == EXPR_AND;
        LIST_EACH (const Expr, term, condition->args) {
            if (rejects(term, nulls) == decisive) return decisive;
        }
        return !decisive;
    }
    if (condition->kind == EXPR_NOT && expr_arg(condition, 0)->kind == EXPR_IS_NULL) {
        return propagates(expr_arg(expr_arg(condition, 0), 0), nulls);
    }
    if (condition->kind == EXPR_ANY) {
        return function_is_strict(condition->function) && propagates(expr_arg(condition, 0), nulls);
    }
    return propagates(condition, nulls);
}

bool expr_propagates_nulls(const Expr *expr, Bitset columns) { return propagates(expr, &(Nulls){.set = columns}); }

bool expr_rejects_nulls(const Expr *condition, Bitset columns) { return rejects(condition, &(Nulls){.set = columns}); }

static const Assignment *find_assignment(List assignments, const Column *column) {
    LIST_EACH (const Assignment, assignment, assignments) {
        if (assignment->column == column) return assignment;
    }
    return NULL;
}

static bool column_not_null(const Plan *plan, const Column *column);

static bool join_column_not_null(const Plan *join, const Column *column) {
    JoinKind kind = join->join.kind;
    if (kind == JOIN_FULL) return false;
    if (column == join->mark) return join->join.test == NULL;
    if ((kind == JOIN_INNER || kind == JOIN_SEMI) && rejects(join->condition, &(Nulls){.column = column})) return true;
    if (list_contains(plan_input(join, 0)->columns, column)) return column_not_null(plan_input(join, 0), column);
    return kind == JOIN_INNER && column_not_null(plan_input(join, 1), column);
}

static bool column_not_null(const Plan *plan, const Column *column) {
    if (stack_is_low()) return false;
    const Assignment *assignment = NULL;
    switch (plan->kind) {
    case PLAN_SCAN:
        return column->table == plan->scan.table && column->table->columns[column->position].not_null &&
               list_contains(plan->columns, column);
    case PLAN_JOIN: return join_column_not_null(plan, column);
    case PLAN_WITH: return column_not_null(plan_input(plan, 1), column);
    case PLAN_FILTER:
        return rejects(plan->condition, &(Nulls){.column = column}) || column_not_null(plan_input(plan, 0), column);
    case PLAN_AGGREGATE:
        if (plan->grouping_sets.count == 0) assignment = find_assignment(plan->groups, column);
        return assignment != NULL && plan_proves_not_null(plan_input(plan, 0), assignment->expr);
    case PLAN_PROJECT:
        assignment = find_assignment(plan->assignments, column);
        return assignment != NULL && plan_proves_not_null(plan_input(plan, 0), assignment->expr);
    case PLAN_WINDOW:
    case PLAN_EXPAND:
    case PLAN_SORT:
    case PLAN_LIMIT:
    case PLAN_DISTINCT_ON:
        return list_contains(plan_input(plan, 0)->columns, column) && column_not_null(plan_input(plan, 0), column);
    default: return false;
    }
}

bool plan_proves_not_null(const Plan *plan, const Expr *expr) {
    expr = expr_without_relabel(expr);
    if (expr->kind == EXPR_CONSTANT) return !expr->constant.is_null;
    return expr->kind == EXPR_COLUMN && column_not_null(plan, expr->column);
}
