/* functions/math/bucket.c: width_bucket, which says in which bar of a histogram a value falls. */
#include "functions/math/tables.h"
#include "types/float.h"
#include "types/integer.h"
#include "types/numeric.h"

enum { OPERAND, START, END, COUNT }; /* the arguments */

static bool invalid(const char *message, Error *error) {
    return error_set(error, SQLSTATE_INVALID_WIDTH_BUCKET_ARGUMENT, "%s", message);
}

static bool is_nan(TypeId type, const Value *value) {
    return type == TYPE_FLOAT8 ? isnan(value->real) : numeric_is_nan(&value->numeric);
}

static bool is_finite(TypeId type, const Value *value) {
    return type == TYPE_FLOAT8 ? isfinite(value->real) : numeric_is_finite(&value->numeric);
}

static int64_t float_bucket(const Value *args) {
    double operand = args[OPERAND].real, start = args[START].real, end = args[END].real;
    double count = (double)args[COUNT].integer, stretched = count * (operand - start);
    if (isinf(stretched) || isinf(end - start)) {
        return (int64_t)fmin(count * ((operand / 2 - start / 2) / (end / 2 - start / 2)) + 1, count);
    }
    return (int64_t)(stretched / (end - start) + 1);
}

static bool numeric_bucket(const Value *args, Arena *arena, int64_t *bucket, Error *error) {
    Numeric position, width, count = numeric_from_int(args[COUNT].integer);
    TRY(numeric_subtract(&args[OPERAND].numeric, &args[START].numeric, arena, &position, error));
    TRY(numeric_subtract(&args[END].numeric, &args[START].numeric, arena, &width, error));
    TRY(numeric_multiply(&position, &count, arena, &position, error));
    TRY(numeric_divide(&position, &width, arena, &position, error));
    TRY(numeric_rescale(&position, 0, NUMERIC_ROUND_FLOOR, arena, &position, error));
    *bucket = position.coefficient + 1;
    return true;
}

static bool equal_buckets(const Call *call, const Value *args, Value *result, Error *error) {
    TypeId type = call->args[OPERAND].type;
    if (args[COUNT].integer <= 0) return invalid("count must be greater than zero", error);
    if (is_nan(type, &args[OPERAND]) || is_nan(type, &args[START]) || is_nan(type, &args[END])) {
        return invalid("operand, lower bound, and upper bound cannot be NaN", error);
    }
    if (!is_finite(type, &args[START]) || !is_finite(type, &args[END])) {
        return invalid("lower and upper bounds must be finite", error);
    }
    int direction = value_compare(type, &args[END], &args[START]);
    if (direction == 0) return invalid("lower bound cannot equal upper bound", error);
    if (value_compare(type, &args[OPERAND], &args[START]) * direction < 0) {
        result->integer = 0;
    } else if (value_compare(type, &args[OPERAND], &args[END]) * direction >= 0) {
        result->integer = args[COUNT].integer + 1;
    } else if (type == TYPE_FLOAT8) {
        result->integer = float_bucket(args);
    } else {
        TRY(numeric_bucket(args, call->arena, &result->integer, error));
    }
    return integer_fits(result->integer, TYPE_INT4) || integer_out_of_range(TYPE_INT4, error);
}

const Function bucket_functions[] = {
    {"width_bucket", {TYPE_FLOAT8, TYPE_FLOAT8, TYPE_FLOAT8, TYPE_INT4}, TYPE_INT4, .row = equal_buckets},
    {"width_bucket", {TYPE_NUMERIC, TYPE_NUMERIC, TYPE_NUMERIC, TYPE_INT4}, TYPE_INT4, .row = equal_buckets},
    {0},
};
