/* functions/json/populate.c: records from JSON objects, their fields matched by name. */
#include "base/stack.h"
#include "functions/json/node.h"
#include "functions/json/tables.h"
#include "types/container/array.h"
#include "types/container/record.h"

static bool read_as(const Call *call, JsonNode node, Type type, const Value *base, Value *out, Error *error);

typedef struct Elements {
    ArrayBounds bounds;
    bool has_depth;
    JsonMembers leaves;
} Elements;

/* The first leaf, or the first empty array, fixes how many dimensions there are. */
static bool find_leaves(JsonNode node, int depth, Arena *arena, Elements *found, Error *error) {
    bool is_array = json_node_kind(node) == JSON_ARRAY;
    if (!is_array) found->has_depth = true;
    if (found->has_depth && depth == found->bounds.dimensions)
        return json_members_add(&found->leaves, (Text){0}, node.bytes, arena, error);
    JsonMembers members = {0};
    if (is_array) TRY(json_node_members(node, arena, &members, error));
    if (!found->has_depth) {
        TRY(array_check_dimensions(depth + 1, error));
        found->bounds.lengths[depth] = (int32_t)members.count;
        found->bounds.lower[depth] = 1;
        found->bounds.dimensions = depth + 1;
        found->has_depth = members.count == 0;
    }
    if (!is_array || members.count != (size_t)found->bounds.lengths[depth]) {
        return error_set(error, SQLSTATE_INVALID_TEXT, is_array ? "malformed JSON array" : "expected JSON array");
    }
    for (size_t i = 0; i < members.count; i++)
        TRY(find_leaves((JsonNode){node.type, members.items[i].value}, depth + 1, arena, found, error));
    return true;
}

static bool read_array(const Call *call, JsonNode node, Type type, Value *out, Error *error) {
    if (json_node_kind(node) != JSON_ARRAY) return error_set(error, SQLSTATE_INVALID_TEXT, "expected JSON array");
    Elements found = {0};
    TRY(find_leaves(node, 0, call->arena, &found, error));
    Value *values = arena_array(call->arena, found.leaves.count, sizeof *values, error);
    TRY(values);
    type.id = type_element(type.id);
    for (size_t i = 0; i < found.leaves.count; i++) {
        TRY(read_as(call, (JsonNode){node.type, found.leaves.items[i].value}, type, NULL, &values[i], error));
    }
    return array_make(type.id, found.leaves.count == 0 ? NULL : &found.bounds, values, found.leaves.count, call->arena,
                      out, error);
}

static bool check_shape(const Call *call, const RecordShape *shape, Error *error) {
    if (shape != NULL) return true;
    error_set(error, SQLSTATE_NOT_SUPPORTED, "could not determine row type for result of %s", call->function->name);
    return error_hint(error, "Call it in FROM, with a column definition list.");
}

/* A field that the object lacks is the base's, if there is one. */
static bool read_record(const Call *call, JsonNode node, const RecordShape *shape, const Value *base, Value *out,
                        Error *error) {
    TRY(stack_check(error) && check_shape(call, shape, error));
    if (json_node_kind(node) != JSON_OBJECT) {
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "cannot call %s on a non-object",
                         call->function->name);
    }
    JsonMembers members = {0};
    Value *fields = arena_array(call->arena, shape->count, sizeof *fields, error);
    TRY(fields && json_node_members(node, call->arena, &members, error));
    for (size_t i = 0; i < shape->count; i++) {
        const RecordField *field = &shape->fields[i];
        bool has_base = base != NULL && !base->is_null && i < record_count(base->text) &&
                        record_type(base->text, i) == field->type.id;
        Value given = has_base ? record_get(base->text, i) : value_null();
        size_t at = members.count;
        while (at > 0 && !text_is(members.items[at - 1].key, field->name)) at--;
        fields[i] = given;
        if (at > 0)
            TRY(read_as(call, (JsonNode){node.type, members.items[at - 1].value}, field->type, &given, &fields[i],
                        error));
    }
    return record_make(shape, fields, call->arena, out, error);
}

static bool read_as(const Call *call, JsonNode node, Type type, const Value *base, Value *out, Error *error) {
    JsonKind kind = json_node_kind(node);
    *out = kind == JSON_NULL ? value_null() : value_text(node.bytes);
    if (kind == JSON_NULL || type.id == node.type) return true;
    if (kind != JSON_STRING && type_is_array(type.id)) return read_array(call, node, type, out, error);
    if (kind != JSON_STRING && type.id == TYPE_RECORD) return read_record(call, node, type.shape, base, out, error);
    if (type.id == TYPE_JSONB) return json_to_jsonb(node.bytes, call->arena, &out->text, error);
    Value text;
    TRY(json_node_text(node, call->arena, &text, error));
    if (type.id != TYPE_JSON || kind != JSON_STRING)
        return value_parse(call->environment, type, text.text, call->arena, out, error);
    Buffer quoted = {0};
    json_write_string(text.text, &quoted);
    return buffer_finish(&quoted, call->arena, &out->text, error);
}

static bool check_record(const Call *call, Error *error) {
    if (call->result_type.id == TYPE_RECORD) return true;
    return error_set(error, SQLSTATE_DATATYPE_MISMATCH, "first argument of %s must be a row type",
                     call->function->name);
}

/* With two arguments, the first is the base. */
static bool to_record(const Call *call, const Value *args, Value *result, Error *error) {
    size_t last = call->arg_count - 1;
    TRY(check_record(call, error));
    *result = args[0];
    return args[last].is_null || read_record(call, json_node_of(call, args, last), call->result_type.shape,
                                             last > 0 ? &args[0] : NULL, result, error);
}

typedef struct RecordsState {
    JsonMembers objects;
    size_t next;
} RecordsState;

static bool next_record(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    RecordsState *records = state;
    size_t last = call->arg_count - 1;
    JsonNode node = json_node_of(call, args, last);
    if (records->next == 0) TRY(check_record(call, error) && check_shape(call, call->result_type.shape, error));
    if (records->next == 0 && !args[last].is_null) {
        if (json_node_kind(node) != JSON_ARRAY) {
            return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "cannot call %s on a non-array",
                             call->function->name);
        }
        TRY(json_node_members(node, call->state_arena, &records->objects, error));
    }
    *done = records->next == records->objects.count;
    if (*done) return true;
    node.bytes = records->objects.items[records->next++].value;
    return read_record(call, node, call->result_type.shape, last > 0 ? &args[0] : NULL, result, error);
}

static const TableOps records = {sizeof(RecordsState), next_record};

enum { WITH_NULLS = FUNCTION_STABLE | FUNCTION_TAKES_NULLS };

#define POPULATORS(prefix, type)                                                                               \
    {prefix "_to_record", {type}, TYPE_RECORD, FUNCTION_STABLE, .row = to_record},                             \
        {prefix "_to_recordset", {type}, TYPE_RECORD, WITH_NULLS, .table = &records},                          \
        {prefix "_populate_record", {TYPE_ANYELEMENT, type}, TYPE_ANYELEMENT, WITH_NULLS, .row = to_record}, { \
        prefix "_populate_recordset", {TYPE_ANYELEMENT, type}, TYPE_ANYELEMENT, WITH_NULLS, .table = &records  \
    }

const Function json_populate_functions[] = {POPULATORS("json", TYPE_JSON), POPULATORS("jsonb", TYPE_JSONB), {0}};
