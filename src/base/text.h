/* base/text.h: a borrowed run of bytes, and ASCII helpers that ignore the process's locale. */
#pragma once

#include <string.h>

#include "base/compiler.h"

/* Not NUL-terminated. `data` may be NULL when `length` is 0. */
typedef struct Text {
    const char *data;
    size_t length;
} Text;

/* The longest value, as in PostgreSQL. */
#define TEXT_MAX_LENGTH ((size_t)0x3fffffff)

/* The arguments for a "%.*s" format. */
#define TEXT_ARGS(text) (int)(text).length, ((text).data ? (text).data : "")

static inline Text text_of(const char *string) { return (Text){string, strlen(string)}; }
static inline Text text_slice(Text text, size_t from, size_t to) {
    return (Text){from ? text.data + from : text.data, to - from};
}
static inline bool text_equal(Text a, Text b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}
static inline bool text_is(Text text, const char *string) { return text_equal(text, text_of(string)); }
static inline bool string_equal(const char *a, const char *b) { return strcmp(a, b) == 0; }

/* Byte order, which for UTF-8 is code point order. */
static inline int text_compare(Text a, Text b) {
    size_t shared = MIN(a.length, b.length);
    int order = shared == 0 ? 0 : memcmp(a.data, b.data, shared);
    return order != 0 ? order : (a.length > b.length) - (a.length < b.length);
}

/* memcpy that accepts NULL with a length of 0. */
static inline void bytes_copy(void *to, const void *from, size_t length) {
    if (length > 0) memcpy(to, from, length);
}

static inline bool ascii_is_digit(int c) { return c >= '0' && c <= '9'; }
static inline bool ascii_is_alpha(int c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
static inline bool ascii_is_space(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
static inline char ascii_lower(char c) { return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c); }
static inline char ascii_upper(char c) { return (char)(c >= 'a' && c <= 'z' ? c - ('a' - 'A') : c); }

/* The value of a hexadecimal digit, or -1. */
int ascii_hex_value(int c);

/* Without leading and trailing ASCII white space. */
Text text_trim(Text text);
bool text_starts_with(Text text, const char *prefix);
bool text_ends_with(Text text, const char *suffix);

/* These two ignore ASCII case. */
bool text_is_folded(Text text, const char *string);
bool string_equal_folded(const char *a, const char *b);
