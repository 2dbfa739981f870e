/* eval/selection.h: lists of positions in a batch, and the loops over them that evaluator and operators share. */
#pragma once

#include "types/batch.h"

typedef struct Selection {
    const RowIndex *rows; /* ascending */
    size_t count;
} Selection;

#define SELECTION_EACH(row, selection)                                                                           \
    for (size_t row##_at = 0, row = 0; row##_at < (selection).count && (row = (selection).rows[row##_at], true); \
         row##_at++)

static inline Selection selection_first(size_t count) { return (Selection){batch_all_rows, count}; }
static inline Selection selection_of(const Batch *batch) { return (Selection){batch->rows, batch->row_count}; }

static inline size_t selection_extent(Selection selection) {
    return selection.count == 0 ? 0 : (size_t)selection.rows[selection.count - 1] + 1;
}

static inline void batch_select(Batch *batch, Selection selection) {
    batch->rows = selection.rows;
    batch->row_count = selection.count;
}

/* What to allocate for `extent` positions, so that a small statement stays small and a large one regrows rarely. */
static inline size_t selection_capacity(size_t extent) {
    size_t capacity = 4;
    while (capacity < extent) capacity *= 8;
    return MIN(capacity, BATCH_CAPACITY);
}

/* Also looks at the positions between the selected ones, which is quicker than skipping them. */
static inline bool vector_may_have_nulls(const Vector *vector, Selection selection) {
    if (selection.count == 0) return false;
    size_t first = selection.rows[0];
    if (selection.count == 1 || vector->is_constant) return vector->nulls[first];
    return memchr(vector->nulls + first, true, selection_extent(selection) - first) != NULL;
}

/* These two write to `room`, which may be the selection's own list. The first may return the selection unchanged. */
Selection selection_without_nulls(Selection selection, const Vector *vectors, size_t count, RowIndex *room);
Selection selection_where_true(Selection selection, const Vector *booleans, RowIndex *room);

void vector_fill(Vector *vector, Selection selection, const Value *value);
void vector_copy(Vector *to, const Vector *from, Selection selection);

/* to[row] = from[sources[row]] */
void vector_gather(Vector *to, const Vector *from, const RowIndex *sources, Selection selection);
