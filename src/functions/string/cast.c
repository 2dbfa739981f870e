/* functions/string/cast.c: casts among the character types. */
#include "functions/string/support.h"
#include "functions/string/tables.h"
#include "types/string/character.h"

static bool cast_characters(const Call *call, Vector *result, Error *error) {
    bool trims = call->function->args[0] == TYPE_BPCHAR, clips = call->function->result == TYPE_NAME;
    CALL_EACH_ROW (row, call) {
        Text text = call->args[0].texts[row];
        if (clips) text = name_clip(text);
        result->texts[row] = trims ? bpchar_trim(text) : text;
    }
    return true;
}

static bool cast_from_char(const Call *call, const Value *args, Value *result, Error *error) {
    return string_cast(call, TYPE_CHAR, &args[0], &result->text, error);
}

static bool cast_to_char(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = char_from_text(args[0].text);
    return true;
}

static bool cast_char_to_int(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = args[0].integer > INT8_MAX ? args[0].integer - 256 : args[0].integer;
    return true;
}

static bool cast_int_to_char(const Call *call, const Value *args, Value *result, Error *error) {
    if (args[0].integer < INT8_MIN || args[0].integer > INT8_MAX)
        return error_set(error, SQLSTATE_OUT_OF_RANGE, "\"char\" out of range");
    result->integer = args[0].integer & 0xff;
    return true;
}

enum {
    IMPLICIT = FUNCTION_IMPLICIT_CAST | FUNCTION_NEVER_FAILS,
    ASSIGNMENT = FUNCTION_ASSIGNMENT_CAST | FUNCTION_NEVER_FAILS,
};

const Function string_cast_functions[] = {
    {"::", {TYPE_TEXT}, TYPE_VARCHAR, IMPLICIT, .batch = function_relabel},
    {"::", {TYPE_TEXT}, TYPE_BPCHAR, IMPLICIT, .batch = function_relabel},
    {"::", {TYPE_TEXT}, TYPE_NAME, IMPLICIT, .batch = cast_characters},
    {"::", {TYPE_TEXT}, TYPE_CHAR, ASSIGNMENT, .row = cast_to_char},
    {"::", {TYPE_VARCHAR}, TYPE_TEXT, IMPLICIT, .batch = function_relabel},
    {"::", {TYPE_VARCHAR}, TYPE_BPCHAR, IMPLICIT, .batch = function_relabel},
    {"::", {TYPE_VARCHAR}, TYPE_NAME, IMPLICIT, .batch = cast_characters},
    {"::", {TYPE_VARCHAR}, TYPE_CHAR, ASSIGNMENT, .row = cast_to_char},
    {"::", {TYPE_BPCHAR}, TYPE_TEXT, IMPLICIT, .batch = cast_characters},
    {"::", {TYPE_BPCHAR}, TYPE_VARCHAR, IMPLICIT, .batch = cast_characters},
    {"::", {TYPE_BPCHAR}, TYPE_NAME, IMPLICIT, .batch = cast_characters},
    {"::", {TYPE_BPCHAR}, TYPE_CHAR, ASSIGNMENT, .row = cast_to_char},
    {"::", {TYPE_NAME}, TYPE_TEXT, IMPLICIT, .batch = function_relabel},
    {"::", {TYPE_NAME}, TYPE_VARCHAR, ASSIGNMENT, .batch = function_relabel},
    {"::", {TYPE_NAME}, TYPE_BPCHAR, ASSIGNMENT, .batch = function_relabel},
    {"::", {TYPE_CHAR}, TYPE_TEXT, IMPLICIT, .row = cast_from_char},
    {"::", {TYPE_CHAR}, TYPE_VARCHAR, ASSIGNMENT, .row = cast_from_char},
    {"::", {TYPE_CHAR}, TYPE_BPCHAR, ASSIGNMENT, .row = cast_from_char},
    {"::", {TYPE_CHAR}, TYPE_INT4, FUNCTION_EXPLICIT_CAST | FUNCTION_NEVER_FAILS, .row = cast_char_to_int},
    {"::", {TYPE_INT4}, TYPE_CHAR, FUNCTION_EXPLICIT_CAST, .row = cast_int_to_char},
    {0},
};
