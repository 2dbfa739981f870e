/* types/datetime/timestamp.h: conversions between dates, wall-clock timestamps and instants.
 * Infinities pass through. What leaves the type's range fails with 22008. */
#pragma once

#include "types/datetime/calendar.h"
#include "types/datetime/zone.h"
#include "types/value.h"

static inline bool datetime_out_of_range(const char *what, Error *error) {
    return error_set(error, SQLSTATE_DATETIME_OVERFLOW, "%s out of range", what);
}

MUST_CHECK static inline bool timestamp_narrow(Int128 micros, int64_t *out, Error *error) {
    if (UNLIKELY(!timestamp_in_range(micros))) return datetime_out_of_range("timestamp", error);
    *out = (int64_t)micros;
    return true;
}

/* The instant at which a clock that is `offset` seconds east of UTC shows this. It may be out of range. */
static inline Int128 timestamp_compose(int64_t days, int64_t micros, int64_t offset) {
    return (Int128)days * MICROS_PER_DAY + micros - (Int128)offset * MICROS_PER_SECOND;
}

static inline Int128 timestamp_compose_in(const TimeZone *zone, int64_t days, int64_t micros) {
    return timestamp_compose(days, micros, zone ? zone_offset_of_local(zone, days, micros) : 0);
}

/* The wall clock at a finite instant. It may be just out of range, but it fits. */
static inline int64_t timestamp_wall_clock(const TimeZone *zone, int64_t instant) {
    return zone ? instant + zone_offset_at(zone, instant)->seconds * MICROS_PER_SECOND : instant;
}

static inline int64_t timestamp_to_date(const TimeZone *zone, int64_t micros) {
    if (UNLIKELY(!timestamp_is_finite(micros))) return micros < 0 ? DATE_MINUS_INFINITY : DATE_INFINITY;
    return timestamp_days(timestamp_wall_clock(zone, micros));
}

static inline int64_t timestamp_infinity_like(int64_t sign) {
    return sign < 0 ? TIMESTAMP_MINUS_INFINITY : TIMESTAMP_INFINITY;
}

/* The start of the day in the zone; with a NULL zone, that is also the plain timestamp. */
MUST_CHECK static inline bool timestamp_from_date(const TimeZone *zone, int64_t days, int64_t *out, Error *error) {
    Int128 micros = timestamp_compose_in(zone, days, 0);
    *out = date_is_finite(days) ? (int64_t)micros : timestamp_infinity_like(days);
    return timestamp_in_range(micros) || !date_is_finite(days) ||
           error_set(error, SQLSTATE_DATETIME_OVERFLOW, "date out of range for timestamp");
}

MUST_CHECK static inline bool timestamp_to_instant(const TimeZone *zone, int64_t local, int64_t *out, Error *error) {
    *out = local;
    return !timestamp_is_finite(local) || timestamp_narrow(timestamp_compose_in(zone, 0, local), out, error);
}

MUST_CHECK static inline bool timestamp_to_local(const TimeZone *zone, int64_t instant, int64_t *out, Error *error) {
    *out = instant;
    return !timestamp_is_finite(instant) || timestamp_narrow(timestamp_wall_clock(zone, instant), out, error);
}

/* To so many digits after the second, halves away from 0. A precision outside 0 to 5 changes nothing. */
static inline Int128 timestamp_round(Int128 micros, int precision) {
    static const int32_t steps[] = {1000000, 100000, 10000, 1000, 100, 10};
    if (precision < 0 || precision >= (int)COUNT_OF(steps)) return micros;
    int32_t step = steps[precision];
    return (micros + (micros < 0 ? -step : step) / 2) / step * step;
}

/* A timetz keeps its offset westward, as its binary form does. */
static inline Interval timetz_make(int64_t micros, int32_t offset) {
    return (Interval){.micros = micros, .days = -offset};
}
static inline int32_t timetz_offset(Interval time) { return -time.days; }
static inline int64_t timetz_utc(Interval time) { return time.micros - timetz_offset(time) * MICROS_PER_SECOND; }
