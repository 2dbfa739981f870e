/* functions/datetime/arithmetic.c: adds to and subtracts dates, times and timestamps; age and generate_series. */
#include "functions/datetime/shared.h"

/* An operator's variant. */
enum { PLUS, PLUS_SWAPPED, MINUS };

static const Vector *base_of(const Call *call) { return &call->args[call->function->variant == PLUS_SWAPPED]; }
static const Vector *step_of(const Call *call) { return &call->args[call->function->variant != PLUS_SWAPPED]; }
static int sign_of(const Call *call) { return call->function->variant == MINUS ? -1 : 1; }

static bool move_wall_clock(const TimeZone *zone, int32_t months, int32_t days, int64_t *micros, Error *error) {
    int64_t local = timestamp_wall_clock(zone, *micros);
    int64_t day = timestamp_days(local) + days;
    if (months != 0) day = calendar_add_months(day, months);
    if (day >= DATE_END_DAYS || day < INT32_MIN) return datetime_out_of_range("timestamp", error);
    return timestamp_narrow(timestamp_compose_in(zone, day, timestamp_time(local)), micros, error);
}

bool timestamp_add(const TimeZone *zone, int64_t micros, Interval span, int64_t *out, Error *error) {
    *out = micros;
    if (!timestamp_is_finite(micros)) return true;
    if (span.months != 0) TRY(move_wall_clock(zone, span.months, 0, &micros, error));
    if (span.days != 0) TRY(move_wall_clock(zone, 0, span.days, &micros, error));
    return timestamp_narrow((Int128)micros + span.micros, out, error);
}

static bool date_plus_days(const Call *call, Vector *result, Error *error) {
    const int64_t *dates = base_of(call)->ints, *counts = step_of(call)->ints;
    int sign = sign_of(call);
    CALL_EACH_ROW (row, call) {
        bool is_finite = date_is_finite(dates[row]);
        int64_t days = dates[row] + (is_finite ? sign * counts[row] : 0);
        if (UNLIKELY(!date_in_range(days) && is_finite)) return datetime_out_of_range("date", error);
        result->ints[row] = days;
    }
    return true;
}

static bool date_minus_date(const Call *call, Vector *result, Error *error) {
    const int64_t *a = call->args[0].ints, *b = call->args[1].ints;
    CALL_EACH_ROW (row, call) {
        if (UNLIKELY(!date_is_finite(a[row]) || !date_is_finite(b[row]))) {
            return error_set(error, SQLSTATE_DATETIME_OVERFLOW, "cannot subtract infinite dates");
        }
        result->ints[row] = a[row] - b[row];
    }
    return true;
}

/* Also for a date, which counts as its midnight. */
static bool timestamp_plus_interval(const Call *call, Vector *result, Error *error) {
    const Vector *base = base_of(call);
    const Interval *spans = step_of(call)->intervals;
    const TimeZone *zone = datetime_zone_for(call, call->function->result);
    int sign = sign_of(call);
    CALL_EACH_ROW (row, call) {
        int64_t micros = base->ints[row];
        Interval span = spans[row];
        if (base->type == TYPE_DATE) TRY(timestamp_from_date(NULL, micros, &micros, error));
        if (sign < 0) TRY(interval_add((Interval){0}, span, -1, &span, error));
        TRY(timestamp_add(zone, micros, span, &result->ints[row], error));
    }
    return true;
}

static bool timestamp_minus_timestamp(const Call *call, Vector *result, Error *error) {
    const int64_t *a = call->args[0].ints, *b = call->args[1].ints;
    CALL_EACH_ROW (row, call) {
        if (UNLIKELY(!timestamp_is_finite(a[row]) || !timestamp_is_finite(b[row]))) {
            return error_set(error, SQLSTATE_DATETIME_OVERFLOW, "cannot subtract infinite timestamps");
        }
        int64_t micros = 0;
        if (__builtin_sub_overflow(a[row], b[row], &micros)) return datetime_out_of_range("interval", error);
        result->intervals[row] = (Interval){micros % MICROS_PER_DAY, (int32_t)(micros / MICROS_PER_DAY), 0};
    }
    return true;
}

