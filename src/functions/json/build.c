/* functions/json/build.c: functions and aggregates that make JSON. Each writes text, which jsonb's then parse. */
#include "functions/json/node.h"
#include "functions/json/tables.h"
#include "functions/json/write.h"
#include "functions/kept.h"
#include "functions/variadic.h"

/* Frees the buffer. */
static bool give(const Call *call, bool is_written, Buffer *text, Value *result, Error *error) {
    bool ok =
        is_written && buffer_check(text, error) &&
        (call->function->result == TYPE_JSONB ? json_to_jsonb(buffer_text(text), call->arena, &result->text, error)
                                              : arena_copy_text(call->arena, buffer_text(text), &result->text, error));
    buffer_free(text);
    return ok;
}

static bool to_json(const Call *call, const Value *args, Value *result, Error *error) {
    Buffer text = {0};
    bool is_pretty = call->arg_count > 1 && args[1].integer;
    return give(call, json_write_value(call->environment, call->args[0].type, &args[0], is_pretty, &text, error), &text,
                result, error);
}

static bool write_key(const Call *call, TypeId type, Value key, Buffer *out, Error *error) {
    TRY(json_write_key(call->environment, type, &key, out, error));
    buffer_append_string(out, " : ");
    return true;
}

static bool write_members(const Call *call, JsonKind kind, const Variadic *items, Buffer *out, Error *error) {
    buffer_append_char(out, kind == JSON_ARRAY ? '[' : '{');
    for (size_t i = 0; i < items->count; i++) {
        if (i > 0) buffer_append_string(out, ", ");
        if (kind == JSON_OBJECT) {
            TRY(write_key(call, variadic_type(items, i), variadic_get(items, i), out, error));
            i++;
        }
        Value value = variadic_get(items, i);
        TRY(json_write_value(call->environment, variadic_type(items, i), &value, false, out, error));
    }
    buffer_append_char(out, kind == JSON_ARRAY ? ']' : '}');
    return true;
}

/* The variant is the JsonKind. */
static bool build(const Call *call, const Value *args, Value *result, Error *error) {
    result->is_null = call->spreads_array && args[0].is_null;
    if (result->is_null) return true;
    JsonKind kind = (JsonKind)call->function->variant;
    Variadic items = variadic_open(call, args, 0, call->spreads_array);
    if (kind == JSON_OBJECT && items.count % 2 != 0) {
        error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "argument list must have even number of elements");
        return error_hint(error, "The arguments of %s() alternate between keys and values.", call->function->name);
    }
    Buffer text = {0};
    return give(call, write_members(call, kind, &items, &text, error), &text, result, error);
}

static bool check_pairs(const Array *arrays, size_t count, Error *error) {
    const char *fault = NULL;
    int dimensions = arrays[0].bounds.dimensions;
    if (count == 2 ? dimensions > 1 || dimensions != arrays[1].bounds.dimensions : dimensions > 2) {
        fault = "wrong number of array subscripts";
    } else if (count == 2) {
        if (arrays[0].count != arrays[1].count) fault = "mismatched array dimensions";
    } else if (dimensions == 2 ? arrays[0].bounds.lengths[1] != 2 : arrays[0].count % 2 != 0) {
        fault = dimensions == 2 ? "array must have two columns" : "array must have even number of elements";
    }
    return fault == NULL || error_set(error, SQLSTATE_ARRAY_SUBSCRIPT_ERROR, "%s", fault);
}

/* The keys and the values are in two arrays, or take turns in one. */
static bool write_pairs(const Call *call, const Array *arrays, size_t count, Buffer *out, Error *error) {
    buffer_append_char(out, '{');
    for (size_t i = 0; i < arrays[0].count * count; i += 2) {
        Value key = array_get(&arrays[0], i / count), value = array_get(&arrays[1], (i + 1) / count);
        if (key.is_null) return error_set(error, SQLSTATE_NULL_NOT_ALLOWED, "null value not allowed for object key");
        if (i > 0) buffer_append_string(out, ", ");
        TRY(write_key(call, TYPE_TEXT, key, out, error) &&
            json_write_value(call->environment, TYPE_TEXT, &value, false, out, error));
    }
    buffer_append_char(out, '}');
    return true;
}

