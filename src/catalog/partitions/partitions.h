/* catalog/partitions/partitions.h: partitioned tables and their partitions, which are rows in the catalog file.
 *
 * Such a table is in the schema public, and is read from the store at each use, as a view is. Nothing here costs more
 * for the partitions that it does not name. */
#pragma once

#include "catalog/catalog.h"
#include "eval/eval.h"
#include "plan/partitioning.h"

/* Either a folder or a table, its member. */
typedef struct Partition {
    const char *name;  /* see keys.h */
    const Value *keys; /* one for each of the table's */
    const char *folder;
    QualifiedName member;
    double rows; /* an estimate */
} Partition;

/* ---- tables.c ---- */

/* Reads the table's name, columns and checks, and its partitioning's location and first key. A name in use is 42P07. */
MUST_CHECK bool catalog_create_partitioned(Catalog *catalog, const Table *table, Error *error);

/* Forgets the table, its partitions and its grants. A view that needs it is 2BP01, unless `cascades`. */
MUST_CHECK bool catalog_drop_partitioned(const Table *table, bool cascades, Error *error);

/* ---- registry.c ---- */

/* Makes all but the folder, the member and the size. */
MUST_CHECK Partition *partition_make(const Table *table, const Value *keys, Arena *arena, Error *error);

/* Sets NULL if the catalog has none of this name. */
MUST_CHECK bool partitions_find(const Table *table, const char *name, Arena *arena, Partition **out, Error *error);

/* What becomes of a partition whose name is in use. */
typedef enum PartitionClash {
    CLASH_FAILS,      /* with 42710 */
    CLASH_KEEPS_OLD,  /* which takes the new size if it is in the same place */
    CLASH_MUST_AGREE, /* the same, but one that is elsewhere is 40001 */
} PartitionClash;

/* These take a List of Partition, and change all or none. */
MUST_CHECK bool partitions_add(const Table *table, List partitions, PartitionClash clash, Error *error);
MUST_CHECK bool partitions_drop(const Table *table, List partitions, Error *error);
MUST_CHECK bool partitions_resize(const Table *table, List partitions, Error *error);

/* ---- select.c ---- */

typedef struct PartitionFilter {
    List keys;             /* of Column: one for each of the table's keys */
    const Expr *condition; /* over those, and not volatile */
    const EvalContext *context;
    List unpublished; /* of Partition: those that a transaction has made, to be considered too */
} PartitionFilter;

typedef struct PartitionSelection {
    List partitions; /* of Partition */
    /* The condition raised an error, which counts only if a row meets it. So it has yet to be applied to the rows. */
    bool is_undecided;
} PartitionSelection;

MUST_CHECK bool partitions_select(const Table *table, const PartitionFilter *filter, Arena *arena,
                                  PartitionSelection *out, Error *error);

/* ---- members.c ---- */

/* A partition's table, and how it stands to the partitioned one. */
typedef struct Member {
    const Table *table;
    ptrdiff_t *positions; /* for each declared column, the member's of that name; -1 for a key that it lacks */
} Member;

/* Fails if the table is gone or lacks a column. */
MUST_CHECK bool partition_find_member(const Table *table, const Partition *partition, SourceSession *session,
                                      Arena *arena, Member *out, Error *error);

/* Converts between the types of a declared column and a member's, in either direction. */
MUST_CHECK const Expr *member_convert(Builder *builder, const Expr *value, Type type);

/* ---- recover.c ---- */

/* Appends a Partition for each folder under the table's location that is named as one. */
MUST_CHECK bool partitions_discover(const Table *table, const Cancel *cancel, Arena *arena, List *out, Error *error);

/* Guesses from the size of its files. Fails if the folder cannot be read. */
MUST_CHECK bool partition_measure_folder(const Table *table, Partition *partition, Error *error);
