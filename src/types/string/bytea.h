/* types/string/bytea.h: bytes as hexadecimal digits and as backslash escapes. */
#pragma once

#include "types/value.h"

/* Writes two lower-case digits for each byte. */
void bytea_write_hex(Text bytes, char *out);
void bytea_append_hex(Buffer *out, Text bytes);
void bytea_append_octal(Buffer *out, unsigned char byte);

/* The byte that a backslash and three octal digits at `offset` stand for, or -1. */
int bytea_octal_escape(Text text, size_t offset, char highest_first_digit);

/* The digits come without a leading \x. */
MUST_CHECK bool bytea_decode_hex(Text digits, Arena *arena, Text *out, Error *error);
MUST_CHECK bool bytea_decode_escapes(Text text, Arena *arena, Text *out, Error *error);

/* Appends the value's own bytes: the text or binary form of several types. */
bool bytea_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error);
