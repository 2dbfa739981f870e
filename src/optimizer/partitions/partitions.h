/* optimizer/partitions/partitions.h: the planning of partitioned tables; see plan/partitioning.h. */
#pragma once

#include "optimizer/estimate/cost.h"
#include "optimizer/rule.h"
#include "plan/partitioning.h"

/* narrow.c: gives each scan of one the filters on its keys, and the size of the partitions that those leave. */
MUST_CHECK bool partitions_narrow(Optimizer *optimizer, Plan **root);

/* push.c: makes each such scan's fragment, of the filters, partial aggregates and limits above it. */
MUST_CHECK bool partitions_push(Optimizer *optimizer, Plan **root);

/* barrier.c: a rule, and the columns (appended) by which the input of a PLAN_LIMIT may be filtered in its place. */
extern const Rule rule_keys_through_barrier;
MUST_CHECK bool barrier_open_columns(Builder *builder, const Plan *limit, List *out);

/* ---- joins.c ---- */

/* Of any PLAN_SCAN, given that of its rows alone. */
double partitions_cost(const Plan *scan, double cost_of_rows, const Narrowings *given);

/* Whether the other input is small, and its keys may rule out partitions of this one. */
bool join_prunes_input(const Plan *join, size_t side);

/* Whether it names no other column. It can then prune even if it can fail: an error only keeps the partition. */
bool expr_is_of_partition_keys(const Expr *expr);

/* ---- Within this folder ---- */

/* Whether it scans a partitioned table, rather than the folders that were selected of one. */
static inline bool scans_whole_table(const Plan *plan) {
    const Partitioning *partitioning = plan->kind == PLAN_SCAN ? plan->scan.table->partitioning : NULL;
    return partitioning != NULL && partitioning->folders == NULL;
}

/* Adds to `partitions->condition` what the conditions (of Expr) on a scan's columns imply for its keys. Appends to
 * `rest` those that say more than that. */
MUST_CHECK bool partitions_take_conditions(Builder *builder, const Plan *scan, List conditions,
                                           PartitionScan *partitions, List *rest);

/* A copy of the scan's, or a new one that selects every partition. */
MUST_CHECK PartitionScan *partition_scan_of(Builder *builder, const Plan *scan);

/* Has the scan expect so many rows. */
MUST_CHECK bool scan_set_rows(Builder *builder, Plan *scan, double rows);

extern const PartitionPlanner partition_planner; /* reading.c */
