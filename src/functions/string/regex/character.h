/* functions/string/regex/character.h: translates what matches one character: literals, escapes, classes and brackets.
 */
#pragma once

#include "functions/string/regex/syntax.h"

typedef struct RegexReader {
    Text text;
    size_t at;
    RegexOptions options;
    int group_count; /* opened so far */
    Buffer out;
} RegexReader;

/* 0 at the end. */
static inline char regex_peek(const RegexReader *reader) {
    return (char)(reader->at < reader->text.length ? reader->text.data[reader->at] : 0);
}

static inline bool regex_sees(const RegexReader *reader, const char *string) {
    return text_starts_with(text_slice(reader->text, reader->at, reader->text.length), string);
}

static inline bool regex_take(RegexReader *reader, const char *string) {
    if (!regex_sees(reader, string)) return false;
    reader->at += strlen(string);
    return true;
}

#define REGEX_ALPHANUMERIC "0-9A-Za-z\\p{Alphabetic}\\p{Nd}"
#define REGEX_WORD "[_" REGEX_ALPHANUMERIC "]"

void regex_write_literal(RegexReader *reader, uint32_t code_point);

/* After a backslash: takes the number of a back reference, or takes nothing and returns 0. */
int regex_take_back_reference(RegexReader *reader);

/* These two start after the backslash and after the opening bracket. */
MUST_CHECK bool regex_translate_escape(RegexReader *reader, Error *error);
MUST_CHECK bool regex_translate_bracket(RegexReader *reader, Error *error);
