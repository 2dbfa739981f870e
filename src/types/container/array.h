/* types/container/array.h: arrays. One is a run of bytes that names its element type and holds its elements. */
#pragma once

#include "types/value.h"

enum { ARRAY_MAX_DIMENSIONS = 6, ARRAY_MAX_ELEMENTS = 0x7ffffff };

typedef struct ArrayBounds {
    int dimensions; /* 0 for an empty array */
    int32_t lengths[ARRAY_MAX_DIMENSIONS];
    int32_t lower[ARRAY_MAX_DIMENSIONS];
} ArrayBounds;

typedef struct Array {
    TypeId element;
    ArrayBounds bounds;
    size_t count; /* over all dimensions */
    Text bytes;
    bool has_nulls;
    /* For array_get. */
    Storage storage;
    const char *nulls, *ends, *cells;
} Array;

Array array_open(Text bytes);

/* Counts from 0 over all dimensions, in constant time. The value points into the array. */
Value array_get(const Array *array, size_t index);

/* `bounds` may be NULL, for one dimension that counts from 1. */
MUST_CHECK bool array_make(TypeId element, const ArrayBounds *bounds, const Value *elements, size_t count, Arena *arena,
                           Value *out, Error *error);

/* All the elements, as values that point into the array. */
MUST_CHECK Value *array_elements(const Array *array, Arena *arena, Error *error);

/* Checks that an array can have these bounds, and gives its number of elements. */
MUST_CHECK bool array_bounds_count(const ArrayBounds *bounds, size_t *count, Error *error);
bool array_bounds_equal(const ArrayBounds *a, const ArrayBounds *b);
MUST_CHECK bool array_check_dimensions(int64_t dimensions, Error *error);

/* The bounds of an array made of `count` arrays with the `inner` bounds. */
MUST_CHECK bool array_bounds_stack(const ArrayBounds *inner, size_t count, ArrayBounds *out, Error *error);

/* As in "[1:2][0:3]". */
void array_bounds_format(const ArrayBounds *bounds, Buffer *out);

static inline int32_t array_upper_bound(const ArrayBounds *bounds, int dimension) {
    return bounds->lower[dimension] + (bounds->lengths[dimension] - 1);
}

/* Elements for array_make, when their number is not known in advance. A zeroed one is empty. */
typedef struct ArrayBuilder {
    Value *elements;
    size_t count, capacity;
} ArrayBuilder;

/* Does not copy what the value points to. */
MUST_CHECK bool array_builder_add(ArrayBuilder *builder, Value value, Arena *arena, Error *error);
