/* types/container/array.h: arrays. One is a run of bytes that names its element type and holds its elements. */
#pragma once

#include "types/value.h"

enum { ARRAY_MAX_DIMENSIONS = 6 };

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
} Array;

Array array_open(Text bytes);

/* Counts from 0 over all dimensions, in constant time. The value points into the array. */
Value array_get(const Array *array, size_t index);

/* `bounds` may be NULL, for one dimension that counts from 1. */
MUST_CHECK bool array_make(TypeId element, const ArrayBounds *bounds, const Value *elements, size_t count, Arena *arena,
                           Value *out, Error *error);
