/* plan/partitioning.h: Weir's own partitioned tables, and the scans of them.
 *
 * A plan never lists partitions. It holds a condition that selects them, and a fragment to run on each. The executor
 * selects them when the scan opens, by which time parameters and join keys are known, and has the fragment planned for
 * a few at a time. So a plan's size does not depend on their number, and it stays valid as they come and go. */
#pragma once

#include "plan/plan.h"

/* The keys are the table's last declared columns. */
typedef struct Partitioning {
    struct Catalog *catalog;
    const char *id;       /* in the catalog, which never uses one again */
    const char *location; /* where new partitions go; NULL for none */
    const char *home;     /* the folder through which changes to files are published; NULL until there are any */
    size_t first_key, key_count;
    uint64_t partition_count, member_count; /* all of them, and those that are tables */
    const struct PartitionFolders *folders; /* only on the copy by which some folder partitions are read */
} Partitioning;

/* The columns after the declared ones, in a scan whose rows are to be changed. None is ever NULL. */
typedef enum PartitionIdentity {
    IDENTITY_PARTITION, /* text: the partition's name */
    IDENTITY_LINE,      /* bigint: a row of a folder's; else 0 */
    IDENTITY_VALUES,    /* text[]: those that identify a row of a member's; else none */
    IDENTITY_COUNT,
} PartitionIdentity;

typedef struct PartitionReading PartitionReading;
struct EvalContext;
struct SourceScope;

/* How the executor has the optimizer plan the rest. */
typedef struct PartitionPlanner {
    /* Selects the partitions, and counts them. `hints` are conditions over the scan's columns that it may ignore. */
    PartitionReading *(*select)(const Plan *scan, List hints, struct SourceScope *scope,
                                const struct EvalContext *context, Arena *arena, uint64_t *count, Error *error);
    /* The query for the next few, with an output for each of the scan's columns. It has no plan at the end. */
    bool (*plan_next)(PartitionReading *reading, Arena *arena, Query *out, bool *is_last, Error *error);
} PartitionPlanner;

typedef struct PartitionScan {
    List keys;             /* of Column: one for each of the table's keys */
    const Expr *condition; /* over those: exactly the partitions to read */
    double share;          /* of the table's that it is expected to select */

    /* Set just before the cut. The fragment is a chain of nodes that ends in a scan, which stands for one partition. */
    const Plan *fragment;
    Substitution outputs;  /* the scan's columns, as the fragment's */
    uint32_t column_count; /* the ids in use */
    bool pushdown;
    const PartitionPlanner *planner;
} PartitionScan;

static inline size_t partitioning_width(const Partitioning *partitioning) {
    return partitioning->first_key + partitioning->key_count;
}

static inline const TableColumn *partitioning_key(const Table *table, size_t index) {
    return &table->columns[table->partitioning->first_key + index];
}

static inline bool column_is_partition_key(const Column *column) {
    const Partitioning *partitioning = column != NULL && column->table != NULL ? column->table->partitioning : NULL;
    return partitioning != NULL && column->position >= partitioning->first_key &&
           column->position < partitioning_width(partitioning);
}

static inline bool plan_scans_partitions(const Plan *plan) {
    return plan->kind == PLAN_SCAN && plan->scan.partitions != NULL;
}
