/* source/statistics.h: a column's statistics from a sample of its table, for a source that keeps none. */
#pragma once

#include "source/describe.h"

/* Sets the column's summary and, unless that is known, its number of distinct values. `values` are spread evenly over
 * the table, in the order in which it stores them. Those that the summary needs are copied. */
MUST_CHECK bool statistics_from_sample(Description *description, TableColumn *column, const Value *values,
                                       size_t count);
