/* functions/general/choice.c: functions of any type that choose among, count or check their arguments. */
#include "functions/general/tables.h"
#include "functions/variadic.h"

static bool null_if(const Call *call, const Value *args, Value *result, Error *error) {
    *result = value_compare(call->args[0].type, &args[0], &args[1]) == 0 ? value_null() : args[0];
    return true;
}

/* The variant is 1 for greatest and -1 for least. */
static bool extreme(const Call *call, const Value *args, Value *result, Error *error) {
    bool wants_greater = call->function->variant > 0;
    *result = value_null();
    for (size_t i = 0; i < call->arg_count; i++) {
        if (args[i].is_null) continue;
        int order = value_compare(call->args[i].type, &args[i], result);
        if (result->is_null || (wants_greater ? order > 0 : order < 0)) *result = args[i];
    }
    return true;
}

/* The variant says whether NULLs count, or the rest. */
static bool count_nulls(const Call *call, const Value *args, Value *result, Error *error) {
    bool counts_nulls = call->function->variant;
    Variadic values = variadic_open(call, args, 0, call->spreads_array);
    for (size_t i = 0; i < values.count; i++) result->integer += variadic_get(&values, i).is_null == counts_nulls;
    result->is_null = call->spreads_array && args[0].is_null;
    return true;
}

/* The variant says whether the cast is explicit. */
static bool apply_modifier(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) {
        Value value = vector_get(&call->args[0], row);
        TRY(value_modify(call->result_type, call->function->variant, call->arena, &value, error));
        vector_set(result, row, &value);
    }
    return true;
}

static bool single_row(const Call *call, const Value *args, Value *result, Error *error) {
    if (!args[1].is_null && args[1].integer > 1) {
        return error_set(error, SQLSTATE_CARDINALITY_VIOLATION,
                         "more than one row returned by a subquery used as an expression");
    }
    *result = args[0];
    return true;
}

static bool limit_count(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = args[0].is_null ? INT64_MAX : args[0].integer;
    return result->integer >= 0 || error_set(error, SQLSTATE_INVALID_LIMIT, "LIMIT must not be negative");
}

static bool offset_count(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = args[0].is_null ? 0 : args[0].integer;
    return result->integer >= 0 || error_set(error, SQLSTATE_INVALID_OFFSET, "OFFSET must not be negative");
}

enum { OF_ANY_VALUES = FUNCTION_TAKES_NULLS | FUNCTION_NEVER_FAILS | FUNCTION_VARIADIC };

const Function choice_functions[] = {
    {"nullif", {TYPE_ANY, TYPE_ANY}, TYPE_ANY, FUNCTION_TAKES_NULLS | FUNCTION_NEVER_FAILS, .row = null_if},
    {"greatest", {TYPE_ANY}, TYPE_ANY, OF_ANY_VALUES, .row = extreme, .variant = 1},
    {"least", {TYPE_ANY}, TYPE_ANY, OF_ANY_VALUES, .row = extreme, .variant = -1},
    {"num_nulls", {TYPE_ANY}, TYPE_INT4, OF_ANY_VALUES, .row = count_nulls, .variant = true},
    {"num_nonnulls", {TYPE_ANY}, TYPE_INT4, OF_ANY_VALUES, .row = count_nulls, .variant = false},
    {"$modify", {TYPE_ANY}, TYPE_ANY, .batch = apply_modifier, .variant = true},
    {"$assign", {TYPE_ANY}, TYPE_ANY, .batch = apply_modifier, .variant = false},
    {"$single", {TYPE_ANY, TYPE_INT8}, TYPE_ANY, FUNCTION_TAKES_NULLS, .row = single_row},
    {"$limit", {TYPE_INT8}, TYPE_INT8, FUNCTION_TAKES_NULLS, .row = limit_count},
    {"$offset", {TYPE_INT8}, TYPE_INT8, FUNCTION_TAKES_NULLS, .row = offset_count},
    {0},
};
