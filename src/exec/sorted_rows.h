/* exec/sorted_rows.h: takes any number of rows, and gives them back in order. The sort is stable.
 * Whenever memory is full, the rows in it go to a temporary file as one sorted run, and the runs are merged at the end.
 */
#pragma once

#include "base/temp_file.h"
#include "exec/sorter.h"

typedef struct SortedRows {
    Operator *op;
    SortOrder order;
    RowStore *store; /* the rows that are in no run */
    Claim claim;
    uint64_t count; /* of all its rows */

    RowId *ids; /* the store's rows in order */
    size_t done;
    BatchBuffer output;

    struct Runs *runs; /* NULL unless it has spilled */
    struct Merge *merge;
    Arena merge_arena;
} SortedRows;

/* For rows of the types that `like` have. Freed with the arena. */
MUST_CHECK SortedRows *sorted_rows_create(Operator *op, const Vector *like, size_t column_count, SortOrder order,
                                          Arena *arena, Error *error);

MUST_CHECK bool sorted_rows_add(SortedRows *sorted, const Vector *columns, Selection rows, Error *error);

/* Adds the rest of an input, as a projection gives it. */
MUST_CHECK bool sorted_rows_drain(SortedRows *sorted, Projection *projection, Operator *input, Error *error);

/* Between the last add and the first next. */
MUST_CHECK bool sorted_rows_finish(SortedRows *sorted, Error *error);

/* The next rows, without gaps, which last until the next call; none at the end. */
MUST_CHECK bool sorted_rows_next(SortedRows *sorted, Batch *out, Error *error);
