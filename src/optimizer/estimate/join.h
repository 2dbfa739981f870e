/* optimizer/estimate/join.h: what is expected of a join's keys. An array of two is by input. */
#pragma once

#include "plan/plan.h"

typedef struct KeyEstimate {
    const Column *columns[2]; /* what the key is, or else the first that it names */
    bool is_plain[2];         /* it is that column, so an index can find it */
    bool can_ship;
    double distinct[2];
    double domain; /* among how many values both inputs have theirs */
} KeyEstimate;

typedef struct JoinEstimate {
    size_t first; /* the input that it is cheaper to start with; set by cost_node */
    size_t key_count;
    KeyEstimate keys[];
} JoinEstimate;

/* Sets the join's `join_estimate`. */
MUST_CHECK bool estimate_join(Builder *builder, Plan *join, double *rows);

/* The input that has a column, given that one of them does. */
size_t join_side_of(const Plan *join, const Column *column);

/* values.c: how many of the `distinct` values in so many rows remain in a random share of them. */
double values_left(double distinct, double rows, double share);

/* values.c: what a projection's column, or an aggregate's group, is computed as. NULL for any other column. */
const Expr *plan_input_expr(const Plan *plan, const Column *column);
