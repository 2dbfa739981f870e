/* optimizer/decorrelate/dependent.c: the dependent joins that need no domain.
 *
 * Filters and projections at the top of the right input are lifted off it, into the join's condition and above the
 * join. What is left is often independent, a single row, or a table function of the left row. */
#include "base/stack.h"
#include "optimizer/decorrelate/decorrelate.h"

typedef struct Lifted {
    Bitset outer;
    List conditions;       /* over what is left, and the outer columns */
    Substitution computed; /* likewise: each column that a lifted projection made */
} Lifted;

static bool lift_condition(Builder *builder, Lifted *lifted, const Expr *condition) {
    return expr_conjuncts(builder, expr_substitute(builder, condition, &lifted->computed), &lifted->conditions);
}

static bool lift_assignments(Builder *builder, Lifted *lifted, List assignments) {
    LIST_EACH (const Assignment, assignment, assignments) {
        if (assignment_passes(assignment)) continue;
        const Expr *expr = expr_substitute(builder, assignment->expr, &lifted->computed);
        TRY(substitution_add(builder, &lifted->computed, assignment->column, expr));
    }
    return true;
}

/* Returns what is left. */
static Plan *lift(Builder *builder, Lifted *lifted, Plan *plan) {
    TRY(stack_check(builder->error));
    bool is_inner_join = plan->kind == PLAN_JOIN && plan->join.kind == JOIN_INNER;
    bool can_lift = plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT || is_inner_join;
    if (!can_lift || !subplan_depends_on(plan, lifted->outer)) return plan;
    if (plan_is_volatile_itself(plan)) return plan;

    Plan *rest = lift(builder, lifted, plan_input(plan, 0));
    TRY(rest);
    if (is_inner_join) {
        Plan *right = lift(builder, lifted, plan_input(plan, 1));
        TRY(rest = plan_join(builder, JOIN_INNER, rest, right, expr_bool(builder, true)));
    }
    if (plan->condition != NULL) TRY(lift_condition(builder, lifted, plan->condition));
    return lift_assignments(builder, lifted, plan->assignments) ? rest : NULL;
}

/* The select list of a scalar subquery that names no outer column. A rule would lift it later, but through the join of
 * every subquery after it, one at a time. */
static Plan *lift_select_list(Builder *builder, Lifted *lifted, Plan *plan) {
    if (plan->kind != PLAN_PROJECT || plan_is_volatile_itself(plan) || subplan_depends_on(plan, lifted->outer)) {
        return plan;
    }
    Plan *rest = plan_input(plan, 0);
    LIST_EACH (const Assignment, assignment, plan->assignments) {
        if (assignment->expr->kind != EXPR_COLUMN && !plan_is_scalar_aggregate(rest)) return plan;
    }
    return lift_assignments(builder, lifted, plan->assignments) ? rest : NULL;
}

Plan *independent_join(Builder *builder, DependentJoin join) {
    Plan *plan = plan_join(builder, join.kind, join.left, join.right, join.condition);
    TRY(plan && subplan_close(builder, join.right));
    plan->join.test = join.test;
    plan->mark = join.mark;
    return plan_refresh(builder, plan);
}

/* The lifted projections, for above the join. After a left join they must be NULL where no row matched. */
static bool lifted_assignments(Builder *builder, const Lifted *lifted, List columns, bool may_be_missing, Plan **right,
                               List *out) {
    Bitset own = {0};
    TRY(columns_to_set(builder, (*right)->columns, &own));
    const Expr *present = NULL;
    LIST_EACH (const Column, column, columns) {
        const Expr *expr = substitution_get(&lifted->computed, column);
        if (expr == NULL) continue;
        bool is_safe = expr_propagates_nulls(expr, own) && (expr->kind == EXPR_COLUMN || !expr_can_fail(expr));
        if (may_be_missing && !is_safe) {
            if (present == NULL) {
                List marker = {0};
                present = expr_column(builder, assignments_add(builder, &marker, "present", expr_bool(builder, true)));
                TRY(present && (*right = plan_extend(builder, *right, marker)));
            }
            expr = expr_make_of(builder, EXPR_CASE, expr->type, EXPRS(present, expr, expr_null(builder, expr->type)));
        }
        TRY(builder_push(builder, out, assignment_make(builder, column, expr)));
    }
    return true;
}

/* Whether folding leaves it a variable. An error in a constant is raised even if no row comes, so a subquery must not
 * become one too early. */
