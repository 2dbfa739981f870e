/* functions/aggregate/statistics.c: variance, correlation and regression; exact for integers and numerics.
 *
 * The float ones keep sums of squared deviations, by Youngs and Cramer's updates, which lose little precision. */
#include "functions/aggregate/tables.h"
#include "functions/aggregate/total.h"
#include "types/float.h"
#include "types/numeric/inexact.h"

/* The variants. */
typedef enum Statistic {
    MEAN,
    VAR_POP,
    VAR_SAMP,
    STDDEV_POP,
    STDDEV_SAMP,
    COVAR_POP,
    COVAR_SAMP,
    CORR,
    REGR_AVGX,
    REGR_AVGY,
    REGR_SXX,
    REGR_SYY,
    REGR_SXY,
    REGR_SLOPE,
    REGR_INTERCEPT,
    REGR_R2,
} Statistic;

static bool is_of_sample(Statistic statistic) {
    return statistic == VAR_SAMP || statistic == STDDEV_SAMP || statistic == COVAR_SAMP;
}

static bool is_root(Statistic statistic) { return statistic == STDDEV_POP || statistic == STDDEV_SAMP; }

typedef struct ExactMoments {
    Total sum, squares;
    int64_t count;
} ExactMoments;

static bool exact_update(const Call *call, void *const *states, Error *error) {
    const Vector *in = &call->args[0];
    CALL_EACH_ROW (row, call) {
        ExactMoments *state = states[row];
        Numeric term = in->storage == STORAGE_INT ? numeric_from_int(in->ints[row]) : in->numerics[row], square;
        TRY(numeric_multiply(&term, &term, call->arena, &square, error));
        TRY(total_add(call, &state->sum, &term, error) && total_add(call, &state->squares, &square, error));
        state->count++;
    }
    return true;
}

/* (n * sum(x^2) - sum(x)^2) / (n * n), or n * (n - 1) for a sample. */
static bool exact_finish(const Call *call, void *opaque, Value *result, Error *error) {
    const ExactMoments *state = opaque;
    Statistic statistic = (Statistic)call->function->variant;
    int64_t freedom = state->count - is_of_sample(statistic);
    *result = (Value){.is_null = freedom <= 0};
    if (result->is_null) return true;
    Arena *arena = call->arena;
    Numeric sum, spread, divisor, count = numeric_from_int(state->count), *out = &result->numeric;
    TRY(total_read(call, &state->sum, &sum, error) && total_read(call, &state->squares, &spread, error));
    TRY(numeric_multiply(&sum, &sum, arena, &sum, error) && numeric_multiply(&spread, &count, arena, &spread, error));
    TRY(numeric_subtract(&spread, &sum, arena, &spread, error));
    if (!numeric_is_finite(&spread)) *out = numeric_special(NUMERIC_NAN);
    if (!numeric_is_finite(&spread) || numeric_sign(&spread) <= 0) return true;
    TRY(numeric_from_int128((Int128)state->count * freedom, 0, arena, &divisor, error));
    TRY(numeric_divide(&spread, &divisor, arena, out, error));
    return !is_root(statistic) || numeric_sqrt_to_scale(out, out->scale, arena, out, error);
}

static bool exact_combine(const Call *call, void *opaque, const void *later, Error *error) {
    ExactMoments *state = opaque;
    const ExactMoments *more = later;
    state->count += more->count;
    return total_add_total(call, &state->sum, &more->sum, error) &&
           total_add_total(call, &state->squares, &more->squares, error);
}

typedef struct Moments {
    double count, sum, squares;
} Moments;

/* Gives in `deviation` the new count times the value's distance from the new mean. For a pair, PostgreSQL multiplies
 * by a reciprocal where it otherwise divides, which shows in the last digit. */
static inline bool moments_add(Moments *moments, double value, bool is_paired, double *deviation, Error *error) {
    double count = moments->count + 1, sum = moments->sum + value, squares = moments->squares;
    *deviation = value * count - sum;
    double square = *deviation * *deviation, divisor = count * moments->count;
    if (divisor > 0) squares += is_paired ? square * (1 / divisor) : square / divisor;
    if (UNLIKELY(!isfinite(sum) || isinf(squares))) {
        if (isfinite(moments->sum) && isfinite(value)) return float_overflow(error);
        squares = NAN;
    }
    *moments = (Moments){count, sum, squares};
    return true;
}

static double mean_gap(const Moments *a, const Moments *b) { return a->sum / a->count - b->sum / b->count; }

static bool moments_merge(Moments *moments, const Moments *more, Error *error) {
    if (moments->count == 0 || more->count == 0) {
        if (moments->count == 0) *moments = *more;
        return true;
    }
    double count = moments->count + more->count, sum = moments->sum + more->sum, gap = mean_gap(moments, more);
    double squares = moments->squares + more->squares + moments->count * more->count * gap * gap / count;
    if ((isinf(sum) || isinf(squares)) && isfinite(moments->sum) && isfinite(more->sum)) return float_overflow(error);
    *moments = (Moments){count, sum, squares};
    return true;
}

static bool float_update(const Call *call, void *const *states, Error *error) {
    const double *in = call->args[0].floats;
    double deviation;
    CALL_EACH_ROW (row, call) TRY(moments_add(states[row], in[row], false, &deviation, error));
    return true;
}

static bool float_finish(const Call *call, void *opaque, Value *result, Error *error) {
    const Moments *state = opaque;
    Statistic statistic = (Statistic)call->function->variant;
    double freedom = state->count - is_of_sample(statistic);
    *result = (Value){.is_null = freedom <= 0};
    if (result->is_null) return true;
    double quotient = (statistic == MEAN ? state->sum : state->squares) / freedom;
    result->real = is_root(statistic) ? sqrt(quotient) : quotient;
    return true;
}

