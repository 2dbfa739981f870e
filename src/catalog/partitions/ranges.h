/* catalog/partitions/ranges.h: the stretches of the index in which a condition can hold, for one key. */
#pragma once

#include "catalog/partitions/index.h"

/* Sets a List of KeyRange, in order and apart, that holds every value of the key for which the condition can be true.
 * With `tries_values` it also tests the key's distinct values, where no range follows from an expression's form. */
MUST_CHECK bool key_ranges_find(const Table *table, const PartitionFilter *filter, size_t key, bool tries_values,
                                Builder *builder, List *out);

/* Whether each range holds one value. */
bool key_ranges_are_points(List ranges);

/* Whether they leave out no value. */
bool key_ranges_are_open(List ranges);

/* Whether an error from evaluating a condition is about the values, rather than about the statement. */
bool error_is_of_values(const Error *error);
