/* engine/extension/optimize.c: the hooks of the optimizer: rules, until they settle, and strategies. */
#include "base/stack.h"
#include "engine/extension/context.h"
#include "engine/write/prepared.h"
#include "optimizer/estimate.h"
#include "optimizer/passes.h"

/* A rule that doubles the plan in each round must be stopped long before its last. */
enum { MOST_ROUNDS = 100, MOST_GROWTH = 20, SIZE_ALLOWANCE = 2000 };

typedef struct Hooks {
    OptimizerHooks base; /* first, so that the optimizer leads back here */
    RuleCall call;
} Hooks;

typedef struct Pass {
    Optimizer *optimizer;
    RuleCall call;
    List hooks;
    const Hook *last_fired;
    size_t most_size; /* in nodes of plans and expressions */
} Pass;

static Pass start_pass(Optimizer *optimizer, Stage stage, size_t kind) {
    RuleCall call = ((const Hooks *)optimizer->hooks)->call;
    call.stage = stage;
    return (Pass){optimizer, call, call.binding->extensions->hooks[kind]};
}

static bool needed_of_input(Builder *builder, Plan *plan, size_t index, Bitset needed, Bitset *out) {
    if (plan->branches.count > 0) return columns_to_set(builder, *(const List *)plan->branches.items[index], out);
    if (plan->kind == PLAN_WITH && index == 0) return columns_to_set(builder, plan_input(plan, 0)->columns, out);
    return bitset_add_all(builder->arena, out, needed, builder->error) && plan_named_columns(builder, plan, out);
}

typedef bool Visit(Pass *pass, Plan **slot, Bitset needed);

static bool visit_inputs(Pass *pass, Plan *plan, Bitset needed, Visit *visit) {
    Builder *builder = pass->optimizer->builder;
    TRY(stack_check(builder->error));
    for (size_t i = 0; i < plan->inputs.count; i++) {
        Bitset below = {0};
        TRY(needed_of_input(builder, plan, i, needed, &below) && visit(pass, plan_slot(plan, i), below));
    }
    return plan_refresh(builder, plan) != NULL;
}

/* ---- Rules ---- */

/* Each of these takes one from a budget, and is true once that is spent. */
static bool spend(const Expr *expr, const void *budget) { return (*(size_t *)budget)-- == 0; }
static bool spend_on_expr(const Expr *expr, const void *budget) { return expr_any(expr, spend, budget); }
static bool spend_on_plan(const Plan *plan, const void *budget) {
    return spend(NULL, budget) || plan_any_expr(plan, spend_on_expr, budget);
}

static bool fail_unsettled(const Pass *pass) {
    Error *error = pass->optimizer->builder->error;
    error_write(error, 0, SQLSTATE_TOO_COMPLEX, "optimizer rule \"%s\" does not settle", pass->last_fired->name);
    return error_hint(error, "A rule must return NULL for a plan that it has already rewritten.");
}

static bool rewrite_node(Pass *pass, Plan **slot, Bitset needed) {
    TRY(visit_inputs(pass, *slot, needed, rewrite_node));
    LIST_EACH (const Hook, hook, pass->hooks) {
        Plan *replacement;
        TRY(rule_offer(&pass->call, hook, *slot, &needed, &pass->optimizer->fired, &replacement));
        if (replacement == NULL) continue;
        *slot = replacement;
        pass->last_fired = hook;
        if (plan_any(replacement, spend_on_plan, &(size_t){pass->most_size})) return fail_unsettled(pass);
    }
    return true;
}

static bool rewrite(Optimizer *optimizer, const Rule *const *tidying, Plan **root, List needed) {
    Pass pass = start_pass(optimizer, STAGE_OPTIMIZER, WEIR_OPTIMIZER);
    if (pass.hooks.count == 0) return true;
    Builder *builder = optimizer->builder;
    Bitset read = {0};
    size_t unspent = SIZE_MAX;
    plan_any(*root, spend_on_plan, &unspent);
    pass.most_size = (SIZE_MAX - unspent) * MOST_GROWTH + SIZE_ALLOWANCE;
    TRY(columns_to_set(builder, needed, &read));
    for (int round = 0; round < MOST_ROUNDS; round++) {
        pass.last_fired = NULL;
        TRY(prune_columns(builder, root, needed, false) && rewrite_node(&pass, root, read));
        if (pass.last_fired == NULL) return true;
        TRY(rules_apply(optimizer, tidying, root));
    }
    return fail_unsettled(&pass);
}

/* ---- Strategies ---- */

static bool choose_node(Pass *pass, Plan **slot, Bitset needed);

/* Goes on at the old node's inputs, wherever its replacement has them, so that nothing is offered twice. */
static bool choose_below(Pass *pass, Plan *plan, List inputs, Bitset needed) {
    Builder *builder = pass->optimizer->builder;
    TRY(stack_check(builder->error));
    LIST_EACH (Plan, input, plan->inputs) {
        Bitset below = {0};
        TRY(needed_of_input(builder, plan, input_at, needed, &below));
        TRY(list_contains(inputs, input) ? choose_node(pass, plan_slot(plan, input_at), below)
                                         : choose_below(pass, input, inputs, below));
    }
    return plan_refresh(builder, plan) != NULL;
}

static bool choose_node(Pass *pass, Plan **slot, Bitset needed) {
    Plan *plan = *slot, *replacement = NULL;
    for (size_t i = 0; replacement == NULL && i < pass->hooks.count; i++)
        TRY(rule_offer(&pass->call, pass->hooks.items[i], plan, &needed, &pass->optimizer->fired, &replacement));
    if (replacement == NULL) return visit_inputs(pass, plan, needed, choose_node);
    *slot = replacement;
    if (list_contains(plan->inputs, replacement)) return choose_node(pass, slot, needed);
    return choose_below(pass, replacement, plan->inputs, needed);
}

static bool choose(Optimizer *optimizer, Plan **root, List needed) {
    Pass pass = start_pass(optimizer, STAGE_STRATEGY, WEIR_STRATEGY);
    if (pass.hooks.count == 0) return true;
    Bitset read = {0};
    return columns_to_set(optimizer->builder, needed, &read) && choose_node(&pass, root, read) &&
           estimate_plan(optimizer->builder, *root);
}

bool extensions_optimize(Binding *binding, const PreparedWrite *write, Optimizer *optimizer, Query *query) {
    if (binding->extensions == NULL) return optimizer_run(optimizer, query);
    Hooks hooks = {{rewrite, choose}, {binding}};
    hooks.call.statement.command = write != NULL ? write->command : ast_statement_name(STATEMENT_QUERY);
    hooks.call.target = write != NULL ? write->plan->table : NULL;
    optimizer->hooks = &hooks.base;
    bool is_optimized = optimizer_run(optimizer, query);
    optimizer->hooks = NULL;
    return is_optimized;
}
