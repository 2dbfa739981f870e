/* source/chunk.h: memory for one batch of a source's rows. */
#pragma once

#include "source/driver.h"

typedef struct Chunk {
    Vector *columns;
    size_t capacity, row_count;
    Arena vectors, values;

} Chunk;

/* `columns` is a List of Column. */
MUST_CHECK Chunk *chunk_make(List columns, size_t capacity, Error *error);
void chunk_free(Chunk *chunk); /* accepts NULL */
