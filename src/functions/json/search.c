/* functions/json/search.c: jsonb's containment and existence operators. */
#include "base/stack.h"
#include "functions/json/node.h"
#include "functions/json/tables.h"
#include "types/container/array.h"

static bool contains(const Call *call, Text whole, Text part, bool *out, Error *error);

static bool has_element(const Call *call, Text array, Text part, bool *out, Error *error) {
    TRY(cancel_check(call->environment->cancel, error));
    *out = false;
    for (size_t i = 0; !*out && i < jsonb_count(array); i++)
        TRY(contains(call, jsonb_member(array, i).value, part, out, error));
    return true;
}

static bool contains(const Call *call, Text whole, Text part, bool *out, Error *error) {
    JsonKind kind = jsonb_kind(part);
    *out = kind == jsonb_kind(whole) && (!json_kind_is_scalar(kind) || jsonb_compare(whole, part) == 0);
    if (!*out || json_kind_is_scalar(kind)) return true;
    TRY(stack_check(error));
    for (size_t i = 0; *out && i < jsonb_count(part); i++) {
        JsonMember member = jsonb_member(part, i);
        Text held;
        if (kind == JSON_ARRAY) {
            TRY(has_element(call, whole, member.value, out, error));
        } else if ((*out = jsonb_find(whole, member.key, &held))) {
            TRY(contains(call, held, member.value, out, error));
        }
    }
    return true;
}

/* The variant is the side of the whole. At the top, and only there, an array contains a bare scalar. */
static bool containment(const Call *call, const Value *args, Value *result, Error *error) {
    Text whole = args[call->function->variant].text, part = args[1 - call->function->variant].text;
    bool is_element = jsonb_kind(whole) == JSON_ARRAY && json_kind_is_scalar(jsonb_kind(part)), found;
    TRY((is_element ? has_element : contains)(call, whole, part, &found, error));
    result->integer = found;
    return true;
}

static bool is_string(Text jsonb, Text string) {
    return jsonb_kind(jsonb) == JSON_STRING && text_equal(jsonb_string(jsonb), string);
}

static bool has_key(Text jsonb, Text key) {
    for (size_t i = 0; jsonb_kind(jsonb) == JSON_ARRAY && i < jsonb_count(jsonb); i++) {
        if (is_string(jsonb_member(jsonb, i).value, key)) return true;
    }
    return is_string(jsonb, key) || jsonb_find(jsonb, key, &(Text){0});
}

static bool exists(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = has_key(args[0].text, args[1].text);
    return true;
}

/* The variant is whether all the keys are needed. */
static bool exists_among(const Call *call, const Value *args, Value *result, Error *error) {
    Array keys = array_open(args[1].text);
    int64_t needs_all = call->function->variant;
    result->integer = needs_all;
    for (size_t i = 0; i < keys.count && result->integer == needs_all; i++) {
        Value key = array_get(&keys, i);
        if (!key.is_null) result->integer = has_key(args[0].text, key.text);
    }
    return true;
}

#define OPERATOR_AND_FUNCTION(symbol, name, right, ...)                            \
    {symbol, {TYPE_JSONB, right}, TYPE_BOOL, FUNCTION_NEVER_FAILS, __VA_ARGS__}, { \
        name, {TYPE_JSONB, right}, TYPE_BOOL, FUNCTION_NEVER_FAILS, __VA_ARGS__    \
    }

const Function json_search_functions[] = {
    OPERATOR_AND_FUNCTION("@>", "jsonb_contains", TYPE_JSONB, .row = containment),
    OPERATOR_AND_FUNCTION("<@", "jsonb_contained", TYPE_JSONB, .row = containment, .variant = 1),
    OPERATOR_AND_FUNCTION("?", "jsonb_exists", TYPE_TEXT, .row = exists),
    OPERATOR_AND_FUNCTION("?|", "jsonb_exists_any", ARRAY_OF(TYPE_TEXT), .row = exists_among),
    OPERATOR_AND_FUNCTION("?&", "jsonb_exists_all", ARRAY_OF(TYPE_TEXT), .row = exists_among, .variant = 1),
    {0},
};
