/* base/buffer.h: bytes that grow on the heap. A zeroed Buffer is an empty one.
 *
 * Appending cannot fail on the spot: a buffer that could not grow remembers it and drops what follows, so that a
 * writer checks once, with buffer_check or one of the finishing calls. */
#pragma once

#include "base/arena.h"

typedef struct Buffer {
    char *data;
    size_t length, capacity;
    const char *failure; /* the SQLSTATE of the first failure, or NULL */
} Buffer;

bool buffer_grow(Buffer *buffer, size_t extra);

/* Room for `extra` more bytes, or NULL. The caller adds what it wrote to `length`. */
static inline char *buffer_reserve(Buffer *buffer, size_t extra) {
    if (UNLIKELY(extra >= buffer->capacity - buffer->length) && !buffer_grow(buffer, extra)) return NULL;
    return buffer->data + buffer->length;
}

static inline void buffer_append(Buffer *buffer, const void *data, size_t length) {
    char *room = buffer_reserve(buffer, length);
    if (room == NULL) return;
    bytes_copy(room, data, length);
    buffer->length += length;
}

static inline void buffer_append_char(Buffer *buffer, char c) { buffer_append(buffer, &c, 1); }
static inline void buffer_append_text(Buffer *buffer, Text text) { buffer_append(buffer, text.data, text.length); }
static inline void buffer_append_string(Buffer *buffer, const char *string) {
    buffer_append(buffer, string, strlen(string));
}
void buffer_append_repeated(Buffer *buffer, char c, size_t count);
void buffer_append_code_point(Buffer *buffer, uint32_t code_point);
void buffer_append_int(Buffer *buffer, int64_t value);

/* The low `width` bytes of the value, most significant first, as PostgreSQL's binary forms have them. */
void buffer_append_big_endian(Buffer *buffer, uint64_t value, size_t width);

/* The text between two `quote`s, with each `quote` inside it doubled. */
void buffer_append_quoted(Buffer *buffer, Text text, char quote);

/* Not for floats that a user or a source reads: the host program's locale picks the decimal point. */
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

static inline Text buffer_text(const Buffer *buffer) { return (Text){buffer->data, buffer->length}; }

MUST_CHECK bool buffer_check(const Buffer *buffer, Error *error);

/* Checks, and NUL-terminates in place. */
MUST_CHECK const char *buffer_string(Buffer *buffer, Error *error);

/* These two check, copy the contents into the arena and free the buffer, also on failure. */
MUST_CHECK bool buffer_finish(Buffer *buffer, Arena *arena, Text *out, Error *error);
MUST_CHECK char *buffer_finish_string(Buffer *buffer, Arena *arena, Error *error);

/* buffer_finish if `is_written`. Otherwise it only frees the buffer, and passes on its writer's failure. */
MUST_CHECK bool buffer_finish_if(bool is_written, Buffer *buffer, Arena *arena, Text *out, Error *error);

/* Empties it and forgets a failure, but keeps the memory. */
static inline void buffer_clear(Buffer *buffer) {
    buffer->length = 0;
    buffer->failure = NULL;
}

void buffer_free(Buffer *buffer);

static inline uint64_t bytes_read_big_endian(const char *bytes, size_t width) {
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++) value = value << 8 | (unsigned char)bytes[i];
    return value;
}