static bool float_combine(const Call *call, void *state, const void *later, Error *error) {
    return moments_merge(state, later, error);
}

typedef struct PairMoments {
    Moments x, y;
    double products;
} PairMoments;

static bool pair_update(const Call *call, void *const *states, Error *error) {
    CALL_EACH_ROW (row, call) {
        PairMoments *state = states[row];
        double x_deviation, y_deviation, before = state->x.count;
        TRY(moments_add(&state->y, call->args[0].floats[row], true, &y_deviation, error));
        TRY(moments_add(&state->x, call->args[1].floats[row], true, &x_deviation, error));
        if (before > 0) state->products += x_deviation * y_deviation * (1 / (before * (before + 1)));
        if (isnan(state->x.squares) || isnan(state->y.squares)) state->products = NAN;
    }
    return true;
}

static Value pair_statistic(const PairMoments *state, Statistic statistic) {
    double count = state->x.count, xx = state->x.squares, yy = state->y.squares, xy = state->products;
    switch (statistic) {
    case REGR_AVGX: return value_float(state->x.sum / count);
    case REGR_AVGY: return value_float(state->y.sum / count);
    case REGR_SXX: return value_float(xx);
    case REGR_SYY: return value_float(yy);
    case REGR_SXY: return value_float(xy);
    case COVAR_POP: return value_float(xy / count);
    case COVAR_SAMP: return count < 2 ? value_null() : value_float(xy / (count - 1));
    default: break;
    }
    if (xx == 0) return value_null();
    switch (statistic) {
    case REGR_SLOPE: return value_float(xy / xx);
    case REGR_INTERCEPT: return value_float((state->y.sum - state->x.sum * xy / xx) / count);
    case REGR_R2: return value_float(yy == 0 ? 1 : xy * xy / (xx * yy));
    default: return yy == 0 ? value_null() : value_float(xy / sqrt(xx * yy));
    }
}

static bool pair_finish(const Call *call, void *opaque, Value *result, Error *error) {
    const PairMoments *state = opaque;
    *result = state->x.count == 0 ? value_null() : pair_statistic(state, (Statistic)call->function->variant);
    return true;
}

static bool pair_combine(const Call *call, void *opaque, const void *later, Error *error) {
    PairMoments *state = opaque;
    const PairMoments *more = later;
    state->products += more->products;
    if (state->x.count > 0 && more->x.count > 0) {
        state->products += state->x.count * more->x.count * mean_gap(&state->x, &more->x) *
                           mean_gap(&state->y, &more->y) / (state->x.count + more->x.count);
    }
    return moments_merge(&state->x, &more->x, error) && moments_merge(&state->y, &more->y, error);
}

static const AggregateOps exact = {sizeof(ExactMoments), exact_update, exact_finish, exact_combine};
static const AggregateOps floating = {sizeof(Moments), float_update, float_finish, float_combine};
static const AggregateOps paired = {sizeof(PairMoments), pair_update, pair_finish, pair_combine};

/* clang-format off */
#define SPREADS(type, result, ops) \
    {"var_pop", {type}, result, .aggregate = &(ops), .variant = VAR_POP}, \
    {"var_samp", {type}, result, .aggregate = &(ops), .variant = VAR_SAMP}, \
    {"variance", {type}, result, .aggregate = &(ops), .variant = VAR_SAMP}, \
    {"stddev_pop", {type}, result, .aggregate = &(ops), .variant = STDDEV_POP}, \
    {"stddev_samp", {type}, result, .aggregate = &(ops), .variant = STDDEV_SAMP}, \
    {"stddev", {type}, result, .aggregate = &(ops), .variant = STDDEV_SAMP}

#define OF_PAIRS(name, statistic) \
    {name, {TYPE_FLOAT8, TYPE_FLOAT8}, TYPE_FLOAT8, .aggregate = &paired, .variant = (statistic)}
/* clang-format on */

const Function statistics_functions[] = {
    {"avg", {TYPE_FLOAT4}, TYPE_FLOAT8, .aggregate = &floating, .variant = MEAN},
    {"avg", {TYPE_FLOAT8}, TYPE_FLOAT8, .aggregate = &floating, .variant = MEAN},
    SPREADS(TYPE_INT2, TYPE_NUMERIC, exact),
    SPREADS(TYPE_INT4, TYPE_NUMERIC, exact),
    SPREADS(TYPE_INT8, TYPE_NUMERIC, exact),
    SPREADS(TYPE_NUMERIC, TYPE_NUMERIC, exact),
    SPREADS(TYPE_FLOAT4, TYPE_FLOAT8, floating),
    SPREADS(TYPE_FLOAT8, TYPE_FLOAT8, floating),
    OF_PAIRS("covar_pop", COVAR_POP),
    OF_PAIRS("covar_samp", COVAR_SAMP),
    OF_PAIRS("corr", CORR),
    OF_PAIRS("regr_avgx", REGR_AVGX),
    OF_PAIRS("regr_avgy", REGR_AVGY),
    OF_PAIRS("regr_sxx", REGR_SXX),
    OF_PAIRS("regr_syy", REGR_SYY),
    OF_PAIRS("regr_sxy", REGR_SXY),
    OF_PAIRS("regr_slope", REGR_SLOPE),
    OF_PAIRS("regr_intercept", REGR_INTERCEPT),
    OF_PAIRS("regr_r2", REGR_R2),
    {0},
};
