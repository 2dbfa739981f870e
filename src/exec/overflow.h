/* exec/overflow.h: the rows that do not fit an operator's hash table.
 *
 * They go to a temporary file, in partitions by the hash of their keys, so that equal keys stay together and in order.
 * Once its input has ended, the operator makes a further pass over each partition, with an empty table. What does not
 * fit then is partitioned again. An operator with two inputs keeps them apart, as sides 0 and 1. */
#pragma once

#include "base/budget.h"
#include "exec/key_table.h"
#include "exec/projection.h"

enum { OVERFLOW_SIDES = 2 };

typedef struct Overflow {
    Operator *op;
    Arena pass; /* for the operator's tables; emptied between passes */
    Claim claim;
    bool is_full;    /* in this pass */
    bool is_reading; /* from a partition: this is not the first pass */

    /* Of the partition in hand. */
    uint64_t row_counts[OVERFLOW_SIDES];
    bool is_skewed; /* it got nearly all of side 0's rows, so partitioning it again would not help */
    struct SpoolReader *readers[OVERFLOW_SIDES];

    struct Level *writing, *written;
} Overflow;

/* Freed with the arena. */
MUST_CHECK Overflow *overflow_create(Operator *op, Arena *arena, Error *error);

/* States the size of the operator's tables, and sets `is_full` if they may grow no more. */
void overflow_note_size(Overflow *overflow, size_t bytes);

/* Puts rows aside, by their values for the table's keys. All of one side's have the same columns. */
MUST_CHECK bool overflow_put(Overflow *overflow, size_t side, const KeyTable *table, const Vector *keys,
                             const Batch *rows, Error *error);

/* For a full table: narrows the rows, in `room`, to those whose key it has, gives their ids, and puts the rest aside.
 */
MUST_CHECK bool overflow_sift(Overflow *overflow, size_t side, const KeyTable *table, const Vector *keys, Batch *rows,
                              RowId *ids, RowIndex *room, Error *error);

/* Ends this pass, and starts one over the next partition if there is one. */
MUST_CHECK bool overflow_advance(Overflow *overflow, bool *found, Error *error);

/* The partition's next rows, without gaps; none at the end. */
MUST_CHECK bool overflow_read(Overflow *overflow, size_t side, Batch *out, Error *error);
void overflow_rewind(Overflow *overflow, size_t side);

/* This pass's next rows: in the first, those of a projection over an input. */
MUST_CHECK static inline bool overflow_pull(Overflow *overflow, size_t side, Projection *projection, Operator *input,
                                            Batch *out, Error *error) {
    return overflow->is_reading ? overflow_read(overflow, side, out, error)
                                : projection_pull(projection, input, out, error);
}