static bool date_plus_time(const Call *call, const Value *args, Value *result, Error *error) {
    bool is_swapped = call->function->variant == PLUS_SWAPPED;
    int64_t days = args[is_swapped].integer;
    const Value *time = &args[!is_swapped];
    if (!date_is_finite(days)) return timestamp_from_date(NULL, days, &result->integer, error);
    Int128 micros = call->function->args[!is_swapped] == TYPE_TIMETZ
                        ? timestamp_compose(days, timetz_utc(time->interval), 0)
                        : timestamp_compose_in(datetime_zone_for(call, call->function->result), days, time->integer);
    return timestamp_narrow(micros, &result->integer, error);
}

static bool time_plus_interval(const Call *call, Vector *result, Error *error) {
    const Vector *base = base_of(call);
    const Interval *spans = step_of(call)->intervals;
    CALL_EACH_ROW (row, call) {
        Int128 step = (Int128)sign_of(call) * spans[row].micros;
        if (call->function->result == TYPE_TIME) {
            result->ints[row] = time_add(base->ints[row], step);
        } else {
            Interval time = base->intervals[row];
            result->intervals[row] = timetz_make(time_add(time.micros, step), timetz_offset(time));
        }
    }
    return true;
}

static bool time_minus_time(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) result->intervals[row] = (Interval){call->args[0].ints[row] - call->args[1].ints[row]};
    return true;
}

/* Returns the time of day. */
static int64_t read_wall_clock(const TimeZone *zone, int64_t instant, CivilDate *date) {
    int64_t time = timestamp_time(instant) + zone_offset_at(zone, instant)->seconds * MICROS_PER_SECOND;
    *date = calendar_date(timestamp_days(instant) + timestamp_days(time));
    return timestamp_time(time);
}

/* Subtracts field by field. A day that is borrowed comes from a month as long as the earlier timestamp's.
 * PostgreSQL 15 takes infinity for the moment that its bits stand for. */
static bool age_between(const TimeZone *zone, int64_t a, int64_t b, Interval *out, Error *error) {
    if (MIN(a, b) == TIMESTAMP_MINUS_INFINITY) return datetime_out_of_range("timestamp", error);
    CivilDate to, from;
    int64_t micros = read_wall_clock(zone, MAX(a, b), &to) - read_wall_clock(zone, MIN(a, b), &from);
    Interval age = {micros, to.day - from.day, (to.year - from.year) * 12 + to.month - from.month};
    if (age.micros < 0) {
        age.micros += MICROS_PER_DAY;
        age.days--;
    }
    for (; age.days < 0; age.months--) age.days += calendar_month_length(from.year, from.month);
    return interval_add((Interval){0}, age, a < b ? -1 : 1, out, error);
}

static bool age(const Call *call, const Value *args, Value *result, Error *error) {
    const TimeZone *zone = datetime_zone_for(call, call->function->args[0]);
    if (call->arg_count == 2) return age_between(zone, args[0].integer, args[1].integer, &result->interval, error);
    int64_t today = timestamp_to_date(call->environment->zone, call->environment->transaction_time);
    int64_t midnight = 0;
    return timestamp_from_date(zone, today, &midnight, error) &&
           age_between(zone, midnight, args[0].integer, &result->interval, error);
}

typedef struct Series {
    bool has_started;
    int64_t next;
} Series;

static bool series_next(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    Series *series = state;
    Int128 direction = interval_length(args[2].interval);
    if (direction == 0) return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "step size cannot equal zero");
    if (!series->has_started) *series = (Series){true, args[0].integer};
    *done = direction > 0 ? series->next > args[1].integer : series->next < args[1].integer;
    if (*done) return true;
    *result = value_int(series->next);
    return timestamp_add(datetime_zone_for(call, call->function->result), series->next, args[2].interval, &series->next,
                         error);
}

