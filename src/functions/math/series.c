/* functions/math/series.c: generate_series over integers and numerics. */
#include "functions/kept.h"
#include "functions/math/tables.h"
#include "types/numeric.h"

static bool zero_step(Error *error) {
    return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "step size cannot equal zero");
}

/* The state is the distance from the start, which 128 bits hold even after the last step. */
static bool next_integer(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    Int128 *distance = state, next = args[0].integer + *distance;
    int64_t step = call->arg_count > 2 ? args[2].integer : 1;
    if (UNLIKELY(step == 0)) return zero_step(error);
    *done = step > 0 ? next > args[1].integer : next < args[1].integer;
    *result = value_int((int64_t)next);
    *distance += step;
    return true;
}

typedef struct NumericSeries {
    KeptValue last;
    bool has_started;
} NumericSeries;

static bool check_bounds(const Call *call, const Value *args, Error *error) {
    static const char *const names[] = {"start value", "stop value", "step size"};
    for (size_t i = 0; i < MIN(call->arg_count, COUNT_OF(names)); i++) {
        if (numeric_is_finite(&args[i].numeric)) continue;
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "%s cannot be %s", names[i],
                         numeric_is_nan(&args[i].numeric) ? "NaN" : "infinity");
    }
    return call->arg_count < 3 || !numeric_is_zero(&args[2].numeric) || zero_step(error);
}

static bool next_numeric(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    NumericSeries *series = state;
    Numeric step = call->arg_count > 2 ? args[2].numeric : numeric_from_int(1);
    *result = args[0];
    if (series->has_started) {
        TRY(numeric_add(&series->last.value.numeric, &step, call->arena, &result->numeric, error));
    } else {
        TRY(check_bounds(call, args, error));
        series->has_started = true;
    }
    *done = numeric_compare(&result->numeric, &args[1].numeric) == numeric_sign(&step);
    return kept_replace(&series->last, STORAGE_NUMERIC, *result, call->state_arena, error);
}

static const TableOps integer_series = {sizeof(Int128), next_integer};
static const TableOps numeric_series = {sizeof(NumericSeries), next_numeric};

const Function number_series_functions[] = {
    {"generate_series", {TYPE_INT4, TYPE_INT4}, TYPE_INT4, .table = &integer_series},
    {"generate_series", {TYPE_INT4, TYPE_INT4, TYPE_INT4}, TYPE_INT4, .table = &integer_series},
    {"generate_series", {TYPE_INT8, TYPE_INT8}, TYPE_INT8, .table = &integer_series},
    {"generate_series", {TYPE_INT8, TYPE_INT8, TYPE_INT8}, TYPE_INT8, .table = &integer_series},
    {"generate_series", {TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .table = &numeric_series},
    {"generate_series", {TYPE_NUMERIC, TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .table = &numeric_series},
    {0},
};
