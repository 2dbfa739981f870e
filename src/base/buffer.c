#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/utf8.h"

bool buffer_grow(Buffer *buffer, size_t extra) {
    if (buffer->failure != NULL) return false;
    if (extra > TEXT_MAX_LENGTH || buffer->length + extra > TEXT_MAX_LENGTH) {
        buffer->failure = SQLSTATE_LIMIT_EXCEEDED;
        return false;
    }
    size_t capacity = MAX(MAX(buffer->length + extra + 1, buffer->capacity * 2), 128);
    char *data = realloc(buffer->data, capacity);
    if (data == NULL) {
        buffer->failure = SQLSTATE_OUT_OF_MEMORY;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void buffer_append_repeated(Buffer *buffer, char c, size_t count) {
    char *room = buffer_reserve(buffer, count);
    if (room == NULL) return;
    memset(room, c, count);
    buffer->length += count;
}

void buffer_append_code_point(Buffer *buffer, uint32_t code_point) {
    char bytes[UTF8_MAX_BYTES];
    buffer_append(buffer, bytes, utf8_encode(code_point, bytes));
}

void buffer_append_int(Buffer *buffer, int64_t value) {
    char digits[20];
    size_t first = sizeof digits;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        digits[--first] = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude > 0);
    if (value < 0) digits[--first] = '-';
    buffer_append(buffer, digits + first, sizeof digits - first);
}

void buffer_append_big_endian(Buffer *buffer, uint64_t value, size_t width) {
    char *room = buffer_reserve(buffer, width);
    if (room == NULL) return;
    for (size_t i = width; i > 0; i--, value >>= 8) room[i - 1] = (char)value;
    buffer->length += width;
}

void buffer_append_quoted(Buffer *buffer, Text text, char quote) {
    buffer_append_char(buffer, quote);
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == quote) buffer_append_char(buffer, quote);
        buffer_append_char(buffer, text.data[i]);
    }
    buffer_append_char(buffer, quote);
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = buffer_reserve(buffer, length < 0 ? SIZE_MAX : (size_t)length);
    if (room == NULL) return;
    va_start(arguments, format);
    vsnprintf(room, (size_t)length + 1, format, arguments); /* a buffer always has a byte to spare */
    va_end(arguments);
    buffer->length += (size_t)length;
}

bool buffer_check(const Buffer *buffer, Error *error) {
    if (buffer->failure == NULL) return true;
    if (string_equal(buffer->failure, SQLSTATE_OUT_OF_MEMORY)) return error_out_of_memory(error);
    return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "value is longer than the limit of 1 GB");
}

const char *buffer_string(Buffer *buffer, Error *error) {
    char *end = buffer_reserve(buffer, 0);
    if (end != NULL) *end = '\0';
    return buffer_check(buffer, error) ? buffer->data : NULL;
}

bool buffer_finish_if(bool is_written, Buffer *buffer, Arena *arena, Text *out, Error *error) {
    bool ok = is_written && buffer_check(buffer, error) && arena_copy_text(arena, buffer_text(buffer), out, error);
    buffer_free(buffer);
    return ok;
}

bool buffer_finish(Buffer *buffer, Arena *arena, Text *out, Error *error) {
    return buffer_finish_if(true, buffer, arena, out, error);
}

char *buffer_finish_string(Buffer *buffer, Arena *arena, Error *error) {
    char *string = buffer_check(buffer, error) ? arena_string(arena, buffer_text(buffer), error) : NULL;
    buffer_free(buffer);
    return string;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}