static const TableOps series_ops = {sizeof(Series), series_next};

#define ADDITION(base, step, result, flags, code)                       \
    {"+", {base, step}, result, flags, code, .variant = PLUS}, {        \
        "+", {step, base}, result, flags, code, .variant = PLUS_SWAPPED \
    }
#define ADDITION_AND_SUBTRACTION(base, step, result, flags, code) \
    ADDITION(base, step, result, flags, code), { "-", {base, step}, result, flags, code, .variant = MINUS }

const Function datetime_arithmetic_functions[] = {
    ADDITION_AND_SUBTRACTION(TYPE_DATE, TYPE_INT4, TYPE_DATE, 0, .batch = date_plus_days),
    ADDITION_AND_SUBTRACTION(TYPE_DATE, TYPE_INTERVAL, TYPE_TIMESTAMP, 0, .batch = timestamp_plus_interval),
    ADDITION_AND_SUBTRACTION(TYPE_TIMESTAMP, TYPE_INTERVAL, TYPE_TIMESTAMP, 0, .batch = timestamp_plus_interval),
    ADDITION_AND_SUBTRACTION(TYPE_TIMESTAMPTZ, TYPE_INTERVAL, TYPE_TIMESTAMPTZ, FUNCTION_STABLE,
                             .batch = timestamp_plus_interval),
    ADDITION_AND_SUBTRACTION(TYPE_TIME, TYPE_INTERVAL, TYPE_TIME, FUNCTION_NEVER_FAILS, .batch = time_plus_interval),
    ADDITION_AND_SUBTRACTION(TYPE_TIMETZ, TYPE_INTERVAL, TYPE_TIMETZ, FUNCTION_NEVER_FAILS,
                             .batch = time_plus_interval),
    ADDITION(TYPE_DATE, TYPE_TIME, TYPE_TIMESTAMP, 0, .row = date_plus_time),
    ADDITION(TYPE_DATE, TYPE_TIMETZ, TYPE_TIMESTAMPTZ, 0, .row = date_plus_time),
    {"timestamp", {TYPE_DATE, TYPE_TIME}, TYPE_TIMESTAMP, .row = date_plus_time},
    {"timestamptz", {TYPE_DATE, TYPE_TIME}, TYPE_TIMESTAMPTZ, FUNCTION_STABLE, .row = date_plus_time},
    {"timestamptz", {TYPE_DATE, TYPE_TIMETZ}, TYPE_TIMESTAMPTZ, .row = date_plus_time},
    {"-", {TYPE_DATE, TYPE_DATE}, TYPE_INT4, .batch = date_minus_date},
    {"-", {TYPE_TIME, TYPE_TIME}, TYPE_INTERVAL, FUNCTION_NEVER_FAILS, .batch = time_minus_time},
    {"-", {TYPE_TIMESTAMP, TYPE_TIMESTAMP}, TYPE_INTERVAL, .batch = timestamp_minus_timestamp},
    {"-", {TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ}, TYPE_INTERVAL, .batch = timestamp_minus_timestamp},
    {"age", {TYPE_TIMESTAMP, TYPE_TIMESTAMP}, TYPE_INTERVAL, .row = age},
    {"age", {TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ}, TYPE_INTERVAL, FUNCTION_STABLE, .row = age},
    {"age", {TYPE_TIMESTAMP}, TYPE_INTERVAL, FUNCTION_STABLE, .row = age},
    {"age", {TYPE_TIMESTAMPTZ}, TYPE_INTERVAL, FUNCTION_STABLE, .row = age},
    {"generate_series", {TYPE_TIMESTAMP, TYPE_TIMESTAMP, TYPE_INTERVAL}, TYPE_TIMESTAMP, .table = &series_ops},
    {"generate_series",
     {TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ, TYPE_INTERVAL},
     TYPE_TIMESTAMPTZ,
     FUNCTION_STABLE,
     .table = &series_ops},
    {0},
};
