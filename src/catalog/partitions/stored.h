/* catalog/partitions/stored.h: how partitions lie in the store, for this folder and its parent.
 *
 * The index has a row for each partition and each rotation of the keys: with keys a, b and c, for the sort keys of abc,
 * bca and cab. So any key can be searched by, and any that follow it narrow the search. */
#pragma once

#include "catalog/partitions/partitions.h"
#include "catalog/store.h"

/* What partition_from_row reads, of the table `partitions p`. */
#define PARTITION_FIELDS "p.name, p.folder, p.member_schema, p.member_name, p.rows"
enum { PARTITION_FIELD_COUNT = 5 };

/* Copies it into the arena. */
MUST_CHECK Partition *partition_from_row(const Table *table, const char *const *row, Arena *arena, Error *error);

/* Sets NULL if there is none. */
MUST_CHECK bool partitioned_find(const CatalogLookup *lookup, const char *name, const Table **out, Error *error);
