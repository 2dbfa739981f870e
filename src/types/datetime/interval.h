/* types/datetime/interval.h: an interval's modifier, text forms and length. */
#pragma once

#include "types/datetime/calendar.h"
#include "types/value.h"

/* The fields of a qualifier such as DAY TO SECOND, as the type modifier has them. */
enum {
    INTERVAL_MONTH = 1 << 1,
    INTERVAL_YEAR = 1 << 2,
    INTERVAL_DAY = 1 << 3,
    INTERVAL_HOUR = 1 << 10,
    INTERVAL_MINUTE = 1 << 11,
    INTERVAL_SECOND = 1 << 12,
    INTERVAL_ALL_FIELDS = 0x7fff,
};

static inline int interval_modifier_fields(int32_t modifier) {
    return modifier < 0 ? INTERVAL_ALL_FIELDS : modifier >> 16;
}
static inline int interval_modifier_precision(int32_t modifier) { return modifier & 0xffff; }

/* The finest of a qualifier's fields. */
static inline int interval_last_field(int fields) {
    static const int finest_first[] = {INTERVAL_SECOND, INTERVAL_MINUTE, INTERVAL_HOUR, INTERVAL_DAY, INTERVAL_MONTH};
    for (size_t i = 0; i < COUNT_OF(finest_first); i++) {
        if (fields & finest_first[i]) return finest_first[i];
    }
    return INTERVAL_YEAR;
}

/* What intervals are ordered by: microseconds, at 30 days to the month. */
static inline Int128 interval_length(Interval span) {
    return (Int128)((int64_t)span.months * DAYS_PER_MONTH + span.days) * MICROS_PER_DAY + span.micros;
}

/* From parts that may not fit. Fails with 22008. */
MUST_CHECK static inline bool interval_narrow(int64_t months, int64_t days, Int128 micros, Interval *out,
                                              Error *error) {
    if (UNLIKELY(months != (int32_t)months || days != (int32_t)days || micros != (int64_t)micros)) {
        return error_set(error, SQLSTATE_DATETIME_OVERFLOW, "interval out of range");
    }
    *out = (Interval){(int64_t)micros, (int32_t)days, (int32_t)months};
    return true;
}

/* `fields` gives bare numbers their unit, but cuts nothing off. */
MUST_CHECK bool interval_parse(Text text, int fields, IntervalStyle style, Interval *out, Error *error);
void interval_format(Interval span, IntervalStyle style, Buffer *out);
