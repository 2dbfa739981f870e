/* base/arena.h: memory that is freed whole, with its owner. A zeroed Arena is an empty one. Not thread-safe. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct Arena {
    char *next, *end; /* the free part of the newest chunk */
    struct ArenaChunk *chunks;
    struct ArenaCleanup *cleanups;
    size_t size;         /* bytes held, for memory accounting */
    struct Pager *pager; /* optional: where its chunks come from */
    /* Optional: asked before it grows to `size` bytes. A refusal fails the allocation. */
    bool (*may_grow)(void *owner, size_t size, Error *error);
    void *owner;
} Arena;

/* Zeroed, and aligned for any type. */
MUST_CHECK void *arena_alloc(Arena *arena, size_t size, Error *error);
MUST_CHECK void *arena_array(Arena *arena, size_t count, size_t size, Error *error);

MUST_CHECK char *arena_bytes_slow(Arena *arena, size_t size, Error *error);

/* Neither zeroed nor aligned: for text. */
MUST_CHECK static inline char *arena_bytes(Arena *arena, size_t size, Error *error) {
    if (UNLIKELY(size >= (uintptr_t)arena->end - (uintptr_t)arena->next)) return arena_bytes_slow(arena, size, error);
    char *bytes = arena->next;
    arena->next += size;
    return bytes;
}

/* An aligned copy. */
MUST_CHECK void *arena_copy(Arena *arena, const void *data, size_t size, Error *error);
MUST_CHECK bool arena_copy_text(Arena *arena, Text text, Text *out, Error *error);

/* These three give NUL-terminated strings. */
MUST_CHECK char *arena_strdup(Arena *arena, const char *string, Error *error);
MUST_CHECK char *arena_string(Arena *arena, Text text, Error *error);
MUST_CHECK char *arena_printf(Arena *arena, Error *error, const char *format, ...) PRINTF_LIKE(3, 4);

/* Calls release(object) at the next reset or free, newest first. If it cannot be recorded, calls it at once. */
MUST_CHECK bool arena_defer(Arena *arena, void (*release)(void *), void *object, Error *error);

/* Forgets everything, but keeps a chunk for reuse. */
void arena_reset(Arena *arena);

/* Leaves the arena empty and usable. */
void arena_free(Arena *arena);

/* arena_free, for arena_defer. */
void arena_release(void *arena);
