/* functions/json/read.c: taking json and jsonb apart, and the casts from them. */
#include "functions/json/node.h"
#include "functions/json/tables.h"
#include "functions/variadic.h"
#include "types/container/record.h"

/* These two leave `*found` false for a node of another kind. */
static bool step_to_key(JsonNode *node, Text key, Arena *arena, bool *found, Error *error) {
    *found = node->type == TYPE_JSONB && jsonb_find(node->bytes, key, &node->bytes);
    if (node->type == TYPE_JSONB || json_kind(node->bytes) != JSON_OBJECT) return true;
    JsonMembers members = {0};
    TRY(json_members(node->bytes, arena, &members, error));
    for (size_t i = members.count; i-- > 0 && !*found;) {
        *found = text_equal(members.items[i].key, key);
        if (*found) node->bytes = members.items[i].value;
    }
    return true;
}

static bool step_to_index(JsonNode *node, int64_t index, Arena *arena, bool *found, Error *error) {
    *found = false;
    if (json_node_kind(*node) != JSON_ARRAY) return true;
    JsonMembers members = {0};
    if (node->type == TYPE_JSON) TRY(json_members(node->bytes, arena, &members, error));
    int64_t count = (int64_t)(node->type == TYPE_JSON ? members.count : jsonb_count(node->bytes));
    if (index < 0) index += count;
    *found = index >= 0 && index < count;
    if (*found)
        node->bytes =
            node->type == TYPE_JSON ? members.items[index].value : jsonb_member(node->bytes, (size_t)index).value;
    return true;
}

static bool give(JsonNode node, bool found, TypeId type, Arena *arena, Value *result, Error *error) {
    *result = found ? value_text(node.bytes) : value_null();
    return !found || type != TYPE_TEXT || json_node_text(node, arena, result, error);
}

static bool read_document(const Call *call, const Value *args, JsonNode *out, Error *error) {
    *out = json_node_of(call, args, 0);
    return out->type == TYPE_JSONB || json_check_escapes(out->bytes, call->arena, error);
}

static bool get_field(const Call *call, const Value *args, Value *result, Error *error) {
    JsonNode node;
    TRY(read_document(call, args, &node, error));
    bool found;
    return step_to_key(&node, args[1].text, call->arena, &found, error) &&
           give(node, found, call->function->result, call->arena, result, error);
}

static bool get_element(const Call *call, const Value *args, Value *result, Error *error) {
    JsonNode node;
    TRY(read_document(call, args, &node, error));
    /* PostgreSQL holds a lone jsonb scalar as an array of one, and it shows here. */
    bool found = node.type == TYPE_JSONB && json_kind_is_scalar(jsonb_kind(node.bytes)) && args[1].integer >= -1 &&
                 args[1].integer <= 0;
    if (!found) TRY(step_to_index(&node, args[1].integer, call->arena, &found, error));
    return give(node, found, call->function->result, call->arena, result, error);
}

static bool get_path(const Call *call, const Value *args, Value *result, Error *error) {
    JsonNode node;
    TRY(read_document(call, args, &node, error));
    if (node.type == TYPE_JSON) node.bytes = text_trim(node.bytes);
    Variadic path = variadic_open(call, args, 1, type_is_array(call->args[1].type));
    bool found = true;
    for (size_t i = 0; found && i < path.count; i++) {
        Value step = variadic_get(&path, i);
        int64_t index;
        if (step.is_null) {
            found = false;
        } else if (json_node_kind(node) == JSON_ARRAY && json_step_index(step.text, &index)) {
            TRY(step_to_index(&node, index, call->arena, &found, error));
        } else {
            TRY(step_to_key(&node, step.text, call->arena, &found, error));
        }
    }
    return give(node, found, call->function->result, call->arena, result, error);
}

static bool kind_of(const Call *call, const Value *args, Value *result, Error *error) {
    result->text = text_of(json_kind_name(json_node_kind(json_node_of(call, args, 0))));
    return true;
}

typedef enum Listing { LIST_ELEMENTS, LIST_KEYS, LIST_PAIRS } Listing;

static bool members_of(const Call *call, const Value *args, JsonKind wanted, Arena *arena, JsonMembers *out,
                       Error *error) {
    JsonNode node = json_node_of(call, args, 0);
    JsonKind kind = json_node_kind(node);
    bool reads_strings = call->function->variant != LIST_ELEMENTS || call->function->result == TYPE_TEXT;
    if (reads_strings && (kind == wanted || kind == JSON_STRING)) TRY(read_document(call, args, &node, error));
    if (kind == wanted) return json_node_members(node, arena, out, error);
    return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "cannot call %s on %s", call->function->name,
                     json_kind_is_scalar(kind) ? "a scalar"
                     : kind == JSON_ARRAY      ? "an array"
                                               : "an object");
}

static bool array_length(const Call *call, const Value *args, Value *result, Error *error) {
    JsonMembers members = {0};
    TRY(members_of(call, args, JSON_ARRAY, call->arena, &members, error));
    result->integer = (int64_t)members.count;
    return true;
}

typedef struct ListingState {
    JsonMembers members;
    size_t next;
} ListingState;

