/* exec/projection.h: the vectors that an operator computes from its input, and those that it fills itself. */
#pragma once

#include "exec/operator.h"

/* Expressions over one input's batches. */
typedef struct Projection {
    Operator *op;
    List input_columns;
    List items;
    Vector *vectors; /* one for each item; their types are set from the start */
    bool makes_text; /* so its rows may be far wider than its input's */
} Projection;

static inline Projection projection_over(Operator *op, size_t input) {
    return (Projection){op, operator_input_columns(op, input)};
}

/* Of the columns that the plan takes from one of its branches. */
MUST_CHECK bool projection_of_branch(Operator *op, size_t input, Projection *out, Error *error);

/* These two give the item's index. A column that is asked for twice is there once. */
MUST_CHECK bool projection_add(Projection *projection, const Expr *expr, size_t *index, Error *error);
MUST_CHECK bool projection_add_column(Projection *projection, const Column *column, size_t *index, Error *error);

/* These always make new items, the last ones so far. */
MUST_CHECK bool projection_append(Projection *projection, const Expr *expr, Error *error);
MUST_CHECK bool projection_append_columns(Projection *projection, List columns, Error *error);

/* Appends the expression of each Assignment, and its column to `columns`. */
MUST_CHECK bool projection_assign(Projection *projection, List assignments, List *columns, Error *error);

/* As projection_add, but computed only where the boolean item `filter` is true, unless that is SIZE_MAX. */
MUST_CHECK bool projection_add_filtered(Projection *projection, const Expr *expr, size_t filter, size_t *index,
                                        Error *error);

/* The vectors last until the next run, and only as long as the batch does. */
MUST_CHECK bool projection_run(Projection *projection, const Batch *batch, Error *error);

/* Runs it on the next batch of an input. `out` has the projection's vectors, and no rows at the end. */
MUST_CHECK bool projection_pull(Projection *projection, Operator *input, Batch *out, Error *error);

/* An empty store for its rows. */
MUST_CHECK RowStore *projection_store(const Projection *projection, Error *error);

/* Vectors to write rows into, which grow by need. */
typedef struct BatchBuffer {
    Arena *arena;
    Vector *vectors;
    size_t count, capacity;
} BatchBuffer;

/* With the types of a List of Column, or of other vectors. */
MUST_CHECK bool batch_buffer_init(BatchBuffer *buffer, List columns, Arena *arena, Error *error);
MUST_CHECK bool batch_buffer_init_like(BatchBuffer *buffer, const Vector *like, size_t count, Arena *arena,
                                       Error *error);

/* Growing loses the contents. */
MUST_CHECK bool batch_buffer_reserve(BatchBuffer *buffer, size_t extent, Error *error);

static inline Batch batch_buffer_rows(const BatchBuffer *buffer, size_t row_count) {
    return (Batch){buffer->vectors, buffer->count, batch_all_rows, row_count};
}
