/* plan/join_keys.h: the equalities in a join's condition that a hash table can answer. */
#pragma once

#include "plan/plan.h"

/* Both sides are stored, compared and hashed alike: they have one type, or are both integers or both floats. */
typedef struct JoinKey {
    const Expr *left, *right; /* over the left input alone, and over the right alone */
    bool nulls_match;
} JoinKey;

/* Sorts the terms of `condition`, the join's own or its test, into `keys` (of JoinKey) and `rest` (of Expr). */
MUST_CHECK bool join_split_keys(Builder *builder, const Plan *join, const Expr *condition, List *keys, List *rest);

/* Whether it is an `=` whose sides a hash table can compare, or an EXPR_NOT_DISTINCT. */
bool expr_is_equality(const Expr *expr);
