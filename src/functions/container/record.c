/* functions/container/record.c: makes records and looks into them. */
#include "types/container/record.h"
#include "functions/container/tables.h"

static bool record_construct(const Call *call, const Value *args, Value *result, Error *error) {
    return record_make(call->result_type.shape, args, call->arena, result, error);
}

static bool record_field(const Call *call, const Value *args, Value *result, Error *error) {
    size_t field = (size_t)args[1].integer;
    if (field >= record_count(args[0].text)) {
        return error_set(error, SQLSTATE_DATATYPE_MISMATCH, "the record has no field %zu", field + 1);
    }
    *result = record_get(args[0].text, field);
    TypeId held = record_type(args[0].text, field), wanted = call->result_type.id;
    if (result->is_null || held == wanted || (held == TYPE_UNKNOWN && wanted == TYPE_TEXT)) return true;
    return error_set(error, SQLSTATE_DATATYPE_MISMATCH, "field %zu of the record has type %s, but the query expects %s",
                     field + 1, type_name(held), type_name(wanted));
}

/* Whether every field's being NULL is as the variant says. */
static bool record_test_nulls(const Call *call, const Value *args, Value *result, Error *error) {
    bool wants_null = call->function->variant, holds = !args[0].is_null || wants_null;
    size_t count = args[0].is_null ? 0 : record_count(args[0].text);
    for (size_t i = 0; i < count && holds; i++) holds = record_get(args[0].text, i).is_null == wants_null;
    result->integer = holds;
    return true;
}

enum { TEST_FLAGS = FUNCTION_TAKES_NULLS | FUNCTION_NEVER_FAILS };

const Function record_functions[] = {
    {"$row", {TYPE_ANY}, TYPE_RECORD, FUNCTION_TAKES_NULLS | FUNCTION_VARIADIC, .row = record_construct},
    {"$row", {0}, TYPE_RECORD, FUNCTION_TAKES_NULLS, .row = record_construct},
    {"$field", {TYPE_RECORD, TYPE_INT4}, TYPE_ANY, .row = record_field},
    {"$row_is_null", {TYPE_RECORD}, TYPE_BOOL, TEST_FLAGS, .row = record_test_nulls, .variant = true},
    {"$row_is_not_null", {TYPE_RECORD}, TYPE_BOOL, TEST_FLAGS, .row = record_test_nulls, .variant = false},
    {0},
};
