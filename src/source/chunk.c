#include "source/chunk.h"

#include "base/memory.h"

void chunk_free(Chunk *chunk) {
    if (chunk == NULL) return;
    arena_free(&chunk->vectors);
    arena_free(&chunk->values);
    free(chunk);
}

Chunk *chunk_make(List columns, size_t capacity, Error *error) {
    Chunk *chunk = memory_alloc(1, sizeof *chunk, error);
    TRY(chunk);
    chunk->capacity = capacity;
    chunk->columns = arena_array(&chunk->vectors, columns.count + 1, sizeof *chunk->columns, error);
    bool made = chunk->columns != NULL;
    LIST_EACH (const Column, column, columns) {
        made = made && vector_init(&chunk->columns[column_at], column->type.id, capacity, &chunk->vectors, error);
    }
    if (made) return chunk;
    chunk_free(chunk);
    return NULL;
}
