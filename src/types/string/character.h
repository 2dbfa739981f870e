/* types/string/character.h: what functions and casts share with the character types. */
#pragma once

#include "base/utf8.h"

enum { NAME_MAX_LENGTH = 63 };

/* Without the trailing blanks, which mean nothing in a char(n). */
static inline Text bpchar_trim(Text text) {
    while (text.length > 0 && text.data[text.length - 1] == ' ') text.length--;
    return text;
}

static inline Text name_clip(Text text) { return (Text){text.data, utf8_clip(text, NAME_MAX_LENGTH)}; }

/* A "char" is held as its byte, 0 to 255. */
int64_t char_from_text(Text text);

/* The bytes of the character that starts at `offset`, which is inside the text. */
static inline Text text_character_at(Text text, size_t offset) {
    size_t end = offset + 1;
    while (end < text.length && utf8_is_continuation(text.data[end])) end++;
    return text_slice(text, offset, end);
}
