/* functions/datetime/cast.c: casts among the date and time types. */
#include "functions/datetime/shared.h"

static const TimeZone *source_zone(const Call *call) { return datetime_zone_for(call, call->function->args[0]); }

static bool date_to_timestamp(const Call *call, Vector *result, Error *error) {
    const TimeZone *zone = datetime_zone_for(call, call->function->result);
    CALL_EACH_ROW (row, call) TRY(timestamp_from_date(zone, call->args[0].ints[row], &result->ints[row], error));
    return true;
}

static bool to_date(const Call *call, Vector *result, Error *error) {
    const TimeZone *zone = source_zone(call);
    CALL_EACH_ROW (row, call) result->ints[row] = timestamp_to_date(zone, call->args[0].ints[row]);
    return true;
}

static bool to_instant(const Call *call, Vector *result, Error *error) {
    const TimeZone *zone = call->environment->zone;
    CALL_EACH_ROW (row, call) TRY(timestamp_to_instant(zone, call->args[0].ints[row], &result->ints[row], error));
    return true;
}

static bool to_local(const Call *call, Vector *result, Error *error) {
    const TimeZone *zone = call->environment->zone;
    CALL_EACH_ROW (row, call) TRY(timestamp_to_local(zone, call->args[0].ints[row], &result->ints[row], error));
    return true;
}

static bool timestamp_to_time(const Call *call, const Value *args, Value *result, Error *error) {
    result->is_null = !timestamp_is_finite(args[0].integer);
    if (result->is_null) return true;
    int32_t offset = zone_offset_at(source_zone(call), args[0].integer)->seconds;
    int64_t time = time_add(args[0].integer, offset * MICROS_PER_SECOND);
    *result = call->function->result == TYPE_TIME ? value_int(time) : (Value){.interval = timetz_make(time, offset)};
    return true;
}

static bool time_to_interval(const Call *call, const Value *args, Value *result, Error *error) {
    result->interval = (Interval){.micros = args[0].integer};
    return true;
}

static bool interval_to_time(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = timestamp_time(args[0].interval.micros);
    return true;
}

static bool time_to_timetz(const Call *call, const Value *args, Value *result, Error *error) {
    const TimeZone *zone = call->environment->zone;
    int64_t today = timestamp_to_date(zone, call->environment->transaction_time);
    result->interval = timetz_make(args[0].integer, zone_offset_of_local(zone, today, args[0].integer));
    return true;
}

static bool timetz_to_time(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = args[0].interval.micros;
    return true;
}

enum {
    IMPLICIT = FUNCTION_IMPLICIT_CAST,
    ASSIGNMENT = FUNCTION_ASSIGNMENT_CAST,
    SAFE = FUNCTION_NEVER_FAILS,
};

const Function datetime_cast_functions[] = {
    {"::", {TYPE_DATE}, TYPE_TIMESTAMP, IMPLICIT, .batch = date_to_timestamp},
    {"::", {TYPE_DATE}, TYPE_TIMESTAMPTZ, IMPLICIT | FUNCTION_STABLE, .batch = date_to_timestamp},
    {"::", {TYPE_TIME}, TYPE_INTERVAL, IMPLICIT | SAFE, .row = time_to_interval},
    {"::", {TYPE_TIME}, TYPE_TIMETZ, IMPLICIT | SAFE | FUNCTION_STABLE, .row = time_to_timetz},
    {"::", {TYPE_TIMETZ}, TYPE_TIME, ASSIGNMENT | SAFE, .row = timetz_to_time},
    {"::", {TYPE_TIMESTAMP}, TYPE_DATE, ASSIGNMENT | SAFE, .batch = to_date},
    {"::", {TYPE_TIMESTAMP}, TYPE_TIME, ASSIGNMENT | SAFE, .row = timestamp_to_time},
    {"::", {TYPE_TIMESTAMP}, TYPE_TIMESTAMPTZ, IMPLICIT | FUNCTION_STABLE, .batch = to_instant},
    {"::", {TYPE_TIMESTAMPTZ}, TYPE_DATE, ASSIGNMENT | SAFE | FUNCTION_STABLE, .batch = to_date},
    {"::", {TYPE_TIMESTAMPTZ}, TYPE_TIME, ASSIGNMENT | SAFE | FUNCTION_STABLE, .row = timestamp_to_time},
    {"::", {TYPE_TIMESTAMPTZ}, TYPE_TIMETZ, ASSIGNMENT | SAFE | FUNCTION_STABLE, .row = timestamp_to_time},
    {"::", {TYPE_TIMESTAMPTZ}, TYPE_TIMESTAMP, ASSIGNMENT | FUNCTION_STABLE, .batch = to_local},
    {"::", {TYPE_INTERVAL}, TYPE_TIME, ASSIGNMENT | SAFE, .row = interval_to_time},
    {0},
};
