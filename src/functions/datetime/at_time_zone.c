/* functions/datetime/at_time_zone.c: the function timezone, which is AT TIME ZONE. */
#include "functions/datetime/shared.h"
#include "types/datetime/zone_reference.h"

static bool decode_zone(const Call *call, size_t row, ZoneReference *place, Error *error) {
    const Vector *zones = &call->args[0];
    if (zones->storage == STORAGE_TEXT) return zone_reference_find(call->environment, zones->texts[row], place, error);
    Interval span = zones->intervals[row];
    int32_t seconds = (int32_t)(span.micros / MICROS_PER_SECOND); /* PostgreSQL also keeps only 32 bits */
    bool has_days = span.months != 0 || span.days != 0;
    *place = (ZoneReference){.seconds = seconds};
    if (!has_days && seconds != INT32_MIN) return true;
    Buffer text = {0};
    interval_format(span, call->environment->interval_style, &text);
    error_write(error, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "interval time zone \"%.*s\" %s",
                TEXT_ARGS(buffer_text(&text)), has_days ? "must not include months or days" : "is out of range");
    buffer_free(&text);
    return false;
}

static bool timestamp_at_zone(const Call *call, Vector *result, Error *error) {
    bool gives_local = call->function->result == TYPE_TIMESTAMP;
    ZoneReference place = {0};
    size_t finite_count = 0;
    CALL_EACH_ROW (row, call) {
        int64_t micros = call->args[1].ints[row];
        result->ints[row] = micros;
        if (!timestamp_is_finite(micros)) continue;
        if (datetime_needs_decoding(&call->args[0], finite_count++)) TRY(decode_zone(call, row, &place, error));
        int32_t offset = gives_local ? -zone_reference_at(&place, micros) : zone_reference_of_local(&place, 0, micros);
        TRY(timestamp_narrow(timestamp_compose(0, micros, offset), &result->ints[row], error));
    }
    return true;
}

/* A time has no date, so a zone means its offset of now. */
static bool time_at_zone(const Call *call, Vector *result, Error *error) {
    ZoneReference place = {0};
    CALL_EACH_ROW (row, call) {
        if (datetime_needs_decoding(&call->args[0], row_at)) TRY(decode_zone(call, row, &place, error));
        int32_t offset = zone_reference_at(&place, call->environment->transaction_time);
        result->intervals[row] =
            timetz_make(time_add(timetz_utc(call->args[1].intervals[row]), offset * MICROS_PER_SECOND), offset);
    }
    return true;
}

const Function datetime_zone_functions[] = {
    {"timezone", {TYPE_TEXT, TYPE_TIMESTAMP}, TYPE_TIMESTAMPTZ, .batch = timestamp_at_zone},
    {"timezone", {TYPE_TEXT, TYPE_TIMESTAMPTZ}, TYPE_TIMESTAMP, .batch = timestamp_at_zone},
    {"timezone", {TYPE_TEXT, TYPE_TIMETZ}, TYPE_TIMETZ, FUNCTION_STABLE, .batch = time_at_zone},
    {"timezone", {TYPE_INTERVAL, TYPE_TIMESTAMP}, TYPE_TIMESTAMPTZ, .batch = timestamp_at_zone},
    {"timezone", {TYPE_INTERVAL, TYPE_TIMESTAMPTZ}, TYPE_TIMESTAMP, .batch = timestamp_at_zone},
    {"timezone", {TYPE_INTERVAL, TYPE_TIMETZ}, TYPE_TIMETZ, .batch = time_at_zone},
    {0},
};
