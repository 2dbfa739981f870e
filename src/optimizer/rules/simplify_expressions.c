/* optimizer/rules/simplify_expressions.c: fold the constants in a node's expressions. */
#include "optimizer/rules/rules.h"
#include "optimizer/simplify.h"

typedef struct Simplifying {
    Optimizer *optimizer;
    const Expr *condition;
    bool changed;
} Simplifying;

static const Expr *simplify(Builder *builder, const Expr *expr, void *context) {
    Simplifying *simplifying = context;
    bool is_condition = expr == simplifying->condition;
    simplifying->condition = NULL; /* it comes first, and a mark join's test may be the same expression */
    const Expr *simple = (is_condition ? simplify_condition : simplify_expr)(simplifying->optimizer, expr);
    simplifying->changed |= simple != expr;
    return simple;
}

static Plan *apply(Optimizer *optimizer, Plan *plan) {
    Simplifying simplifying = {optimizer, plan->condition, false};
    TRY(plan_map_exprs(optimizer->builder, plan, simplify, &simplifying));
    return simplifying.changed ? plan : rule_declined();
}

const Rule rule_simplify_expressions = {"simplify_expressions", RULE_ON_ANY, apply};
