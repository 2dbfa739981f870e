/* plan/expr_index.h: finds an equal expression among many, without comparing it with each. */
#pragma once

#include "plan/expr_walk.h"

/* A zeroed one is empty. */
typedef struct ExprIndex {
    Map by_hash;
} ExprIndex;

/* The position that the first equal expression was added with, or -1. */
ptrdiff_t expr_index_find(const ExprIndex *index, const Expr *expr);

MUST_CHECK bool expr_index_add(Builder *builder, ExprIndex *index, const Expr *expr, size_t position);
