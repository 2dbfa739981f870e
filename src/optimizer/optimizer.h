/* optimizer/optimizer.h: turns the binder's plan into the one that runs. */
#pragma once

#include "plan/plan.h"

/* The caller sets the first three. */
typedef struct Optimizer {
    Builder *builder;
    Environment *environment;
    bool pushdown;
    List fired;                         /* of char: the names of the rules that changed the plan, each once */
    bool folding_raises;                /* see simplify_expr */
    const struct OptimizerHooks *hooks; /* optional: optimizer/passes.h */
} Optimizer;

/* Afterwards the plan has no subquery and no lateral join, its remote parts are PLAN_REMOTEs, and every node has its
 * estimates. It depends on the environment's settings, but not on its clock or on the parameters' values. */
MUST_CHECK bool optimizer_run(Optimizer *optimizer, Query *query);

/* Folds the constant parts of an expression that stands alone, such as an index's. */
MUST_CHECK const Expr *optimizer_simplify(Optimizer *optimizer, const Expr *expr);
