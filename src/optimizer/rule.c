#include "optimizer/rule.h"

#include "base/stack.h"

enum { MOST_PASSES = 64, MOST_STEPS_AT_A_NODE = 10000 };

Plan *rule_declined(void) {
    static const Plan declined;
    return (Plan *)&declined;
}

bool optimizer_note_fired(Optimizer *optimizer, const char *name) {
    return list_push_unique(optimizer->builder->arena, &optimizer->fired, name, optimizer->builder->error);
}

static bool apply_at(Optimizer *optimizer, const Rule *const *batch, Plan **slot, bool *changed) {
    size_t steps = 0;
    for (const Rule *const *next = batch; *next != NULL;) {
        const Rule *rule = *next++;
        if (!(rule->roots & RULE_ON((*slot)->kind))) continue;
        Plan *replacement = rule->apply(optimizer, *slot);
        if (replacement == rule_declined()) continue;
        TRY(replacement && optimizer_note_fired(optimizer, rule->name));
        if (++steps == MOST_STEPS_AT_A_NODE) {
            return error_set(optimizer->builder->error, SQLSTATE_TOO_COMPLEX, "optimizer rule %s does not settle",
                             rule->name);
        }
        replacement->contents.is_known = false;
        *slot = replacement;
        *changed = true;
        next = batch;
    }
    return true;
}

/* Rules apply on the way down, which sinks filters, and on the way up, which lifts projections. */
static bool run_pass(Optimizer *optimizer, const Rule *const *batch, Plan **slot, bool *changed) {
    Builder *builder = optimizer->builder;
    TRY(stack_check(builder->error) && cancel_check(optimizer->environment->cancel, builder->error));
    TRY(apply_at(optimizer, batch, slot, changed));
    bool changed_below = false;
    for (size_t i = 0; i < (*slot)->inputs.count; i++)
        TRY(run_pass(optimizer, batch, plan_slot(*slot, i), &changed_below));
    if (!changed_below) return true;
    *changed = true;
    return plan_refresh(builder, *slot) != NULL && apply_at(optimizer, batch, slot, changed);
}

/* Every rule keeps the answer, so stopping early costs only speed. */
bool rules_apply(Optimizer *optimizer, const Rule *const *batch, Plan **root) {
    bool changed = true;
    for (int pass = 0; changed && pass < MOST_PASSES; pass++) {
        changed = false;
        TRY(run_pass(optimizer, batch, root, &changed));
    }
    return true;
}

bool split_condition(Builder *builder, const Expr *condition, List columns, List *within, List *rest) {
    List terms = {0};
    Bitset allowed = {0};
    TRY(expr_conjuncts(builder, condition, &terms) && columns_to_set(builder, columns, &allowed));
    LIST_EACH (const Expr, term, terms) {
        Bitset named = {0};
        TRY(expr_columns(builder, term, &named));
        TRY(builder_push(builder, bitset_is_subset(named, allowed) && !expr_is_volatile(term) ? within : rest, term));
    }
    return true;
}

const Expr *implied_by_or(Builder *builder, const Expr *either, List columns) {
    List branches = {0};
    LIST_EACH (const Expr, branch, either->args) {
        List within = {0}, rest = {0}, safe = {0};
        TRY(split_condition(builder, branch, columns, &within, &rest));
        LIST_EACH (const Expr, term, within) {
            if (!expr_can_fail(term) && !expr_is_fixed(term)) TRY(builder_push(builder, &safe, term));
        }
        if (safe.count == 0) return expr_bool(builder, true);
        TRY(builder_push(builder, &branches, expr_junction(builder, EXPR_AND, safe)));
    }
    return expr_junction(builder, EXPR_OR, branches);
}

Plan *filter_input(Builder *builder, Plan *plan, size_t input, List conditions) {
    TRY(*plan_slot(plan, input) = plan_filter_all(builder, plan_input(plan, input), conditions));
    return plan_refresh(builder, plan);
}
