/* optimizer/ctes.c: inline_ctes. */
#include "base/stack.h"
#include "optimizer/passes.h"

typedef struct Readers {
    const Cte *cte;
    List slots;       /* of Plan *: where each scan hangs */
    bool is_repeated; /* one of them is in a recursive step */
} Readers;

static bool find_readers(Builder *builder, Plan **slot, bool in_step, Readers *readers) {
    TRY(stack_check(builder->error));
    Plan *plan = *slot;
    if (plan->kind == PLAN_CTE_SCAN && plan->cte == readers->cte) {
        readers->is_repeated |= in_step;
        return builder_push(builder, &readers->slots, slot);
    }
    for (size_t i = 0; i < plan->inputs.count; i++) {
        TRY(find_readers(builder, plan_slot(plan, i), in_step || (plan->kind == PLAN_RECURSIVE && i == 1), readers));
    }
    return true;
}

static Plan *in_place_of(Builder *builder, const Plan *scan, Plan *definition, bool copies) {
    Substitution renamed = {0};
    List assignments = {0};
    if (copies) TRY(definition = plan_copy(builder, definition, &renamed));
    LIST_EACH (const Column, read, scan->cte_columns) {
        const Expr *value = expr_substitute(builder, expr_column(builder, read), &renamed);
        TRY(builder_push(builder, &assignments, assignment_make(builder, scan->columns.items[read_at], value)));
    }
    return plan_project(builder, definition, assignments);
}

static bool should_inline(const Plan *with, const Readers *readers) {
    Materialization wanted = with->cte->materialization;
    if (readers->slots.count == 0) return true;
    if (wanted == MATERIALIZE_ALWAYS || plan_is_volatile(plan_input(with, 0))) return false;
    return wanted == MATERIALIZE_NEVER || (readers->slots.count == 1 && !readers->is_repeated);
}

/* Inner CTEs go first: dropping one may leave an outer one with fewer readers. */
bool inline_ctes(Optimizer *optimizer, Plan **root) {
    Builder *builder = optimizer->builder;
    Plan *plan = *root;
    TRY(stack_check(builder->error) && cancel_check(optimizer->environment->cancel, builder->error));
    for (size_t i = 0; i < plan->inputs.count; i++) TRY(inline_ctes(optimizer, plan_slot(plan, i)));
    if (plan->kind != PLAN_WITH) return true;
    Readers readers = {.cte = plan->cte};
    TRY(find_readers(builder, plan_slot(plan, 1), false, &readers));
    if (!should_inline(plan, &readers)) return true;
    LIST_EACH (Plan *, slot, readers.slots) {
        TRY(*slot = in_place_of(builder, *slot, plan_input(plan, 0), readers.slots.count > 1));
    }
    *root = plan_input(plan, 1);
    return optimizer_note_fired(optimizer, "inline_ctes");
}
