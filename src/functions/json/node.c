#include "functions/json/node.h"

JsonKind json_node_kind(JsonNode node) {
    return node.type == TYPE_JSONB ? jsonb_kind(node.bytes) : json_kind(node.bytes);
}

bool json_node_members(JsonNode node, Arena *arena, JsonMembers *out, Error *error) {
    return (node.type == TYPE_JSONB ? jsonb_members : json_members)(node.bytes, arena, out, error);
}

bool json_node_text(JsonNode node, Arena *arena, Value *out, Error *error) {
    JsonKind kind = json_node_kind(node);
    *out = kind == JSON_NULL ? value_null() : value_text(node.bytes);
    if (kind == JSON_NULL) return true;
    if (node.type == TYPE_JSON) return kind != JSON_STRING || json_unescape(node.bytes, arena, &out->text, error);
    if (kind == JSON_STRING) {
        out->text = jsonb_string(node.bytes);
        return true;
    }
    Buffer text = {0};
    return buffer_finish_if(jsonb_format(node.bytes, false, &text, error), &text, arena, &out->text, error);
}

bool json_step_index(Text step, int64_t *out) {
    size_t at = 0;
    while (at < step.length && ascii_is_space(step.data[at])) at++;
    bool is_negative = at < step.length && step.data[at] == '-';
    if (at < step.length && (is_negative || step.data[at] == '+')) at++;
    if (at == step.length) return false;
    for (*out = 0; at < step.length; at++) {
        if (!ascii_is_digit(step.data[at])) return false;
        *out = *out * 10 + (step.data[at] - '0');
        if (*out > (int64_t)INT32_MAX + is_negative) return false;
    }
    if (is_negative) *out = -*out;
    return true;
}
