/* optimizer/prune.c: prune_columns. */
#include "base/stack.h"
#include "optimizer/passes.h"

typedef struct Pruner {
    Builder *builder;
    bool narrows;
    Bitset read_by_ctes; /* the columns of CTEs' definitions that some scan reads */
} Pruner;

static bool keep_assignments(Builder *builder, List *assignments, Bitset needed) {
    List kept = {0};
    LIST_EACH (const Assignment, assignment, *assignments) {
        bool is_kept = bitset_has(needed, assignment->column->id) || expr_is_volatile(assignment->expr);
        if (is_kept) TRY(builder_push(builder, &kept, assignment));
    }
    *assignments = kept;
    return true;
}

/* Of a list that runs parallel to `columns`, keeps the items whose column is needed. */
static bool keep_parallel(Builder *builder, List columns, Bitset needed, List *list) {
    List kept = {0};
    LIST_EACH (const Column, column, columns) {
        if (bitset_has(needed, column->id)) TRY(builder_push(builder, &kept, list->items[column_at]));
    }
    *list = kept;
    return true;
}

static bool keep_in_each(Builder *builder, List columns, Bitset needed, List *lists) {
    List copies = {0};
    LIST_EACH (const List, list, *lists) {
        List *copy = arena_copy(builder->arena, list, sizeof *list, builder->error);
        TRY(builder_push(builder, &copies, copy) && keep_parallel(builder, columns, needed, copy));
    }
    *lists = copies;
    return true;
}

static bool drop_unread(Pruner *pruner, Plan *plan, Bitset needed) {
    Builder *builder = pruner->builder;
    switch (plan->kind) {
    case PLAN_PROJECT:
    case PLAN_AGGREGATE:
    case PLAN_WINDOW: return keep_assignments(builder, &plan->assignments, needed);
    case PLAN_VALUES: TRY(keep_in_each(builder, plan->columns, needed, &plan->rows)); break;
    case PLAN_UNION_ALL: TRY(keep_in_each(builder, plan->columns, needed, &plan->branches)); break;
    case PLAN_CTE_SCAN:
        TRY(keep_parallel(builder, plan->columns, needed, &plan->cte_columns));
        TRY(columns_to_set(builder, plan->cte_columns, &pruner->read_by_ctes));
        break;
    case PLAN_SCAN: break;
    default: return true;
    }
    return keep_parallel(builder, plan->columns, needed, &plan->columns);
}

static bool passes_input(const Plan *plan) {
    return plan->inputs.count > 0 && plan->branches.count == 0 && plan->kind != PLAN_PROJECT &&
           plan->kind != PLAN_AGGREGATE;
}

static bool does_nothing(const Plan *plan) {
    if (plan->kind == PLAN_WINDOW) return plan->assignments.count == 0;
    if (plan->kind != PLAN_PROJECT) return false;
    LIST_EACH (const Assignment, assignment, plan->assignments) {
        if (!assignment_passes(assignment)) return false;
    }
    return plan->columns.count == plan_input(plan, 0)->columns.count;
}

static bool prune(Pruner *pruner, Plan **slot, Bitset needed) {
    Builder *builder = pruner->builder;
    Plan *plan = *slot;
    TRY(stack_check(builder->error) && drop_unread(pruner, plan, needed));
    if (plan_is_scalar_aggregate(plan) && plan->assignments.count == 0) return (*slot = plan_one_row(builder)) != NULL;
    if (plan->kind == PLAN_WINDOW && does_nothing(plan)) {
        *slot = plan_input(plan, 0);
        return prune(pruner, slot, needed);
    }
    Bitset below = {0};
    if (passes_input(plan)) TRY(bitset_add_all(builder->arena, &below, needed, builder->error));
    TRY(plan_named_columns(builder, plan, &below));
    LIST_EACH (const List, branch, plan->branches) TRY(columns_to_set(builder, *branch, &below));
    for (size_t i = plan->inputs.count; i-- > 0;) { /* a CTE's readers come before its definition */
        TRY(prune(pruner, plan_slot(plan, i), plan->kind == PLAN_WITH && i == 0 ? pruner->read_by_ctes : below));
    }
    TRY(plan_refresh(builder, plan));
    if (pruner->narrows && passes_input(plan)) TRY(keep_parallel(builder, plan->columns, needed, &plan->columns));
    if (does_nothing(plan) && plan->local_reasons.count == 0) *slot = plan_input(plan, 0);
    return true;
}

bool prune_columns(Builder *builder, Plan **root, List needed, bool narrows) {
    Bitset set = {0};
    return columns_to_set(builder, needed, &set) && prune(&(Pruner){.builder = builder, .narrows = narrows}, root, set);
}
