/* optimizer/properties.h: what can be proved of a plan's rows. Each answer is false when in doubt. */
#pragma once

#include "plan/plan_walk.h"

/* Whether `expr` is NULL whenever all of `columns` are. */
bool expr_propagates_nulls(const Expr *expr, Bitset columns);

/* Whether `condition` is never true when all of `columns` are NULL. */
bool expr_rejects_nulls(const Expr *condition, Bitset columns);

/* Whether `expr`, over the plan's columns, is never NULL. */
bool plan_proves_not_null(const Plan *plan, const Expr *expr);

bool plan_is_empty(const Plan *plan);
bool plan_is_one_row(const Plan *plan); /* of no columns */
bool plan_is_scalar_aggregate(const Plan *plan);
bool plan_has_at_most(const Plan *plan, int64_t rows);

/* Whether no two rows agree on all of `columns`, NULLs aside. */
bool plan_is_unique_on(const Plan *plan, Bitset columns);

/* Adds each of `own` that `condition` equates with something that names none of them. */
MUST_CHECK bool expr_pinned_columns(Builder *builder, const Expr *condition, Bitset own, Bitset *pinned);

/* Whether its rows come in an order that a query asked for. True when in doubt. */
bool plan_is_ordered(const Plan *plan);

/* Whether each of a PLAN_AGGREGATE's calls gives one answer in whatever order its rows come. */
bool aggregate_ignores_order(const Plan *plan);

/* The rows that a limit reads: count + offset, if both are constants, valid, and have a sum. */
bool plan_limit_cap(const Plan *limit, int64_t *cap);

/* Whether two equal values of the type can never be told apart, as 1.0 and 1.00 can. */
bool type_equality_is_identity(Type type);

/* =, <>, <, <=, > or >=. */
bool expr_is_comparison(const Expr *expr);

/* Looks through a cast between text and varchar, which changes no value. */
const Expr *expr_without_relabel(const Expr *expr);
