/* types/json/json.h: JSON as text, which is how the json type is stored. */
#pragma once

#include "types/json/jsonb.h"

/* These two fail with 22P02. */
MUST_CHECK bool json_validate(Text text, Error *error);
MUST_CHECK bool json_to_jsonb(Text text, Arena *arena, Text *out, Error *error);

/* The rest take valid JSON. */
JsonKind json_kind(Text json);

/* Appends an array's or an object's members, in order and with any repeated keys. Values are slices of the text. */
MUST_CHECK bool json_members(Text json, Arena *arena, JsonMembers *out, Error *error);

/* What a string stands for. Text cannot hold \u0000 or half a surrogate pair, so those fail. */
MUST_CHECK bool json_unescape(Text string, Arena *arena, Text *out, Error *error);

/* Checks the value of a \u escape in a `type`, and joins a high surrogate with `low`, the escape after it or 0. */
MUST_CHECK bool json_join_escapes(uint32_t *code_point, uint32_t low, const char *type, Error *error);

/* Fails if any string in the document would. PostgreSQL's functions do, whichever part they are asked for. */
MUST_CHECK bool json_check_escapes(Text json, Arena *arena, Error *error);

void json_write_string(Text string, Buffer *out);
