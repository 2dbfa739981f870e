/* functions/datetime/make.c: builds dates, times and intervals from numbers. */
#include <stdio.h>

#include "functions/datetime/shared.h"
#include "types/datetime/scan.h"
#include "types/datetime/zone_reference.h"
#include "types/float.h"

/* Fails with 22008 and a message that ends in a float, which printf would write in the host program's locale. */
static bool overflow_with_float(const char *before, double real, Error *error) {
    Buffer message = {0};
    buffer_append_string(&message, before);
    float_format(real, TYPE_FLOAT8, &message);
    error_write(error, 0, SQLSTATE_DATETIME_OVERFLOW, "%.*s", TEXT_ARGS(buffer_text(&message)));
    buffer_free(&message);
    return false;
}

/* From a year, a month and a day. A negative year is BC. */
static bool read_date(const Value *args, int64_t *days, Error *error) {
    int year = (int)args[0].integer;
    CivilDate date = {year + (year < 0), (int)args[1].integer, (int)args[2].integer};
    bool is_valid = year != 0 && calendar_date_is_valid(date);
    if (is_valid) *days = calendar_days(date.year, date.month, date.day);
    if (is_valid && date_in_range(*days)) return true;
    return error_set(error, SQLSTATE_DATETIME_OVERFLOW, "date %sout of range: %d-%02d-%02d",
                     is_valid ? "" : "field value ", year, date.month, date.day);
}

/* From an hour, a minute and seconds. */
static bool read_time(const Value *args, int64_t *micros, Error *error) {
    CivilTime time = {args[0].integer, (int)args[1].integer};
    double in_minute = rint(args[2].real * 1e6);
    if (in_minute >= 0 && in_minute <= (double)MICROS_PER_MINUTE && calendar_time_is_valid(time)) {
        *micros = calendar_micros(time) + (int64_t)in_minute;
        if (*micros <= MICROS_PER_DAY) return true;
    }
    char before[80];
    snprintf(before, sizeof before, "time field value out of range: %d:%02d:", (int)time.hour, time.minute);
    return overflow_with_float(before, args[2].real, error);
}

static bool make_date(const Call *call, const Value *args, Value *result, Error *error) {
    return read_date(args, &result->integer, error);
}
static bool make_time(const Call *call, const Value *args, Value *result, Error *error) {
    return read_time(args, &result->integer, error);
}

/* Unlike in AT TIME ZONE, "+2" is east of UTC here. */
static bool read_zone(const Call *call, Text name, ZoneReference *place, Error *error) {
    const char *string = arena_string(call->arena, name, error);
    TRY(string);
    if (ascii_is_digit(*string)) {
        error_write(error, 0, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "invalid input syntax for type numeric time zone: \"%s\"", string);
        return error_hint(error, "Start an offset with \"+\" or \"-\".");
    }
    ScanFault fault = FAULT_SYNTAX;
    *place = (ZoneReference){0};
    if (scan_offset(string, &place->seconds, &fault)) return true;
    if (fault == FAULT_SYNTAX) return zone_reference_find(call->environment, name, place, error);
    return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "numeric time zone \"%s\" out of range", string);
}

static bool make_timestamp(const Call *call, const Value *args, Value *result, Error *error) {
    int64_t days = 0, micros = 0, local = 0;
    TRY(read_date(args, &days, error) && read_time(args + 3, &micros, error));
    TRY(timestamp_narrow(timestamp_compose(days, micros, 0), &local, error));
    ZoneReference place = {.zone = datetime_zone_for(call, call->function->result)};
    if (call->arg_count == 7) TRY(read_zone(call, args[6].text, &place, error));
    return timestamp_narrow(timestamp_compose(0, local, zone_reference_of_local(&place, 0, local)), &result->integer,
                            error);
}

static bool make_interval(const Call *call, const Value *args, Value *result, Error *error) {
    double in_seconds = rint(args[6].real * 1e6);
    if (!(fabs(in_seconds) < 0x1p64)) return datetime_out_of_range("interval", error);
    Int128 micros = (Int128)(args[4].integer * 60 + args[5].integer) * MICROS_PER_MINUTE + (Int128)in_seconds;
    return interval_narrow(args[0].integer * 12 + args[1].integer, args[2].integer * 7 + args[3].integer, micros,
                           &result->interval, error);
}

static bool from_unix_time(const Call *call, const Value *args, Value *result, Error *error) {
    double seconds = args[0].real;
    if (isnan(seconds)) return error_set(error, SQLSTATE_DATETIME_OVERFLOW, "timestamp cannot be NaN");
    if (isinf(seconds)) {
        result->integer = timestamp_infinity_like(seconds < 0 ? -1 : 1);
        return true;
    }
    double micros = rint((seconds + UNIX_EPOCH_SECONDS) * 1e6);
    if (fabs(micros) >= 0x1p63 || !timestamp_in_range((int64_t)micros))
        return overflow_with_float("timestamp out of range: ", seconds, error);
    result->integer = (int64_t)micros;
    return true;
}

#define TIMESTAMP_FIELDS TYPE_INT4, TYPE_INT4, TYPE_INT4, TYPE_INT4, TYPE_INT4, TYPE_FLOAT8
#define TIMESTAMP_FIELD_NAMES "year,month,mday,hour,min,sec"

const Function datetime_make_functions[] = {
    {"make_date", {TYPE_INT4, TYPE_INT4, TYPE_INT4}, TYPE_DATE, .row = make_date, .parameters = "year,month,day"},
    {"make_time", {TYPE_INT4, TYPE_INT4, TYPE_FLOAT8}, TYPE_TIME, .row = make_time, .parameters = "hour,min,sec"},
    {"make_timestamp", {TIMESTAMP_FIELDS}, TYPE_TIMESTAMP, .row = make_timestamp, .parameters = TIMESTAMP_FIELD_NAMES},
    {"make_timestamptz",
     {TIMESTAMP_FIELDS},
     TYPE_TIMESTAMPTZ,
     FUNCTION_STABLE,
     .row = make_timestamp,
     .parameters = TIMESTAMP_FIELD_NAMES},
    {"make_timestamptz",
     {TIMESTAMP_FIELDS, TYPE_TEXT},
     TYPE_TIMESTAMPTZ,
     .row = make_timestamp,
     .parameters = TIMESTAMP_FIELD_NAMES ",timezone"},
    {"make_interval",
     {TYPE_INT4, TYPE_INT4, TYPE_INT4, TYPE_INT4, TYPE_INT4, TYPE_INT4, TYPE_FLOAT8},
     TYPE_INTERVAL,
     .row = make_interval,
     .parameters = "years=0,months=0,weeks=0,days=0,hours=0,mins=0,secs=0"},
    {"to_timestamp", {TYPE_FLOAT8}, TYPE_TIMESTAMPTZ, .row = from_unix_time},
    {0},
};
