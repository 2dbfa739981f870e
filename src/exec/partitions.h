/* exec/partitions.h: what a scan of a partitioned table has done, for EXPLAIN. */
#pragma once

#include "exec/exec.h"
#include "plan/partitioning.h"

/* Only the plan for the first few partitions is kept. */
typedef struct PartitionReport {
    uint64_t selected;
    Query first;          /* has no plan if none was selected */
    Execution *execution; /* of that */
    List later;           /* of RemoteStatistics: for the other partitions */
    Arena arena;
} PartitionReport;

/* Selects and plans without reading anything. The report lasts as long as the arena. */
MUST_CHECK const PartitionReport *partitions_preview(const Plan *scan, const ExecOptions *options, Arena *arena,
                                                     Error *error);
