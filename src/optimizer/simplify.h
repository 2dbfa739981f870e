/* optimizer/simplify.h: folds constants and puts expressions in one form. */
#pragma once

#include "optimizer/optimizer.h"

/* Returns the expression itself if there is nothing to do. A constant that fails to compute is an error if
 * `optimizer->folding_raises`, and otherwise stays for the rows that reach it. */
MUST_CHECK const Expr *simplify_expr(Optimizer *optimizer, const Expr *expr);

/* The same where NULL and false have one effect. */
MUST_CHECK const Expr *simplify_condition(Optimizer *optimizer, const Expr *condition);

/* An AND, an OR or a NOT whose args are already simple. */
MUST_CHECK const Expr *simplify_junction(Builder *builder, const Expr *expr);
MUST_CHECK const Expr *simplify_not(Builder *builder, const Expr *expr);

bool exprs_contain(List exprs, const Expr *expr);
