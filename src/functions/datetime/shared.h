/* functions/datetime/shared.h: what the files of this folder have in common. */
#pragma once

#include "functions/function.h"
#include "types/datetime/interval.h"
#include "types/datetime/timestamp.h"

extern const Function datetime_arithmetic_functions[];
extern const Function datetime_cast_functions[];
extern const Function datetime_clock_functions[];
extern const Function datetime_compare_functions[];
extern const Function datetime_extract_functions[];
extern const Function datetime_interval_functions[];
extern const Function datetime_make_functions[];
extern const Function datetime_truncate_functions[];
extern const Function datetime_zone_functions[];

/* The zone in which a value of this type is read: the session's for a timestamptz, else none. */
static inline const TimeZone *datetime_zone_for(const Call *call, TypeId type) {
    return type == TYPE_TIMESTAMPTZ ? call->environment->zone : NULL;
}

/* Whether an argument that names a unit or a zone must be decoded at this step of a loop: a constant only once. */
static inline bool datetime_needs_decoding(const Vector *argument, size_t step) {
    return step == 0 || !argument->is_constant;
}

/* These two fail with 22023 and 0A000. */
bool unit_not_recognized(Text unit, TypeId type, Error *error);
bool unit_not_supported(Text unit, TypeId type, Error *error);

/* Months and days move the zone's wall clock; the rest is elapsed time. */
MUST_CHECK bool timestamp_add(const TimeZone *zone, int64_t micros, Interval span, int64_t *out, Error *error);

/* Goes round the clock. A sum beyond 64 bits wraps first, as it does in PostgreSQL. */
static inline int64_t time_add(int64_t time, Int128 micros) { return timestamp_time((int64_t)(time + micros)); }

/* a + sign * b. */
MUST_CHECK static inline bool interval_add(Interval a, Interval b, int64_t sign, Interval *out, Error *error) {
    return interval_narrow(a.months + sign * b.months, a.days + sign * b.days, a.micros + (Int128)sign * b.micros, out,
                           error);
}