static bool next_member(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    ListingState *listing = state;
    const Function *function = call->function;
    JsonKind wanted = function->variant == LIST_ELEMENTS ? JSON_ARRAY : JSON_OBJECT;
    if (listing->next == 0) TRY(members_of(call, args, wanted, call->state_arena, &listing->members, error));
    *done = listing->next == listing->members.count;
    if (*done) return true;
    JsonMember member = listing->members.items[listing->next++];
    JsonNode node = {call->args[0].type, member.value};
    if (function->variant == LIST_ELEMENTS) return give(node, true, function->result, call->arena, result, error);
    Value pair[2] = {value_text(member.key)};
    *result = pair[0];
    if (function->variant == LIST_KEYS) return true;
    return give(node, true, function->shape->fields[1].type.id, call->arena, &pair[1], error) &&
           record_make(function->shape, pair, call->arena, result, error);
}

static bool convert(const Call *call, const Value *args, Value *result, Error *error) {
    if (call->function->result == TYPE_JSONB) return json_to_jsonb(args[0].text, call->arena, &result->text, error);
    Buffer text = {0};
    return buffer_finish_if(jsonb_format(args[0].text, call->function->result == TYPE_TEXT, &text, error), &text,
                            call->arena, &result->text, error);
}

static bool cast_scalar(const Call *call, const Value *args, Value *result, Error *error) {
    TypeId type = call->function->result;
    JsonKind kind = jsonb_kind(args[0].text);
    if (type == TYPE_BOOL ? kind != JSON_TRUE && kind != JSON_FALSE : kind != JSON_NUMBER) {
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "cannot cast jsonb %s to type %s",
                         kind == JSON_NUMBER ? "numeric" : json_kind_name(kind), type_name(type));
    }
    if (type == TYPE_BOOL) {
        result->integer = kind == JSON_TRUE;
        return true;
    }
    Numeric number = jsonb_number(args[0].text);
    if (type_is_integer(type)) return numeric_to_integer(&number, type, &result->integer, error);
    if (type != TYPE_NUMERIC) return numeric_to_float(&number, type, &result->real, error);
    result->numeric = number;
    return true;
}

static const TableOps listing = {sizeof(ListingState), next_member};

#define VALUE_SHAPE(type)             \
    &(const RecordShape) {            \
        1, (const RecordField[]) {    \
            {                         \
                "value", { type, -1 } \
            }                         \
        }                             \
    }
#define PAIR_SHAPE(type)                \
    &(const RecordShape) {              \
        2, (const RecordField[]) {      \
            {"key", {TYPE_TEXT, -1}}, { \
                "value", { type, -1 }   \
            }                           \
        }                               \
    }

/* Those that give `result`, which is the document's type or, with the suffix _text, text. */
#define GETTERS(prefix, type, arrow, path_arrow, suffix, result)                                                  \
    {arrow, {type, TYPE_TEXT}, result, .row = get_field}, {arrow, {type, TYPE_INT4}, result, .row = get_element}, \
        {path_arrow, {type, ARRAY_OF(TYPE_TEXT)}, result, .row = get_path},                                       \
        {prefix "_object_field" suffix, {type, TYPE_TEXT}, result, .row = get_field},                             \
        {prefix "_array_element" suffix, {type, TYPE_INT4}, result, .row = get_element},                          \
        {prefix "_extract_path" suffix, {type, TYPE_TEXT}, result, FUNCTION_VARIADIC, .row = get_path},           \
        {prefix "_array_elements" suffix, {type}, result, .table = &listing, .shape = VALUE_SHAPE(result)}, {     \
        prefix "_each" suffix, {type}, TYPE_RECORD, .table = &listing, .shape = PAIR_SHAPE(result),               \
                                                    .variant = LIST_PAIRS                                         \
    }

#define READERS(prefix, type)                                                                             \
    GETTERS(prefix, type, "->", "#>", "", type), GETTERS(prefix, type, "->>", "#>>", "_text", TYPE_TEXT), \
        {prefix "_typeof", {type}, TYPE_TEXT, FUNCTION_NEVER_FAILS, .row = kind_of},                      \
        {prefix "_array_length", {type}, TYPE_INT4, .row = array_length}, {                               \
        prefix "_object_keys", {type}, TYPE_TEXT, .table = &listing, .variant = LIST_KEYS                 \
    }

const Function json_read_functions[] = {
    READERS("json", TYPE_JSON),
    READERS("jsonb", TYPE_JSONB),
    {"$jsonb_subscript", {TYPE_JSONB, TYPE_TEXT}, TYPE_JSONB, .row = get_path},
    {"jsonb_pretty", {TYPE_JSONB}, TYPE_TEXT, .row = convert},
    {"::", {TYPE_JSON}, TYPE_JSONB, FUNCTION_ASSIGNMENT_CAST, .row = convert},
    {"::", {TYPE_JSONB}, TYPE_JSON, FUNCTION_ASSIGNMENT_CAST, .row = convert},
    {"::", {TYPE_JSONB}, TYPE_BOOL, FUNCTION_EXPLICIT_CAST, .row = cast_scalar},
    {"::", {TYPE_JSONB}, TYPE_INT2, FUNCTION_EXPLICIT_CAST, .row = cast_scalar},
    {"::", {TYPE_JSONB}, TYPE_INT4, FUNCTION_EXPLICIT_CAST, .row = cast_scalar},
    {"::", {TYPE_JSONB}, TYPE_INT8, FUNCTION_EXPLICIT_CAST, .row = cast_scalar},
    {"::", {TYPE_JSONB}, TYPE_FLOAT4, FUNCTION_EXPLICIT_CAST, .row = cast_scalar},
    {"::", {TYPE_JSONB}, TYPE_FLOAT8, FUNCTION_EXPLICIT_CAST, .row = cast_scalar},
    {"::", {TYPE_JSONB}, TYPE_NUMERIC, FUNCTION_EXPLICIT_CAST, .row = cast_scalar},
    {0},
};
