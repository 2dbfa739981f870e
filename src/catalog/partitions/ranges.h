/* catalog/partitions/ranges.h: the stretches of the index in which a condition can hold, for one key. */
#pragma once

#include "catalog/partitions/stored.h"

/* Of sort keys: from `low`, up to but without `high`. */
typedef struct KeyRange {
    const char *low, *high;
} KeyRange;

/* One selection's use of the index, within a store transaction. */
typedef struct IndexSearch {
    Store *store;
    const Table *table;
    const PartitionFilter *filter;
    Builder builder; /* for what lasts as long as the search */
    Arena page;      /* for the rows of one look at the index */
} IndexSearch;

/* Sets a List of KeyRange, in order and apart, that holds every value of the key for which the condition can be true.
 * With `tries_values` it also tests the key's distinct values, where no range follows from an expression's form. */
MUST_CHECK bool key_ranges_find(IndexSearch *search, size_t key, bool tries_values, List *out);

/* Whether each range holds one value. */
bool key_ranges_are_points(List ranges);

/* Whether they leave out no value. */
bool key_ranges_are_open(List ranges);

/* The first rows of a rotation in the range, after the partition `after` among those at its very start. Each has
 * PARTITION_FIELDS and then its sort key. They last until the next call, which may be given their strings. */
MUST_CHECK bool index_read(IndexSearch *search, size_t rotation, KeyRange range, const char *after, size_t most,
                           List *rows);

/* Whether an error from evaluating a condition is about the values, rather than about the statement. */
bool error_is_of_values(const Error *error);
