/* functions/datetime/clock.c: the current date and time. */
#include "functions/datetime/shared.h"

/* The start of the transaction, as the function's result type. */
static bool transaction_start(const Call *call, const Value *args, Value *result, Error *error) {
    int64_t now = call->environment->transaction_time;
    int32_t offset = zone_offset_at(call->environment->zone, now)->seconds;
    int64_t local = now + offset * MICROS_PER_SECOND;
    switch (call->function->result) {
    case TYPE_DATE: result->integer = timestamp_days(local); break;
    case TYPE_TIME: result->integer = timestamp_time(local); break;
    case TYPE_TIMETZ: result->interval = timetz_make(timestamp_time(local), offset); break;
    case TYPE_TIMESTAMP: result->integer = local; break;
    default: result->integer = now; break;
    }
    return true;
}

static bool statement_start(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = call->environment->statement_time;
    return true;
}

static bool clock_now(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = timestamp_now();
    return true;
}

static bool time_of_day(const Call *call, const Value *args, Value *result, Error *error) {
    int64_t now = timestamp_now();
    const ZoneOffset *offset = zone_offset_at(call->environment->zone, now);
    int64_t local = now + offset->seconds * MICROS_PER_SECOND;
    CivilDate date = calendar_date(timestamp_days(local));
    CivilTime time = calendar_time(timestamp_time(local));
    Buffer out = {0};
    buffer_printf(&out, "%.3s %.3s %02d %02d:%02d:%02d.%06d %d %s",
                  calendar_weekday_names[calendar_weekday(timestamp_days(local))], calendar_month_names[date.month - 1],
                  date.day, (int)time.hour, time.minute, time.second, time.micro, date.year, offset->abbreviation);
    return buffer_finish(&out, call->arena, &result->text, error);
}

enum { STEADY = FUNCTION_STABLE | FUNCTION_NEVER_FAILS };

const Function datetime_clock_functions[] = {
    {"now", {0}, TYPE_TIMESTAMPTZ, STEADY, .row = transaction_start},
    {"transaction_timestamp", {0}, TYPE_TIMESTAMPTZ, STEADY, .row = transaction_start},
    {"current_timestamp", {0}, TYPE_TIMESTAMPTZ, STEADY, .row = transaction_start},
    {"current_date", {0}, TYPE_DATE, STEADY, .row = transaction_start},
    {"current_time", {0}, TYPE_TIMETZ, STEADY, .row = transaction_start},
    {"localtime", {0}, TYPE_TIME, STEADY, .row = transaction_start},
    {"localtimestamp", {0}, TYPE_TIMESTAMP, STEADY, .row = transaction_start},
    {"statement_timestamp", {0}, TYPE_TIMESTAMPTZ, STEADY, .row = statement_start},
    {"clock_timestamp", {0}, TYPE_TIMESTAMPTZ, FUNCTION_VOLATILE, .row = clock_now},
    {"timeofday", {0}, TYPE_TEXT, FUNCTION_VOLATILE, .row = time_of_day},
    {0},
};
