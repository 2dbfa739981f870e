#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/pager.h"

enum { ALIGNMENT = alignof(max_align_t), FIRST_CHUNK = 4096, LARGEST_CHUNK = 1 << 20 };

typedef struct ArenaChunk {
    struct ArenaChunk *next;
    size_t size;
    alignas(max_align_t) char data[];
} ArenaChunk;

typedef struct ArenaCleanup {
    struct ArenaCleanup *next;
    void (*release)(void *);
    void *object;
} ArenaCleanup;

/* The result is aligned. Chunks double, so that a small statement stays small and a large one allocates rarely. */
char *arena_bytes_slow(Arena *arena, size_t size, Error *error) {
    size_t usual = MIN(MAX(arena->size, FIRST_CHUNK), LARGEST_CHUNK);
    if (arena->pager != NULL) usual = MAX(usual, arena->size / 32); /* a process may have only so many mappings */
    size_t capacity = MAX(size, usual);
    if (size > SIZE_MAX / 4) TRY(error_out_of_memory(error));
    if (arena->may_grow != NULL) TRY(arena->may_grow(arena->owner, arena->size + capacity, error));
    ArenaChunk *chunk = pager_resize(arena->pager, NULL, 1, sizeof *chunk + capacity, error);
    TRY(chunk);
    chunk->size = capacity;
    arena->size += capacity;
    if (size >= usual && arena->chunks != NULL) { /* a chunk of its own; the newest keeps its free part */
        chunk->next = arena->chunks->next;
        arena->chunks->next = chunk;
        return chunk->data;
    }
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->next = chunk->data + size;
    arena->end = chunk->data + capacity;
    return chunk->data;
}

static void *aligned_bytes(Arena *arena, size_t size, Error *error) {
    size_t padding = -(uintptr_t)arena->next & (ALIGNMENT - 1);
    size_t left = (uintptr_t)arena->end - (uintptr_t)arena->next;
    if (size >= left || padding >= left - size) return arena_bytes_slow(arena, size, error);
    char *bytes = arena->next + padding;
    arena->next = bytes + size;
    return bytes;
}

void *arena_alloc(Arena *arena, size_t size, Error *error) {
    void *memory = aligned_bytes(arena, size, error);
    TRY(memory);
    if (arena->pager == NULL) return memset(memory, 0, size);
    return pager_fill(arena->pager, memory, 0, size, error) ? memory : NULL;
}

void *arena_array(Arena *arena, size_t count, size_t size, Error *error) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) TRY(error_out_of_memory(error));
    return arena_alloc(arena, bytes, error);
}

void *arena_copy(Arena *arena, const void *data, size_t size, Error *error) {
    void *copy = aligned_bytes(arena, size, error);
    if (copy != NULL) bytes_copy(copy, data, size);
    return copy;
}

bool arena_copy_text(Arena *arena, Text text, Text *out, Error *error) {
    char *copy = arena_bytes(arena, text.length, error);
    TRY(copy);
    bytes_copy(copy, text.data, text.length);
    *out = (Text){copy, text.length};
    return true;
}

char *arena_string(Arena *arena, Text text, Error *error) {
    char *copy = arena_bytes(arena, text.length + 1, error);
    TRY(copy);
    bytes_copy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return copy;
}

char *arena_strdup(Arena *arena, const char *string, Error *error) {
    return arena_string(arena, text_of(string), error);
}

char *arena_printf(Arena *arena, Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0) TRY(error_out_of_memory(error));
    char *string = arena_bytes(arena, (size_t)length + 1, error);
    TRY(string);
    va_start(arguments, format);
    vsnprintf(string, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return string;
}

bool arena_defer(Arena *arena, void (*release)(void *), void *object, Error *error) {
    ArenaCleanup *cleanup = arena_alloc(arena, sizeof *cleanup, error);
    if (cleanup == NULL) {
        release(object);
        return false;
    }
    *cleanup = (ArenaCleanup){arena->cleanups, release, object};
    arena->cleanups = cleanup;
    return true;
}

static void forget_chunks(Arena *arena) {
    *arena = (Arena){.pager = arena->pager, .may_grow = arena->may_grow, .owner = arena->owner};
}

void arena_reset(Arena *arena) {
    for (ArenaCleanup *cleanup = arena->cleanups; cleanup != NULL; cleanup = cleanup->next) {
        cleanup->release(cleanup->object);
    }
    ArenaChunk *kept = NULL;
    for (ArenaChunk *chunk = arena->chunks, *next; chunk != NULL; chunk = next) {
        next = chunk->next;
        if (kept == NULL && chunk->size <= LARGEST_CHUNK) {
            kept = chunk;
        } else {
            pager_free(arena->pager, chunk);
        }
    }
    forget_chunks(arena);
    if (kept == NULL) return;
    kept->next = NULL;
    arena->chunks = kept;
    arena->size = kept->size;
    arena->next = kept->data;
    arena->end = kept->data + kept->size;
}

void arena_free(Arena *arena) {
    arena_reset(arena);
    pager_free(arena->pager, arena->chunks);
    forget_chunks(arena);
}

void arena_release(void *arena) { arena_free(arena); }
