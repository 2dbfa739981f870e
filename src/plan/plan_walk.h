/* plan/plan_walk.h: visiting, rewriting and copying whole plans. */
#pragma once

#include "plan/expr_walk.h"
#include "plan/plan.h"

/* Replaces each expression of one node, taken whole, by what `rewrite` gives for it. */
MUST_CHECK bool plan_map_exprs(Builder *builder, Plan *plan, ExprRewrite *rewrite, void *context);

/* Whether the test holds for one of a node's expressions, taken whole. */
bool plan_any_expr(const Plan *plan, bool (*test)(const Expr *expr, const void *context), const void *context);

/* Applies a substitution to one node's expressions. */
MUST_CHECK bool plan_substitute(Builder *builder, Plan *plan, const Substitution *substitution);

/* Adds the ids of the columns that one node's expressions name. */
MUST_CHECK bool plan_named_columns(Builder *builder, Plan *plan, Bitset *out);

/* Adds the ids of a List of Column. */
MUST_CHECK bool columns_to_set(Builder *builder, List columns, Bitset *out);

/* Adds the ids of the columns that the plan names but does not make: those of the queries around it. */
MUST_CHECK bool plan_free_columns(Builder *builder, Plan *plan, Bitset *out);

/* Whether the test holds for any node, not counting subqueries and remote fragments. True if the stack runs out. */
bool plan_any(const Plan *plan, bool (*test)(const Plan *plan, const void *context), const void *context);

/* Whether any expression in it, or in its subqueries, is volatile. */
bool plan_is_volatile(const Plan *plan);

/* The same for one node, without its inputs. */
bool plan_is_volatile_itself(const Plan *plan);

/* A copy in which every column that the plan makes is a new one. `renamed` gains each old column, as its new one;
 * whatever it held before is applied too. */
MUST_CHECK Plan *plan_copy(Builder *builder, const Plan *plan, Substitution *renamed);
