/* types/batch.h: rows held column by column.
 *
 * Vectors and batches are views: they own nothing, and copying one shares its rows. A batch lists which positions
 * of its vectors hold rows, so a filter moves no data. Other positions, and the value of a NULL, hold anything. */
#pragma once

#include "types/value.h"

enum { BATCH_CAPACITY = 2048 };

typedef uint16_t RowIndex;

/* 0, 1, 2, ...: the row list of a batch without gaps. */
extern const RowIndex batch_all_rows[BATCH_CAPACITY];

typedef struct Vector {
    union { /* by Storage */
        void *data;
        int64_t *ints;
        double *floats;
        Numeric *numerics;
        Interval *intervals;
        Text *texts;
    };
    bool *nulls; /* never NULL */
    TypeId type;
    uint8_t storage;  /* type_storage(type) */
    bool is_constant; /* a hint that every row, in every batch, holds the same value; each still holds it */
} Vector;

typedef struct Batch {
    Vector *columns;
    size_t column_count;
    const RowIndex *rows; /* ascending */
    size_t row_count;
} Batch;

/* Positions 0 to capacity - 1, none of them NULL. */
MUST_CHECK bool vector_init(Vector *vector, TypeId type, size_t capacity, Arena *arena, Error *error);

static inline Value vector_get(const Vector *vector, size_t row) {
    Value value = {.is_null = vector->nulls[row]};
    if (value.is_null) return value;
    if (vector->storage <= STORAGE_FLOAT) {
        memcpy(&value.integer, (const char *)vector->data + row * 8, 8);
    } else {
        memcpy(&value.text, (const char *)vector->data + row * 16, 16);
    }
    return value;
}

/* Does not copy what the value points to. */
static inline void vector_set(Vector *vector, size_t row, const Value *value) {
    vector->nulls[row] = value->is_null;
    if (vector->storage <= STORAGE_FLOAT) {
        memcpy((char *)vector->data + row * 8, &value->integer, 8);
    } else {
        memcpy((char *)vector->data + row * 16, &value->text, 16);
    }
}

/* One past the last position in use. */
static inline size_t batch_extent(const Batch *batch) {
    return batch->row_count == 0 ? 0 : (size_t)batch->rows[batch->row_count - 1] + 1;
}
