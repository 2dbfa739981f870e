/* functions/string/support.h: what the string functions share. Text counts in characters; bytea and bit strings, which
 * are stored alike, count in bytes. */
#pragma once

#include "functions/function.h"

#define STRING_NOT_FOUND SIZE_MAX

static inline bool string_counts_bytes(TypeId type) {
    return type == TYPE_BYTEA || type == TYPE_BIT || type == TYPE_VARBIT;
}

static inline bool string_is_ascii(Text text) {
    uint64_t seen = 0, word;
    size_t i = 0;
    for (; i + sizeof word <= text.length; i += sizeof word) {
        memcpy(&word, text.data + i, sizeof word);
        seen |= word;
    }
    for (; i < text.length; i++) seen |= (unsigned char)text.data[i];
    return (seen & 0x8080808080808080ULL) == 0;
}

/* The byte offset of the first `needle` at or after `from`. */
static inline size_t string_find(Text text, Text needle, size_t from) {
    if (needle.length == 0) return from;
    if (text.length - from < needle.length) return STRING_NOT_FOUND;
    const char *found = memmem(text.data + from, text.length - from, needle.data, needle.length);
    return found == NULL ? STRING_NOT_FOUND : (size_t)(found - text.data);
}

/* Room for a result, which `out` then names. Fails with 54000 beyond the longest value. */
MUST_CHECK char *string_allocate(const Call *call, size_t length, Text *out, Error *error);

MUST_CHECK bool string_join(const Call *call, const Text *parts, size_t count, Text *out, Error *error);

/* The value cast to text, which for a boolean and a char(n) is not its text form. */
MUST_CHECK bool string_cast(const Call *call, TypeId type, const Value *value, Text *out, Error *error);

typedef enum LetterCase { CASE_LOWER, CASE_UPPER, CASE_TITLE } LetterCase;

MUST_CHECK bool string_change_case(const Call *call, Text text, LetterCase wanted, Text *out, Error *error);

/* Fails with 2202E unless 0 <= index < count. */
MUST_CHECK bool string_check_index(int64_t index, size_t count, const char *what, Error *error);
MUST_CHECK bool string_check_bit(int64_t bit, Error *error);

/* The ESCAPE of LIKE and SIMILAR TO has at most one character. */
MUST_CHECK bool string_check_escape(size_t characters, Error *error);

/* Runs a table function of text to its end, and gives its rows as an array. */
MUST_CHECK bool string_gather_rows(const Call *call, const Value *args, const TableOps *table, void *state,
                                   Value *result, Error *error);
