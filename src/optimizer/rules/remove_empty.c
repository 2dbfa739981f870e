/* optimizer/rules/remove_empty.c: drop what can give no row, so that its sources are never asked. */
#include "optimizer/rules/rules.h"

static bool is_never_true(const Expr *condition) {
    return condition->kind == EXPR_CONSTANT && !expr_is_true(condition);
}

static Plan *rename_branch(Builder *builder, const Plan *plan) {
    List assignments = {0};
    LIST_EACH (const Column, column, *(const List *)plan->branches.items[0]) {
        const Expr *value = expr_column(builder, column);
        TRY(builder_push(builder, &assignments, assignment_make(builder, plan->columns.items[column_at], value)));
    }
    return plan_project(builder, plan_input(plan, 0), assignments);
}

static Plan *drop_branches(Builder *builder, Plan *plan) {
    size_t kept = 0;
    for (size_t i = 0; i < plan->inputs.count; i++) {
        if (plan_is_empty(plan_input(plan, i))) continue;
        plan->inputs.items[kept] = plan->inputs.items[i];
        plan->branches.items[kept++] = plan->branches.items[i];
    }
    if (kept == plan->inputs.count) return rule_declined();
    plan->inputs.count = plan->branches.count = kept;
    return kept == 0 ? plan_no_rows(builder, plan->columns) : kept == 1 ? rename_branch(builder, plan) : plan;
}

static Plan *drop_join(Builder *builder, Plan *join) {
    JoinKind kind = join->join.kind;
    Plan *left = plan_input(join, 0);
    if (kind == JOIN_FULL) return rule_declined();
    if (plan_is_empty(left)) return plan_no_rows(builder, join->columns);
    if (!plan_is_empty(plan_input(join, 1)) && !is_never_true(join->condition)) return rule_declined();
    if (kind == JOIN_INNER || kind == JOIN_SEMI) return plan_no_rows(builder, join->columns);
    List missing = {0};
    for (size_t i = left->columns.count; i < join->columns.count; i++) {
        const Column *column = join->columns.items[i];
        const Expr *value = kind == JOIN_MARK ? expr_bool(builder, false) : expr_null(builder, column->type);
        TRY(builder_push(builder, &missing, assignment_make(builder, column, value)));
    }
    return plan_extend(builder, left, missing);
}

static Plan *apply(Optimizer *optimizer, Plan *plan) {
    Builder *builder = optimizer->builder;
    if (plan->inputs.count == 0 || plan->kind == PLAN_WITH) return rule_declined();
    if (plan->kind == PLAN_UNION_ALL) return drop_branches(builder, plan);
    if (plan->kind == PLAN_JOIN) return drop_join(builder, plan);
    if (plan->kind == PLAN_FILTER && expr_is_true(plan->condition)) return plan_input(plan, 0);
    bool is_empty = plan_is_empty(plan_input(plan, 0));
    if (plan->kind == PLAN_FILTER) is_empty |= is_never_true(plan->condition);
    if (plan->kind == PLAN_AGGREGATE) is_empty &= plan->groups.count > 0 && plan->grouping_sets.count == 0;
    if (plan->kind == PLAN_LIMIT) { /* it stays if it may have a bad argument to report */
        int64_t cap;
        is_empty = plan_limit_cap(plan, &cap) && (is_empty || plan->limit.count->constant.integer == 0);
    }
    return is_empty ? plan_no_rows(builder, plan->columns) : rule_declined();
}

const Rule rule_remove_empty = {"remove_empty", RULE_ON_ANY, apply};
