/* exec/uniques.h: finds the first row of each key, among any number of rows. Most are found as they come. Those whose
 * key no longer fits in memory are found after the last, in no particular order. */
#pragma once

#include "exec/overflow.h"

typedef struct Uniques {
    Overflow *overflow;
    const Vector *like;
    size_t key_count;
    KeyTable *seen;
    RowIndex *room;
} Uniques;

/* The keys are the first columns of the rows. `like` has their types, and lasts as long as the arena. */
MUST_CHECK Uniques *uniques_create(Operator *op, const Vector *like, size_t key_count, Arena *arena, Error *error);

/* Narrows the rows to those that are now known to be the first of their key. */
MUST_CHECK bool uniques_filter(Uniques *uniques, Batch *rows, Error *error);

/* After the last rows: the next of the others; none at the end. */
MUST_CHECK bool uniques_next(Uniques *uniques, Batch *out, Error *error);
