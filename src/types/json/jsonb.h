/* types/json/jsonb.h: jsonb values. Each is a run of bytes, and each part of one is a jsonb value itself.
 *
 *     null, false, true   kind
 *     string              kind, length, bytes
 *     number              kind, Numeric, limbs
 *     array, object       kind, count, where each part ends, the parts; an object's are key, value, key, value ...
 *
 * An object's keys are distinct, the shorter first and then by bytes, which is the order that PostgreSQL prints. */
#pragma once

#include "types/numeric.h"

/* In the order in which values of different kinds sort. */
typedef enum JsonKind { JSON_NULL, JSON_STRING, JSON_NUMBER, JSON_FALSE, JSON_TRUE, JSON_ARRAY, JSON_OBJECT } JsonKind;

typedef struct JsonMember {
    Text key; /* unescaped; unused in an array */
    Text value;
} JsonMember;

/* The members of an array or an object. A zeroed one is empty. */
typedef struct JsonMembers {
    JsonMember *items;
    size_t count, capacity;
} JsonMembers;

MUST_CHECK bool json_members_add(JsonMembers *members, Text key, Text value, Arena *arena, Error *error);

static inline JsonKind jsonb_kind(Text jsonb) { return (JsonKind)jsonb.data[0]; }
static inline bool json_kind_is_scalar(JsonKind kind) { return kind < JSON_ARRAY; }

/* "object", "boolean", ... */
const char *json_kind_name(JsonKind kind);

Text jsonb_string(Text jsonb);
Numeric jsonb_number(Text jsonb);

/* Of an array or an object. */
size_t jsonb_count(Text jsonb);
JsonMember jsonb_member(Text jsonb, size_t index);

/* False if it is no object or lacks the key. */
bool jsonb_find(Text jsonb, Text key, Text *out);

/* Appends an array's or an object's members. */
MUST_CHECK bool jsonb_members(Text jsonb, Arena *arena, JsonMembers *out, Error *error);

/* JSON_NULL, JSON_FALSE or JSON_TRUE. */
Text jsonb_constant(JsonKind kind);
MUST_CHECK bool jsonb_make_string(Text string, Arena *arena, Text *out, Error *error);
MUST_CHECK bool jsonb_make_number(const Numeric *number, Arena *arena, Text *out, Error *error);

/* An array, or an object in which the last of equal keys wins. */
MUST_CHECK bool jsonb_make(JsonKind kind, JsonMembers members, Arena *arena, Text *out, Error *error);

int jsonb_compare(Text a, Text b);
uint64_t jsonb_hash(Text jsonb);

MUST_CHECK bool jsonb_format(Text jsonb, bool is_pretty, Buffer *out, Error *error);
