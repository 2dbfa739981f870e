/* functions/datetime/truncate.c: date_trunc and date_bin. */
#include "functions/datetime/shared.h"
#include "types/datetime/words.h"
#include "types/datetime/zone_reference.h"

static bool decode_unit(Text name, TypeId type, TimeUnit *unit, Error *error) {
    *unit = unit_find(name);
    if (*unit == UNIT_NONE) return unit_not_recognized(name, type, error);
    return (*unit <= UNIT_MILLENNIUM && (*unit != UNIT_WEEK || type != TYPE_INTERVAL)) ||
           unit_not_supported(name, type, error);
}

/* What lies past the last whole unit, for a unit below a day. The divisors are constants, which are far quicker. */
static inline int64_t clock_excess(TimeUnit unit, int64_t micros) {
    switch (unit) {
    case UNIT_MILLISECOND: return micros % 1000;
    case UNIT_SECOND: return micros % MICROS_PER_SECOND;
    case UNIT_MINUTE: return micros % MICROS_PER_MINUTE;
    case UNIT_HOUR: return micros % MICROS_PER_HOUR;
    default: return 0;
    }
}

static inline int64_t first_day(TimeUnit unit, int64_t days) {
    if (unit == UNIT_DAY) return days;
    if (unit == UNIT_WEEK) return calendar_monday(days);
    CivilDate date = calendar_date(days);
    switch (unit) {
    case UNIT_MONTH: return days - date.day + 1;
    case UNIT_QUARTER: return calendar_days(date.year, date.month - (date.month - 1) % 3, 1);
    case UNIT_DECADE: return calendar_days(date.year - floor_modulo(date.year, 10), 1, 1);
    case UNIT_CENTURY: return calendar_days(date.year - floor_modulo(date.year - 1, 100), 1, 1);
    case UNIT_MILLENNIUM: return calendar_days(date.year - floor_modulo(date.year - 1, 1000), 1, 1);
    default: return calendar_days(date.year, 1, 1);
    }
}

/* Below a day the offset is kept, so that an hour which the clocks repeat stays two hours. */
static inline Int128 truncate_in(const ZoneReference *place, TimeUnit unit, int64_t micros) {
    int64_t local = timestamp_wall_clock(place->zone, micros) + place->seconds * MICROS_PER_SECOND;
    if (unit < UNIT_DAY) return micros - clock_excess(unit, timestamp_time(local));
    return timestamp_compose_in(place->zone, first_day(unit, timestamp_days(local)), 0) -
           (Int128)place->seconds * MICROS_PER_SECOND;
}

static bool truncate_timestamp(const Call *call, Vector *result, Error *error) {
    const Vector *names = &call->args[0];
    TypeId type = call->function->result;
    ZoneReference place = {.zone = datetime_zone_for(call, type)};
    TimeUnit unit = UNIT_NONE;
    CALL_EACH_ROW (row, call) {
        int64_t micros = call->args[1].ints[row];
        result->ints[row] = micros;
        if (UNLIKELY(!timestamp_is_finite(micros))) continue;
        bool is_first = unit == UNIT_NONE;
        if (call->arg_count == 3 && (is_first || !call->args[2].is_constant)) {
            TRY(zone_reference_find(call->environment, call->args[2].texts[row], &place, error));
        }
        if (is_first || !names->is_constant) TRY(decode_unit(names->texts[row], type, &unit, error));
        TRY(timestamp_narrow(truncate_in(&place, unit, micros), &result->ints[row], error));
    }
    return true;
}

static bool truncate_interval(const Call *call, Vector *result, Error *error) {
    static const int32_t months_in[] = {[UNIT_MONTH] = 1,    [UNIT_QUARTER] = 3,    [UNIT_YEAR] = 12,
                                        [UNIT_DECADE] = 120, [UNIT_CENTURY] = 1200, [UNIT_MILLENNIUM] = 12000};
    const Vector *names = &call->args[0];
    TimeUnit unit = UNIT_NONE;
    CALL_EACH_ROW (row, call) {
        if (datetime_needs_decoding(names, row_at)) TRY(decode_unit(names->texts[row], TYPE_INTERVAL, &unit, error));
        Interval span = call->args[1].intervals[row];
        span.micros = unit < UNIT_DAY ? span.micros - clock_excess(unit, span.micros) : 0;
        if (unit >= UNIT_MONTH) span = (Interval){.months = span.months - span.months % months_in[unit]};
        result->intervals[row] = span;
    }
    return true;
}

static bool bin(Interval stride, int64_t micros, int64_t origin, int64_t *out, Error *error) {
    *out = micros;
    if (!timestamp_is_finite(micros)) return true;
    if (!timestamp_is_finite(origin)) return datetime_out_of_range("origin", error);
    if (stride.months != 0) {
        return error_set(error, SQLSTATE_NOT_SUPPORTED,
                         "timestamps cannot be binned into intervals containing months or years");
    }
    Int128 width = interval_length(stride), distance = (Int128)micros - origin;
    if (width != (int64_t)width || distance != (int64_t)distance) return datetime_out_of_range("interval", error);
    if (width <= 0) return error_set(error, SQLSTATE_DATETIME_OVERFLOW, "stride must be greater than zero");
    return timestamp_narrow((Int128)micros - floor_modulo((int64_t)distance, (int64_t)width), out, error);
}

static bool date_bin(const Call *call, Vector *result, Error *error) {
    const Vector *args = call->args;
    CALL_EACH_ROW (row, call)
        TRY(bin(args[0].intervals[row], args[1].ints[row], args[2].ints[row], &result->ints[row], error));
    return true;
}

const Function datetime_truncate_functions[] = {
    {"date_trunc", {TYPE_TEXT, TYPE_TIMESTAMP}, TYPE_TIMESTAMP, .batch = truncate_timestamp},
    {"date_trunc", {TYPE_TEXT, TYPE_TIMESTAMPTZ}, TYPE_TIMESTAMPTZ, FUNCTION_STABLE, .batch = truncate_timestamp},
    {"date_trunc", {TYPE_TEXT, TYPE_TIMESTAMPTZ, TYPE_TEXT}, TYPE_TIMESTAMPTZ, .batch = truncate_timestamp},
    {"date_trunc", {TYPE_TEXT, TYPE_INTERVAL}, TYPE_INTERVAL, .batch = truncate_interval},
    {"date_bin", {TYPE_INTERVAL, TYPE_TIMESTAMP, TYPE_TIMESTAMP}, TYPE_TIMESTAMP, .batch = date_bin},
    {"date_bin", {TYPE_INTERVAL, TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ}, TYPE_TIMESTAMPTZ, .batch = date_bin},
    {0},
};
