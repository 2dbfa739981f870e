/* engine/partitions/destination.h: the partitions that a write has met, for this folder only. */
#pragma once

#include "catalog/partitions/folders.h"
#include "engine/partitions/target.h"
#include "source/csv/edit.h"

typedef struct Destination {
    Partition *partition;
    uint32_t number; /* in the order in which they were met */
    bool is_draft, is_locked, is_cleared;
    int64_t growth;          /* in rows */
    Member member;           /* has no table for a folder */
    const Table *identified; /* the member with its rows' identity, once that is needed */
} Destination;

typedef struct PartitionTarget {
    Target *owner;
    const Table *table;
    const Plan *input;
    Arena arena;
    Map by_name, by_keys; /* of Destination */
    List destinations;
    Buffer key_bytes;
    size_t locked_count; /* of members */
    List candidates;     /* of Partition: where an overwrite's rows may be, if that is in several sources */
    bool replaces_partitions;

    /* The write is to one of these two. */
    SourceWrite *files;
    Target members;
    Source *source;   /* that it has begun on, or NULL */
    bool began_early; /* before its query ran */
    CsvEdit *edit;
    const CsvTable *file_columns;

    struct Routing *routing; /* made at the first batch */
} PartitionTarget;

/* Begins the write on the table's files. It does nothing a second time. */
MUST_CHECK bool destinations_begin_files(PartitionTarget *target, Error *error);

/* Each of these also begins the write. The first makes a folder partition if there is none, or fails with 23514. */
MUST_CHECK Destination *destination_for_keys(PartitionTarget *target, const Value *keys, Error *error);
MUST_CHECK Destination *destination_named(PartitionTarget *target, Text name, Error *error);
MUST_CHECK Destination *destination_of(PartitionTarget *target, const Partition *partition, Error *error);

/* Whether one write can change them all. */
bool partitions_share_source(List partitions);

/* Fails with 40001, for rows that were read before the write could lock them. */
bool destination_refuse_stale(const PartitionTarget *target, Error *error);

/* Some rows of a batch that all go to one partition. */
typedef struct Parcel {
    Destination *destination;
    ChangeKind kind;
    Batch rows;             /* a vector for each of the table's columns; of no use in a delete */
    const bool *is_changed; /* an update's: for each column */
    const Vector *identity; /* by PartitionIdentity; of no use in an insert */
} Parcel;

/* ---- member_change.c ---- */

MUST_CHECK bool member_change(PartitionTarget *target, const Parcel *parcel, Error *error);

/* ---- replace.c ---- */

/* Takes the locks of an overwrite that do not depend on its query's rows. */
MUST_CHECK bool replace_reserve(PartitionTarget *target, const Overwrite *overwrite, Error *error);
