/* functions/datetime/interval.c: arithmetic on intervals alone, the justify functions, sum and avg. */
#include <math.h>

#include "functions/datetime/shared.h"
#include "types/integer.h"

static bool add(const Call *call, Vector *result, Error *error) {
    const Interval *a = call->args[0].intervals, *b = call->args[1].intervals;
    CALL_EACH_ROW (row, call)
        TRY(interval_add(a[row], b[row], call->function->variant, &result->intervals[row], error));
    return true;
}

static bool negate(const Call *call, const Value *args, Value *result, Error *error) {
    return interval_add((Interval){0}, args[0].interval, -1, &result->interval, error);
}

static double round_to_micros(double value) { return rint(value * 1e6) / 1e6; }

/* From fields that have been scaled: a fraction of a month becomes days, and one of a day becomes time. */
static bool spill_fractions(double months, double days, double micros, Interval *out, Error *error) {
    if (!(fabs(months) < 0x1p32 && fabs(days) < 0x1p32)) return datetime_out_of_range("interval", error);
    double extra_days = round_to_micros((months - trunc(months)) * DAYS_PER_MONTH);
    double seconds = round_to_micros((days - trunc(days) + extra_days - trunc(extra_days)) * SECONDS_PER_DAY);
    int64_t carried = (int64_t)(seconds / SECONDS_PER_DAY);
    micros = rint(micros + (seconds - (double)carried * SECONDS_PER_DAY) * 1e6);
    if (!(fabs(micros) < 0x1p64)) return datetime_out_of_range("interval", error);
    return interval_narrow((int64_t)months, (int64_t)days + (int64_t)extra_days + carried, (Int128)micros, out, error);
}

/* The variant is the interval's position. */
static bool multiply(const Call *call, const Value *args, Value *result, Error *error) {
    Interval span = args[call->function->variant].interval;
    double factor = args[1 - call->function->variant].real;
    return spill_fractions(span.months * factor, span.days * factor, (double)span.micros * factor, &result->interval,
                           error);
}

static bool divide_by(Interval span, double divisor, Interval *out, Error *error) {
    if (divisor == 0) return division_by_zero(error);
    return spill_fractions(span.months / divisor, span.days / divisor, (double)span.micros / divisor, out, error);
}

static bool divide(const Call *call, const Value *args, Value *result, Error *error) {
    return divide_by(args[0].interval, args[1].real, &result->interval, error);
}

/* Each of these three takes a total in its smallest unit apart again, which also gives the parts one sign. */
static bool justify_hours(const Call *call, const Value *args, Value *result, Error *error) {
    Interval span = args[0].interval;
    Int128 micros = interval_length((Interval){span.micros, span.days, 0});
    return interval_narrow(span.months, (int64_t)(micros / MICROS_PER_DAY), micros % MICROS_PER_DAY, &result->interval,
                           error);
}

static bool justify_days(const Call *call, const Value *args, Value *result, Error *error) {
    Interval span = args[0].interval;
    int64_t days = (int64_t)span.months * DAYS_PER_MONTH + span.days;
    return interval_narrow(days / DAYS_PER_MONTH, days % DAYS_PER_MONTH, span.micros, &result->interval, error);
}

static bool justify_interval(const Call *call, const Value *args, Value *result, Error *error) {
    Int128 micros = interval_length(args[0].interval);
    int64_t days = (int64_t)(micros / MICROS_PER_DAY);
    return interval_narrow(days / DAYS_PER_MONTH, days % DAYS_PER_MONTH, micros % MICROS_PER_DAY, &result->interval,
                           error);
}

typedef struct Total {
    Interval sum;
    int64_t count;
} Total;

static bool total_add(Total *total, Interval sum, int64_t count, Error *error) {
    total->count += count;
    return interval_add(total->sum, sum, 1, &total->sum, error);
}

static bool total_update(const Call *call, void *const *states, Error *error) {
    CALL_EACH_ROW (row, call) TRY(total_add(states[row], call->args[0].intervals[row], 1, error));
    return true;
}

static bool total_combine(const Call *call, void *state, const void *later, Error *error) {
    const Total *other = later;
    return total_add(state, other->sum, other->count, error);
}

static bool sum_finish(const Call *call, void *state, Value *result, Error *error) {
    const Total *total = state;
    *result = (Value){.interval = total->sum, .is_null = total->count == 0};
    return true;
}

static bool average_finish(const Call *call, void *state, Value *result, Error *error) {
    const Total *total = state;
    result->is_null = total->count == 0;
    return result->is_null || divide_by(total->sum, (double)total->count, &result->interval, error);
}

static const AggregateOps sum_ops = {sizeof(Total), total_update, sum_finish, total_combine};
static const AggregateOps average_ops = {sizeof(Total), total_update, average_finish, total_combine};

const Function datetime_interval_functions[] = {
    {"+", {TYPE_INTERVAL, TYPE_INTERVAL}, TYPE_INTERVAL, .batch = add, .variant = 1},
    {"-", {TYPE_INTERVAL, TYPE_INTERVAL}, TYPE_INTERVAL, .batch = add, .variant = -1},
    {"-", {TYPE_INTERVAL}, TYPE_INTERVAL, .row = negate},
    {"*", {TYPE_INTERVAL, TYPE_FLOAT8}, TYPE_INTERVAL, .row = multiply, .variant = 0},
    {"*", {TYPE_FLOAT8, TYPE_INTERVAL}, TYPE_INTERVAL, .row = multiply, .variant = 1},
    {"/", {TYPE_INTERVAL, TYPE_FLOAT8}, TYPE_INTERVAL, .row = divide},
    {"justify_hours", {TYPE_INTERVAL}, TYPE_INTERVAL, .row = justify_hours},
    {"justify_days", {TYPE_INTERVAL}, TYPE_INTERVAL, .row = justify_days},
    {"justify_interval", {TYPE_INTERVAL}, TYPE_INTERVAL, .row = justify_interval},
    {"sum", {TYPE_INTERVAL}, TYPE_INTERVAL, .aggregate = &sum_ops},
    {"avg", {TYPE_INTERVAL}, TYPE_INTERVAL, .aggregate = &average_ops},
    {0},
};
