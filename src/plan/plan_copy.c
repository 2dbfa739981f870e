/* plan/plan_copy.c: plan_copy. */
#include "base/stack.h"
#include "plan/plan_walk.h"

typedef struct Copier {
    Builder *builder;
    Substitution *renamed;
    List old_ctes, new_ctes; /* those defined inside the plan; a scan of any other still reads the original */
} Copier;

static Plan *copy_node(Copier *copier, const Plan *plan);

static const Column *renamed_column(const Copier *copier, const Column *column) {
    const Expr *expr = column == NULL ? NULL : substitution_get(copier->renamed, column);
    return expr != NULL && expr->kind == EXPR_COLUMN ? expr->column : column;
}

static const Column *fresh_column(Copier *copier, const Column *column) {
    const Column *clone = column_clone(copier->builder, column);
    TRY(substitution_add(copier->builder, copier->renamed, column, expr_column(copier->builder, clone)));
    return clone;
}

static bool copy_columns(Copier *copier, List *columns, bool are_made_here) {
    List copies = {0};
    LIST_EACH (const Column, column, *columns) {
        const Column *copy = are_made_here ? fresh_column(copier, column) : renamed_column(copier, column);
        TRY(builder_push(copier->builder, &copies, copy));
    }
    *columns = copies;
    return true;
}

/* Renames what the assignments make. Their expressions are copied with the node's others. */
static bool copy_assignments(Copier *copier, List *assignments) {
    List copies = {0};
    LIST_EACH (const Assignment, assignment, *assignments) {
        const Column *column = assignment_passes(assignment) ? renamed_column(copier, assignment->column)
                                                             : fresh_column(copier, assignment->column);
        TRY(builder_push(copier->builder, &copies, assignment_make(copier->builder, column, assignment->expr)));
    }
    *assignments = copies;
    return true;
}

static const Expr *copy_expr(Builder *builder, const Expr *expr, void *context) {
    Copier *copier = context;
    if (expr->kind == EXPR_COLUMN) return expr_substitute(builder, expr, copier->renamed);
    if (expr->kind == EXPR_SUBQUERY) {
        Expr *copy = arena_copy(builder->arena, expr, sizeof *expr, builder->error);
        TRY(copy && (copy->subquery.plan = copy_node(copier, expr->subquery.plan)));
        copy->column = renamed_column(copier, expr->column);
        expr = copy;
    }
    return expr_map_args(builder, expr, copy_expr, copier);
}

static bool copy_cte(Copier *copier, Plan *copy) {
    if (copy->kind == PLAN_CTE_SCAN) {
        ptrdiff_t at = (ptrdiff_t)copier->old_ctes.count - 1; /* the latest, as a subquery may be met twice */
        while (at >= 0 && copier->old_ctes.items[at] != copy->cte) at--;
        if (at < 0) return true;
        copy->cte = copier->new_ctes.items[at];
        return copy_columns(copier, &copy->cte_columns, false);
    }
    Builder *builder = copier->builder;
    TRY(builder_push(builder, &copier->old_ctes, copy->cte));
    copy->cte = arena_copy(builder->arena, copy->cte, sizeof *copy->cte, builder->error);
    return builder_push(builder, &copier->new_ctes, copy->cte);
}

static Plan *copy_node(Copier *copier, const Plan *plan) {
    Builder *builder = copier->builder;
    TRY(stack_check(builder->error));
    Plan *copy = arena_copy(builder->arena, plan, sizeof *plan, builder->error);
    TRY(copy);
    copy->inputs = copy->branches = copy->local_reasons = (List){0};
    if (plan->cte != NULL) TRY(copy_cte(copier, copy));
    /* Before the inputs, as a recursive step reads its node's own columns. */
    if (plan->inputs.count == 0 || plan->branches.count > 0) TRY(copy_columns(copier, &copy->columns, true));
    LIST_EACH (const Plan, input, plan->inputs) TRY(builder_push(builder, &copy->inputs, copy_node(copier, input)));
    LIST_EACH (const List, branch, plan->branches) {
        List *columns = arena_copy(builder->arena, branch, sizeof *branch, builder->error);
        TRY(columns && copy_columns(copier, columns, false) && builder_push(builder, &copy->branches, columns));
    }
    TRY(copy_assignments(copier, &copy->groups) && copy_assignments(copier, &copy->assignments));
    if (plan->mark != NULL) TRY(copy->mark = fresh_column(copier, plan->mark));
    TRY(plan_map_exprs(builder, copy, copy_expr, copier));
    return plan_refresh(builder, copy);
}

Plan *plan_copy(Builder *builder, const Plan *plan, Substitution *renamed) {
    return plan == NULL ? NULL : copy_node(&(Copier){.builder = builder, .renamed = renamed}, plan);
}
