/* optimizer/passes.h: the steps that need the whole plan at once, which a rule does not see. */
#pragma once

#include "optimizer/rule.h"

/* The steps that extensions add. `needed` is as for prune_columns. */
typedef struct OptimizerHooks {
    bool (*rewrite)(Optimizer *optimizer, const Rule *const *tidying, Plan **root, List needed);
    bool (*choose)(Optimizer *optimizer, Plan **root, List needed);
} OptimizerHooks;

/* ctes.c: drops a CTE that nothing reads, and writes one in place if it is read once or is NOT MATERIALIZED. */
MUST_CHECK bool inline_ctes(Optimizer *optimizer, Plan **root);

/* prune.c: drops the columns and assignments that nothing reads. `needed` (of Column) is what is read of the root.
 * With `narrows`, each node's `columns` also keeps only what is read above it, after which no rule may run. */
MUST_CHECK bool prune_columns(Builder *builder, Plan **root, List needed, bool narrows);

/* infer.c: adds the filters that a join's equalities and ORs imply for its inputs, and moves them down with
 * the `sinking` rules. */
MUST_CHECK bool infer_filters(Optimizer *optimizer, const Rule *const *sinking, Plan **root);

/* joins/graph.c: reorders each tree of inner joins. */
MUST_CHECK bool order_joins(Optimizer *optimizer, Plan **root);

/* ordered_lookup.c: for a PLAN_SORT with a `top`, over joins whose build sides are chosen. Where one source can give
 * its rows in that order, they are looked up in the other only until there are enough. */
MUST_CHECK bool look_up_in_order(Optimizer *optimizer, Plan *sort, int64_t wanted);

/* slices.c: gives a PLAN_REMOTE `slices`, if its source would do long work on one core. */
MUST_CHECK bool slice_scans(Optimizer *optimizer, Plan *plan);

/* repeats.c: makes a CTE of what the plan would fetch or compute several times, where that is cheaper. It runs after
 * choose_algorithms, as a CTE cannot be narrowed to a join's keys. */
MUST_CHECK bool share_repeats(Optimizer *optimizer, Plan **root);

/* feeds.c: tells each scan what will be known by the time that it opens: the keys of the joins above it and, for a
 * source without a dialect, the filter on it. */
MUST_CHECK bool feed_scans(Optimizer *optimizer, Plan *plan);

/* physical.c: tells joins which side to hold in memory, and sorts how many rows are wanted. */
MUST_CHECK bool choose_algorithms(Optimizer *optimizer, Plan *plan);