static bool stays_variable(const Expr *expr) {
    if (stack_is_low()) return false;
    if (expr->kind == EXPR_CASE || expr->kind == EXPR_COALESCE) return expr_arg(expr, 0)->kind == EXPR_COLUMN;
    if (expr->kind != EXPR_CALL) return expr->kind == EXPR_COLUMN;
    bool has_variable = false;
    LIST_EACH (const Expr, arg, expr->args) {
        bool is_variable = stays_variable(arg);
        if (!is_variable && (arg->kind != EXPR_CONSTANT || arg->constant.is_null)) return false;
        has_variable |= is_variable;
    }
    return has_variable;
}

/* Adds columns above the join, or leaves them to the caller. */
static Plan *compute_above(Builder *builder, Plan *plan, List assignments, Substitution *inlined) {
    TRY(plan);
    List computed = {0};
    LIST_EACH (const Assignment, assignment, assignments) {
        const Expr *expr = inlined != NULL ? expr_substitute(builder, assignment->expr, inlined) : assignment->expr;
        TRY(expr);
        TRY(inlined != NULL && stays_variable(expr)
                ? substitution_add(builder, inlined, assignment->column, expr)
                : builder_push(builder, &computed, assignment_make(builder, assignment->column, expr)));
    }
    return computed.count == 0 ? plan : plan_extend(builder, plan, computed);
}

/* An inner join whose right input takes its rows one left row at a time can simply continue the left input. */
static Plan *continue_left(Builder *builder, DependentJoin join) {
    Plan *right = join.right;
    join.right = plan_input(right, 0);
    join.inlined = NULL;
    TRY(*plan_slot(right, 0) = dependent_join(builder, join));
    if (right->kind == PLAN_PROJECT) TRY(assignments_pass(builder, &right->assignments, join.left->columns));
    return plan_refresh(builder, right);
}

static Plan *join_scalar_aggregate(Builder *builder, DependentJoin join) {
    List restored = {0};
    TRY(aggregate_restore_empty(builder, join.right, &restored));
    join.kind = JOIN_LEFT;
    join.skips_empty_groups = true;
    return compute_above(builder, domain_join(builder, join), restored, join.inlined);
}

/* `join.right` has had its top lifted off, into `join.condition`. */
static Plan *join_rest(Builder *builder, DependentJoin join, Bitset outer) {
    Plan *right = join.right;
    if (!subplan_depends_on(right, outer)) return independent_join(builder, join);
    const Expr *condition = join.condition;
    bool is_unconditional = join.kind == JOIN_INNER || (join.kind == JOIN_LEFT && expr_is_true(condition));
    bool is_row_wise = right->kind == PLAN_EXPAND || right->kind == PLAN_PROJECT;
    bool is_single = right->kind == PLAN_PROJECT && plan_is_one_row(plan_input(right, 0));
    if (is_unconditional &&
        (plan_is_scalar_aggregate(right) || is_single || (is_row_wise && join.kind == JOIN_INNER))) {
        join.kind = JOIN_INNER;
        TRY(join.condition = expr_bool(builder, true));
        Plan *plan = is_row_wise ? continue_left(builder, join) : join_scalar_aggregate(builder, join);
        return plan_filter(builder, plan,
                           join.inlined != NULL ? expr_substitute(builder, condition, join.inlined) : condition);
    }
    return domain_join(builder, join);
}

Plan *dependent_join(Builder *builder, DependentJoin join) {
    TRY(stack_check(builder->error));
    if (plan_is_one_row(join.right) && join.kind == JOIN_INNER) return plan_filter(builder, join.left, join.condition);
    Lifted lifted = {0};
    TRY(columns_to_set(builder, join.left->columns, &lifted.outer));
    if (join.guard != NULL && subplan_can_fail(join.right, lifted.outer)) return domain_join(builder, join);
    join.guard = NULL;

    List columns = join.right->columns, computed = {0};
    if (join.inlined != NULL) TRY(join.right = lift_select_list(builder, &lifted, join.right));
    TRY(join.right = lift(builder, &lifted, join.right));
    TRY(lift_condition(builder, &lifted, join.condition));
    TRY(join.condition = expr_junction(builder, EXPR_AND, lifted.conditions));
    if (join.test != NULL) TRY(join.test = expr_substitute(builder, join.test, &lifted.computed));
    bool has_one_row = plan_is_one_row(join.right) || plan_is_scalar_aggregate(join.right);
    if (join.kind == JOIN_LEFT && has_one_row && expr_is_true(join.condition)) join.kind = JOIN_INNER;
    if (join.kind <= JOIN_LEFT) {
        TRY(lifted_assignments(builder, &lifted, columns, join.kind == JOIN_LEFT, &join.right, &computed));
    }
    return compute_above(builder, join_rest(builder, join, lifted.outer), computed, join.inlined);
}
