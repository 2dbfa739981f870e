/* optimizer/rules/remove_needless_join.c: drop a join that gives each left row exactly once, if nothing reads what it
 * adds. Views over a star of left joins are mostly such joins. */
#include "base/stack.h"
#include "optimizer/rules/rules.h"

static bool is_needless(Builder *builder, const Plan *join, Bitset read, bool *out) {
    const Plan *right = plan_input(join, 1);
    *out = false;
    if (join->join.kind != JOIN_LEFT && join->join.kind != JOIN_MARK) return true;
    if (join->mark != NULL && bitset_has(read, join->mark->id)) return true;
    Bitset own = {0}, pinned = {0};
    TRY(columns_to_set(builder, right->columns, &own));
    if (bitset_intersects(read, own)) return true;
    TRY(expr_pinned_columns(builder, join->condition, own, &pinned));
    *out = (join->mark != NULL || plan_is_unique_on(right, pinned)) && !plan_is_volatile(right);
    return true;
}

/* Walks down the left inputs, and refreshes them on the way back. */
static bool remove_below(Builder *builder, Plan *plan, Bitset *read, bool *changed) {
    TRY(stack_check(builder->error) && plan_named_columns(builder, plan, read));
    for (bool needless = true; needless && plan_input(plan, 0)->kind == PLAN_JOIN;) {
        TRY(is_needless(builder, plan_input(plan, 0), *read, &needless));
        if (needless) *plan_slot(plan, 0) = plan_input(plan_input(plan, 0), 0);
        *changed |= needless;
    }
    PlanKind kind = plan_input(plan, 0)->kind;
    if (kind == PLAN_JOIN || kind == PLAN_FILTER || kind == PLAN_SORT || kind == PLAN_LIMIT) {
        TRY(remove_below(builder, plan_input(plan, 0), read, changed));
    }
    return !*changed || plan_refresh(builder, plan) != NULL;
}

static Plan *apply(Optimizer *optimizer, Plan *plan) {
    bool changed = false;
    TRY(remove_below(optimizer->builder, plan, &(Bitset){0}, &changed));
    return changed ? plan : rule_declined();
}

const Rule rule_remove_needless_join = {"remove_needless_join", RULE_ON(PLAN_PROJECT) | RULE_ON(PLAN_AGGREGATE), apply};
