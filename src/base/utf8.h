/* base/utf8.h: code points in UTF-8. Text is validated where it enters Weir; the rest assumes that it is valid,
 * but never reads past its end. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum { UTF8_MAX_BYTES = 4 };

static inline bool utf8_is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

/* The code point at `*offset`, which must be inside the text and moves past it. */
uint32_t utf8_next(Text text, size_t *offset);

/* Returns how many bytes it wrote. */
size_t utf8_encode(uint32_t code_point, char out[UTF8_MAX_BYTES]);

size_t utf8_count(Text text);

/* Where the character after the first `characters` starts, or the length if there are no more. */
size_t utf8_offset(Text text, size_t characters);

/* The length of the longest prefix of whole characters within `max_bytes`. */
size_t utf8_clip(Text text, size_t max_bytes);

/* The length of the valid prefix. NUL is not valid, as in PostgreSQL. */
size_t utf8_valid_length(Text text);

/* Fails with 22021. */
MUST_CHECK bool utf8_validate(Text text, Error *error);
