/* plan/expr_walk.h: questions about whole expressions, and rewriting them.
 * A question that runs out of stack gives the answer that forbids an optimization. */
#pragma once

#include "plan/expr.h"

/* The same computation. Two subqueries are equal only if they share their plan. */
bool expr_equal(const Expr *a, const Expr *b);
uint64_t expr_hash(const Expr *expr);

/* These do not look inside a subquery's plan. */
bool expr_any(const Expr *expr, bool (*test)(const Expr *expr, const void *context), const void *context);
bool expr_has_kind(const Expr *expr, ExprKind kind);
bool expr_is_volatile(const Expr *expr);
bool expr_can_fail(const Expr *expr);
bool expr_names_any(const Expr *expr, Bitset columns);

/* Names no column and is not volatile, so it has one value throughout a run. */
bool expr_is_fixed(const Expr *expr);

/* Adds the ids of the columns that it needs from outside itself, a subquery's included. */
MUST_CHECK bool expr_columns(Builder *builder, const Expr *expr, Bitset *columns);

/* Returns its argument to keep it, and NULL on failure. */
typedef const Expr *ExprRewrite(Builder *builder, const Expr *expr, void *context);

/* Applies `rewrite` to each of the args. With it, a rewrite that calls itself works from the top down. */
MUST_CHECK const Expr *expr_map_args(Builder *builder, const Expr *expr, ExprRewrite *rewrite, void *context);

/* Applies `rewrite` to every node, from the leaves up. It does not enter a subquery's plan. */
MUST_CHECK const Expr *expr_rewrite(Builder *builder, const Expr *expr, ExprRewrite *rewrite, void *context);

/* Columns and the expressions that replace them. A zeroed one is empty. */
typedef struct Substitution {
    Map by_id;
} Substitution;

MUST_CHECK bool substitution_add(Builder *builder, Substitution *substitution, const Column *column, const Expr *expr);

/* Adds each of `from` as the column at the same place in `to`. */
MUST_CHECK bool columns_substitution(Builder *builder, List from, List to, Substitution *out);

const Expr *substitution_get(const Substitution *substitution, const Column *column);

/* It does not enter a subquery's plan. */
MUST_CHECK const Expr *expr_substitute(Builder *builder, const Expr *expr, const Substitution *substitution);
