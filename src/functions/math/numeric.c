/* functions/math/numeric.c: numeric arithmetic and rounding. */
#include "types/numeric.h"
#include "functions/math/tables.h"

typedef bool Operation(const Numeric *a, const Numeric *b, Arena *arena, Numeric *out, Error *error);

ALWAYS_INLINE bool binary_loop(const Call *call, Vector *result, Operation *operation, Error *error) {
    const Numeric *a = call->args[0].numerics, *b = call->args[1].numerics;
    Numeric *out = result->numerics;
    CALL_EACH_ROW (row, call) TRY(operation(&a[row], &b[row], call->arena, &out[row], error));
    return true;
}

static bool add(const Call *call, Vector *result, Error *error) {
    return binary_loop(call, result, numeric_add, error);
}

static bool subtract(const Call *call, Vector *result, Error *error) {
    return binary_loop(call, result, numeric_subtract, error);
}

static bool multiply(const Call *call, Vector *result, Error *error) {
    return binary_loop(call, result, numeric_multiply, error);
}

static bool divide(const Call *call, Vector *result, Error *error) {
    return binary_loop(call, result, numeric_divide, error);
}

static bool divide_whole(const Call *call, Vector *result, Error *error) {
    return binary_loop(call, result, numeric_divide_whole, error);
}

static bool modulo(const Call *call, Vector *result, Error *error) {
    return binary_loop(call, result, numeric_modulo, error);
}

static bool negate(const Call *call, const Value *args, Value *result, Error *error) {
    return numeric_negate(&args[0].numeric, call->arena, &result->numeric, error);
}

static bool absolute(const Call *call, const Value *args, Value *result, Error *error) {
    return numeric_abs(&args[0].numeric, call->arena, &result->numeric, error);
}

static bool sign(const Call *call, const Value *args, Value *result, Error *error) {
    const Numeric *a = &args[0].numeric;
    result->numeric = numeric_is_nan(a) ? *a : numeric_from_int(numeric_sign(a));
    return true;
}

/* The variant is a NumericRounding. */
static bool rescale(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) {
        int scale = call->arg_count > 1 ? (int)call->args[1].ints[row] : 0;
        TRY(numeric_rescale(&call->args[0].numerics[row], scale, (NumericRounding)call->function->variant, call->arena,
                            &result->numerics[row], error));
    }
    return true;
}

static bool scale_of(const Call *call, const Value *args, Value *result, Error *error) {
    *result = numeric_is_finite(&args[0].numeric) ? value_int(args[0].numeric.scale) : value_null();
    return true;
}

static bool min_scale_of(const Call *call, const Value *args, Value *result, Error *error) {
    *result = numeric_is_finite(&args[0].numeric) ? value_int(numeric_min_scale(&args[0].numeric)) : value_null();
    return true;
}

static bool trim_scale(const Call *call, const Value *args, Value *result, Error *error) {
    const Numeric *a = &args[0].numeric;
    return numeric_rescale(a, numeric_min_scale(a), NUMERIC_ROUND_TRUNCATE, call->arena, &result->numeric, error);
}

const Function numeric_functions[] = {
    {"+", {TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .batch = add},
    {"-", {TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .batch = subtract},
    {"*", {TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .batch = multiply},
    {"/", {TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .batch = divide},
    {"div", {TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .batch = divide_whole},
    {"%", {TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .batch = modulo},
    {"mod", {TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .batch = modulo},
    {"+", {TYPE_NUMERIC}, TYPE_NUMERIC, FUNCTION_NEVER_FAILS, .batch = function_relabel},
    {"-", {TYPE_NUMERIC}, TYPE_NUMERIC, FUNCTION_NEVER_FAILS, .row = negate},
    {"@", {TYPE_NUMERIC}, TYPE_NUMERIC, FUNCTION_NEVER_FAILS, .row = absolute},
    {"abs", {TYPE_NUMERIC}, TYPE_NUMERIC, FUNCTION_NEVER_FAILS, .row = absolute},
    {"sign", {TYPE_NUMERIC}, TYPE_NUMERIC, FUNCTION_NEVER_FAILS, .row = sign},
    {"round", {TYPE_NUMERIC}, TYPE_NUMERIC, .batch = rescale, .variant = NUMERIC_ROUND_NEAREST},
    {"round", {TYPE_NUMERIC, TYPE_INT4}, TYPE_NUMERIC, .batch = rescale, .variant = NUMERIC_ROUND_NEAREST},
    {"trunc", {TYPE_NUMERIC}, TYPE_NUMERIC, .batch = rescale, .variant = NUMERIC_ROUND_TRUNCATE},
    {"trunc", {TYPE_NUMERIC, TYPE_INT4}, TYPE_NUMERIC, .batch = rescale, .variant = NUMERIC_ROUND_TRUNCATE},
    {"floor", {TYPE_NUMERIC}, TYPE_NUMERIC, .batch = rescale, .variant = NUMERIC_ROUND_FLOOR},
    {"ceil", {TYPE_NUMERIC}, TYPE_NUMERIC, .batch = rescale, .variant = NUMERIC_ROUND_CEILING},
    {"ceiling", {TYPE_NUMERIC}, TYPE_NUMERIC, .batch = rescale, .variant = NUMERIC_ROUND_CEILING},
    {"scale", {TYPE_NUMERIC}, TYPE_INT4, FUNCTION_NEVER_FAILS, .row = scale_of},
    {"min_scale", {TYPE_NUMERIC}, TYPE_INT4, FUNCTION_NEVER_FAILS, .row = min_scale_of},
    {"trim_scale", {TYPE_NUMERIC}, TYPE_NUMERIC, FUNCTION_NEVER_FAILS, .row = trim_scale},
    {0},
};
