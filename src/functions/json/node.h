/* functions/json/node.h: a json or a jsonb value, so that one function can serve both types. */
#pragma once

#include "functions/function.h"
#include "types/json/json.h"

typedef struct JsonNode {
    TypeId type;
    Text bytes;
} JsonNode;

static inline JsonNode json_node_of(const Call *call, const Value *args, size_t index) {
    return (JsonNode){call->args[index].type, args[index].text};
}

JsonKind json_node_kind(JsonNode node);
MUST_CHECK bool json_node_members(JsonNode node, Arena *arena, JsonMembers *out, Error *error);

/* As ->> gives it: a string without its quotes, and null as NULL. */
MUST_CHECK bool json_node_text(JsonNode node, Arena *arena, Value *out, Error *error);

/* A step of a path, read as an array index. */
bool json_step_index(Text step, int64_t *out);
