/* functions/aggregate/sum.c: count, sum, and the exact averages. */
#include "functions/aggregate/tables.h"
#include "functions/aggregate/total.h"
#include "types/float.h"
#include "types/integer.h"

static bool count_update(const Call *call, void *const *states, Error *error) {
    CALL_EACH_ROW (row, call) *(int64_t *)states[row] += 1;
    return true;
}

static bool count_finish(const Call *call, void *state, Value *result, Error *error) {
    *result = value_int(*(int64_t *)state);
    return true;
}

static bool count_combine(const Call *call, void *state, const void *later, Error *error) {
    *(int64_t *)state += *(const int64_t *)later;
    return true;
}

/* The variant of a row says whether it divides by the count. */
enum { SUM, AVERAGE };

static bool finish_exact(const Call *call, Numeric sum, int64_t count, Value *result, Error *error) {
    *result = count == 0 ? value_null() : value_numeric(sum);
    if (count == 0 || call->function->variant == SUM) return true;
    Numeric divisor = numeric_from_int(count);
    return numeric_divide(&sum, &divisor, call->arena, &result->numeric, error);
}

/* 2^63 rows of 64 bits cannot overflow it. */
typedef struct IntegerSum {
    Int128 sum;
    int64_t count;
} IntegerSum;

static bool integer_update(const Call *call, void *const *states, Error *error) {
    const int64_t *in = call->args[0].ints;
    CALL_EACH_ROW (row, call) {
        IntegerSum *state = states[row];
        state->sum += in[row];
        state->count++;
    }
    return true;
}

static bool integer_finish(const Call *call, void *opaque, Value *result, Error *error) {
    const IntegerSum *state = opaque;
    if (call->function->result == TYPE_INT8) {
        *result = state->count == 0 ? value_null() : value_int((int64_t)state->sum);
        return state->sum == (int64_t)state->sum || integer_out_of_range(TYPE_INT8, error);
    }
    Numeric sum;
    TRY(numeric_from_int128(state->sum, 0, call->arena, &sum, error));
    return finish_exact(call, sum, state->count, result, error);
}

static bool integer_combine(const Call *call, void *opaque, const void *later, Error *error) {
    IntegerSum *state = opaque;
    const IntegerSum *more = later;
    state->sum += more->sum;
    state->count += more->count;
    return true;
}

typedef struct NumericSum {
    Total total;
    int64_t count;
} NumericSum;

static bool numeric_update(const Call *call, void *const *states, Error *error) {
    const Numeric *in = call->args[0].numerics;
    CALL_EACH_ROW (row, call) {
        NumericSum *state = states[row];
        TRY(total_add(call, &state->total, &in[row], error));
        state->count++;
    }
    return true;
}

static bool numeric_finish(const Call *call, void *opaque, Value *result, Error *error) {
    const NumericSum *state = opaque;
    Numeric sum;
    return total_read(call, &state->total, &sum, error) && finish_exact(call, sum, state->count, result, error);
}

static bool numeric_combine(const Call *call, void *opaque, const void *later, Error *error) {
    NumericSum *state = opaque;
    const NumericSum *more = later;
    state->count += more->count;
    return total_add_total(call, &state->total, &more->total, error);
}

typedef struct FloatSum {
    double sum;
    bool has_rows;
} FloatSum;

static inline bool float_add(FloatSum *state, double term, bool is_float4, Error *error) {
    double sum = state->has_rows ? state->sum + term : term; /* so that the sum of -0 is -0 */
    if (is_float4) sum = (float)sum;
    if (UNLIKELY(isinf(sum)) && !isinf(state->sum) && !isinf(term)) return float_overflow(error);
    *state = (FloatSum){sum, true};
    return true;
}

static bool float_update(const Call *call, void *const *states, Error *error) {
    const double *in = call->args[0].floats;
    bool is_float4 = call->function->result == TYPE_FLOAT4;
    CALL_EACH_ROW (row, call) TRY(float_add(states[row], in[row], is_float4, error));
    return true;
}

static bool float_finish(const Call *call, void *opaque, Value *result, Error *error) {
    const FloatSum *state = opaque;
    *result = state->has_rows ? value_float(state->sum) : value_null();
    return true;
}

static bool float_combine(const Call *call, void *state, const void *later, Error *error) {
    const FloatSum *more = later;
    return !more->has_rows || float_add(state, more->sum, call->function->result == TYPE_FLOAT4, error);
}

static const AggregateOps count = {sizeof(int64_t), count_update, count_finish, count_combine};
static const AggregateOps integer_sum = {sizeof(IntegerSum), integer_update, integer_finish, integer_combine};
static const AggregateOps numeric_sum = {sizeof(NumericSum), numeric_update, numeric_finish, numeric_combine};
static const AggregateOps float_sum = {sizeof(FloatSum), float_update, float_finish, float_combine};

const Function sum_functions[] = {
    {"count", {TYPE_NONE}, TYPE_INT8, FUNCTION_NEVER_FAILS, .aggregate = &count},
    {"count", {TYPE_ANY}, TYPE_INT8, FUNCTION_NEVER_FAILS, .aggregate = &count},
    {"regr_count", {TYPE_FLOAT8, TYPE_FLOAT8}, TYPE_INT8, FUNCTION_NEVER_FAILS, .aggregate = &count},
    {"sum", {TYPE_INT2}, TYPE_INT8, .aggregate = &integer_sum, .variant = SUM},
    {"sum", {TYPE_INT4}, TYPE_INT8, .aggregate = &integer_sum, .variant = SUM},
    {"sum", {TYPE_INT8}, TYPE_NUMERIC, .aggregate = &integer_sum, .variant = SUM},
    {"sum", {TYPE_NUMERIC}, TYPE_NUMERIC, .aggregate = &numeric_sum, .variant = SUM},
    {"sum", {TYPE_FLOAT4}, TYPE_FLOAT4, .aggregate = &float_sum, .variant = SUM},
    {"sum", {TYPE_FLOAT8}, TYPE_FLOAT8, .aggregate = &float_sum, .variant = SUM},
    {"avg", {TYPE_INT2}, TYPE_NUMERIC, .aggregate = &integer_sum, .variant = AVERAGE},
    {"avg", {TYPE_INT4}, TYPE_NUMERIC, .aggregate = &integer_sum, .variant = AVERAGE},
    {"avg", {TYPE_INT8}, TYPE_NUMERIC, .aggregate = &integer_sum, .variant = AVERAGE},
    {"avg", {TYPE_NUMERIC}, TYPE_NUMERIC, .aggregate = &numeric_sum, .variant = AVERAGE},
    {0},
};