static bool object_from_arrays(const Call *call, const Value *args, Value *result, Error *error) {
    Array arrays[2] = {array_open(args[0].text), array_open(args[call->arg_count - 1].text)};
    TRY(check_pairs(arrays, call->arg_count, error));
    Buffer text = {0};
    return give(call, write_pairs(call, arrays, call->arg_count, &text, error), &text, result, error);
}

static bool write_row(const Call *call, size_t row, bool is_first, Buffer *out, Error *error) {
    const Vector *last = &call->args[call->arg_count - 1];
    Value value = vector_get(last, row);
    if (!is_first) buffer_append_string(out, ", ");
    if (call->arg_count == 2) {
        TRY(write_key(call, call->args[0].type, vector_get(&call->args[0], row), out, error));
    } else if (!is_first && !value.is_null && json_type_is_container(last->type)) {
        buffer_append_string(out, "\n ");
    }
    return json_write_value(call->environment, last->type, &value, false, out, error);
}

/* The state is the members so far, without the brackets. */
static bool collect_update(const Call *call, void *const *states, Error *error) {
    Buffer text = {0};
    bool ok = true;
    CALL_EACH_ROW (row, call) {
        KeptText *written = states[row];
        buffer_clear(&text);
        ok = write_row(call, row, written->length == 0, &text, error) && buffer_check(&text, error) &&
             kept_append(written, buffer_text(&text), call->state_arena, error);
        if (!ok) break;
    }
    buffer_free(&text);
    return ok;
}

static bool collect_finish(const Call *call, void *state, Value *result, Error *error) {
    const KeptText *written = state;
    *result = (Value){.is_null = written->length == 0};
    if (result->is_null) return true;
    bool is_object = call->function->variant == JSON_OBJECT;
    Buffer text = {0};
    buffer_append_string(&text, is_object ? "{ " : "[");
    buffer_append(&text, written->data, written->length);
    buffer_append_string(&text, is_object ? " }" : "]");
    return give(call, true, &text, result, error);
}

static const AggregateOps collect = {sizeof(KeptText), collect_update, collect_finish};

enum {
    OF_ANYTHING = FUNCTION_STABLE | FUNCTION_TAKES_NULLS,
    OF_ROWS = OF_ANYTHING | FUNCTION_ORDER_MATTERS,
};

#define BUILDERS(prefix, type)                                                                                           \
    {"to_" prefix, {TYPE_ANYELEMENT}, type, FUNCTION_STABLE, .row = to_json},                                            \
        {prefix "_build_array", {0}, type, OF_ANYTHING, .row = build, .variant = JSON_ARRAY},                            \
        {prefix "_build_array", {TYPE_ANY}, type, OF_ANYTHING | FUNCTION_VARIADIC, .row = build, .variant = JSON_ARRAY}, \
        {prefix "_build_object", {0}, type, OF_ANYTHING, .row = build, .variant = JSON_OBJECT},                          \
        {prefix "_build_object",          {TYPE_ANY},   type,                                                            \
         OF_ANYTHING | FUNCTION_VARIADIC, .row = build, .variant = JSON_OBJECT},                                         \
        {prefix "_object", {ARRAY_OF(TYPE_TEXT)}, type, .row = object_from_arrays},                                      \
        {prefix "_object", {ARRAY_OF(TYPE_TEXT), ARRAY_OF(TYPE_TEXT)}, type, .row = object_from_arrays},                 \
        {prefix "_agg", {TYPE_ANYELEMENT}, type, OF_ROWS, .aggregate = &collect, .variant = JSON_ARRAY}, {               \
        prefix "_object_agg", {TYPE_ANY, TYPE_ANY}, type, OF_ROWS, .aggregate = &collect, .variant = JSON_OBJECT         \
    }

const Function json_build_functions[] = {
    BUILDERS("json", TYPE_JSON),
    BUILDERS("jsonb", TYPE_JSONB),
    {"array_to_json", {TYPE_ANYARRAY}, TYPE_JSON, FUNCTION_STABLE, .row = to_json},
    {"array_to_json", {TYPE_ANYARRAY, TYPE_BOOL}, TYPE_JSON, FUNCTION_STABLE, .row = to_json},
    {"row_to_json", {TYPE_RECORD}, TYPE_JSON, FUNCTION_STABLE, .row = to_json},
    {"row_to_json", {TYPE_RECORD, TYPE_BOOL}, TYPE_JSON, FUNCTION_STABLE, .row = to_json},
    {0},
};
