/* optimizer/partitions/branch.h: a scan's fragment, planned for one member or for all the selected folders. */
#pragma once

#include "catalog/partitions/folders.h"
#include "optimizer/partitions/partitions.h"

/* A selection of partitions, and how far it has been planned. */
struct PartitionReading {
    const Plan *scan;
    const Plan *leaf; /* the fragment's */
    SourceSession *session;
    Environment *environment;
    uint32_t column_count;
    List filters; /* of Expr, over the leaf's columns and the keys: to be added to the fragment */
    PartitionFolders folders;
    bool has_planned_folders;
    List members; /* of Partition */
    size_t planned_members;
};

/* Optimized, with an output for each of the scan's columns. A NULL `member` stands for the folders. */
MUST_CHECK bool branch_plan(const PartitionReading *reading, const Partition *member, Builder *builder, Query *out);
