/* catalog/partitions/folders.h: partitions that are folders of CSV files.
 *
 * A table's folders are all read and written through one csv source of its own, whose publish is the only commit point.
 * A writer puts a new partition in the catalog, empty, before it publishes, and a reader takes its view of the files
 * before it selects partitions. So whoever sees a write's files also sees the partitions that hold them. */
#pragma once

#include "catalog/partitions/partitions.h"
#include "source/csv/table.h"
#include "source/files/view.h"

/* What a scan of the table reads; see Partitioning. */
typedef struct PartitionFolders {
    FileView *view;
    const CsvTable *columns;
    List partitions; /* of Partition */
} PartitionFolders;

/* Of the source that all partitioned tables are in. It scans only a table that has its PartitionFolders. */
extern const SourceOps partitioned_ops;

/* The csv source of a table that has a home. It lasts as long as the catalog. */
MUST_CHECK Source *partitions_file_source(const Table *table, Error *error);

/* The columns that its files hold. */
MUST_CHECK const CsvTable *partitions_file_columns(const Table *table, Arena *arena, Error *error);

/* Names the partition in a failure to find its folder. Returns false. */
bool partition_report_gone(const Table *table, const Partition *partition, Error *error);

/* ---- drafts.c: the partitions that a transaction has made, which only it sees until it commits ---- */

/* Makes the partition's folder under the table's location, unless it is there. Keeps a copy, which it returns. */
MUST_CHECK Partition *partition_drafts_add(SourceSession *session, const Table *table, const Value *keys,
                                           bool *had_folder, Error *error);

/* NULL if there is none of that name. */
Partition *partition_drafts_find(const SourceSession *session, const Table *table, const char *name);

/* Appends the table's, as Partition. */
MUST_CHECK bool partition_drafts_list(const SourceSession *session, const Table *table, Arena *arena, List *out,
                                      Error *error);

/* Puts them in the catalog. It must come before the files are published. */
MUST_CHECK bool partition_drafts_register(SourceSession *session, Error *error);

/* Forgets those made since a mark, and removes their folders unless they are registered. 0 marks the start. */
size_t partition_drafts_mark(const SourceSession *session);
void partition_drafts_undo(SourceSession *session, size_t mark);
