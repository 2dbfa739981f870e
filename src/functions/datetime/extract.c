/* functions/datetime/extract.c: extract, which gives a field as a numeric, and date_part, which gives it as a float. */
#include <math.h>

#include "functions/datetime/shared.h"
#include "types/datetime/words.h"
#include "types/numeric.h"

bool unit_not_recognized(Text unit, TypeId type, Error *error) {
    return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "unit \"%.*s\" not recognized for type %s",
                     TEXT_ARGS(unit), type_name(type));
}

bool unit_not_supported(Text unit, TypeId type, Error *error) {
    return error_set(error, SQLSTATE_NOT_SUPPORTED, "unit \"%.*s\" not supported for type %s", TEXT_ARGS(unit),
                     type_name(type));
}

/* Sets of units. */
enum {
    CLOCK_UNITS = 1 << UNIT_MICROSECOND | 1 << UNIT_MILLISECOND | 1 << UNIT_SECOND | 1 << UNIT_MINUTE | 1 << UNIT_HOUR,
    ZONE_UNITS = 1 << UNIT_ZONE | 1 << UNIT_ZONE_HOUR | 1 << UNIT_ZONE_MINUTE,
    YEAR_UNITS = 1 << UNIT_YEAR | 1 << UNIT_DECADE | 1 << UNIT_CENTURY | 1 << UNIT_MILLENNIUM,
    SPAN_UNITS = 1 << UNIT_DAY | 1 << UNIT_MONTH | 1 << UNIT_QUARTER | YEAR_UNITS,
    GROWING_UNITS =
        YEAR_UNITS | 1 << UNIT_ISO_YEAR | 1 << UNIT_JULIAN | 1 << UNIT_EPOCH, /* an infinity has only these */
    DATE_UNITS =
        SPAN_UNITS | GROWING_UNITS | 1 << UNIT_WEEK | 1 << UNIT_WEEKDAY | 1 << UNIT_ISO_WEEKDAY | 1 << UNIT_DAY_OF_YEAR,
};

static bool is_among(TimeUnit unit, int units) { return units >> unit & 1; }

static int units_of(TypeId type) {
    switch (type) {
    case TYPE_DATE: return DATE_UNITS;
    case TYPE_TIME: return CLOCK_UNITS | 1 << UNIT_EPOCH;
    case TYPE_TIMETZ: return CLOCK_UNITS | ZONE_UNITS | 1 << UNIT_EPOCH;
    case TYPE_TIMESTAMP: return DATE_UNITS | CLOCK_UNITS;
    case TYPE_TIMESTAMPTZ: return DATE_UNITS | CLOCK_UNITS | ZONE_UNITS;
    default: return SPAN_UNITS | CLOCK_UNITS | 1 << UNIT_EPOCH;
    }
}

static bool decode_unit(Text name, TypeId type, TimeUnit *unit, Error *error) {
    *unit = unit_find(name);
    if (*unit != UNIT_NONE) return true;
    Word word = word_find(name);
    if (word.kind == WORD_LABEL && word.value != UNIT_CLOCK) *unit = (TimeUnit)word.value;
    if (word.kind == WORD_EPOCH) *unit = UNIT_EPOCH;
    if (*unit != UNIT_NONE) return true;
    bool is_known = word.kind >= WORD_NOW && is_among(UNIT_JULIAN, units_of(type));
    return is_known ? unit_not_supported(name, type, error) : unit_not_recognized(name, type, error);
}

/* Where one row's answer goes, in either of the two result types. */
typedef struct Answer {
    Vector *result;
    size_t row;
    Arena *arena;
    Error *error;
} Answer;

static inline bool is_float(const Answer *answer) { return answer->result->storage == STORAGE_FLOAT; }

static inline bool give_float(const Answer *answer, double real) {
    answer->result->floats[answer->row] = real;
    return true;
}

static inline bool give_numeric(const Answer *answer, Numeric numeric) {
    answer->result->numerics[answer->row] = numeric;
    return true;
}

static inline bool give_int(const Answer *answer, int64_t integer) {
    return is_float(answer) ? give_float(answer, (double)integer) : give_numeric(answer, numeric_from_int(integer));
}

/* The float comes separately, because its last bit depends on the order in which it was summed. */
static inline bool give_fixed(const Answer *answer, Int128 coefficient, int scale, double real) {
    if (is_float(answer)) return give_float(answer, real);
    if (coefficient == (int64_t)coefficient) return give_numeric(answer, numeric_small((int64_t)coefficient, scale));
    return numeric_from_int128(coefficient, scale, answer->arena, &answer->result->numerics[answer->row],
                               answer->error);
}

static bool give_infinity(const Answer *answer, TimeUnit unit, int64_t sign) {
    answer->result->nulls[answer->row] = !is_among(unit, GROWING_UNITS);
    if (is_float(answer)) return give_float(answer, sign < 0 ? -INFINITY : INFINITY);
    return give_numeric(answer, numeric_special(sign < 0 ? NUMERIC_MINUS_INFINITY : NUMERIC_INFINITY));
}

static bool give_clock_field(const Answer *answer, TimeUnit unit, int64_t micros) {
    CivilTime time = calendar_time(micros);
    int64_t in_minute = micros % MICROS_PER_MINUTE;
    switch (unit) {
    case UNIT_MICROSECOND: return give_int(answer, in_minute);
    case UNIT_MILLISECOND: return give_fixed(answer, in_minute, 3, time.second * 1000.0 + time.micro / 1000.0);
    case UNIT_SECOND: return give_fixed(answer, in_minute, 6, time.second + time.micro / 1e6);
    case UNIT_MINUTE: return give_int(answer, time.minute);
    default: return give_int(answer, time.hour);
    }
}

static int zone_field(TimeUnit unit, int32_t offset) {
    return unit == UNIT_ZONE ? offset : unit == UNIT_ZONE_HOUR ? offset / SECONDS_PER_HOUR : offset / 60 % 60;
}

static int skip_year_zero(int year) { return year > 0 ? year : year - 1; }

static int64_t date_field(TimeUnit unit, int64_t days) {
    switch (unit) {
    case UNIT_DAY: return calendar_date(days).day;
    case UNIT_WEEK: return calendar_iso_week(days).week;
    case UNIT_MONTH: return calendar_date(days).month;
    case UNIT_QUARTER: return (calendar_date(days).month + 2) / 3;
    case UNIT_YEAR: return skip_year_zero(calendar_date(days).year);
    case UNIT_DECADE: return floor_divide(calendar_date(days).year, 10);
    case UNIT_CENTURY: return calendar_ordinal_span(calendar_date(days).year, 100);
    case UNIT_MILLENNIUM: return calendar_ordinal_span(calendar_date(days).year, 1000);
    case UNIT_WEEKDAY: return calendar_weekday(days);
    case UNIT_ISO_WEEKDAY: return calendar_iso_weekday(days);
    case UNIT_DAY_OF_YEAR: return calendar_day_of_year(days);
    case UNIT_ISO_YEAR: return skip_year_zero(calendar_iso_week(days).year);
    case UNIT_JULIAN: return days - JULIAN_EPOCH_DAYS;
    default: return (days - UNIX_EPOCH_DAYS) * SECONDS_PER_DAY;
    }
}

static bool give_julian(const Answer *answer, int64_t local) {
    int64_t day = timestamp_days(local) - JULIAN_EPOCH_DAYS, micros = timestamp_time(local);
    if (is_float(answer)) {
        int64_t seconds = micros / MICROS_PER_SECOND;
        return give_float(answer, (double)day +
                                      ((double)seconds + (double)(micros % MICROS_PER_SECOND) / 1e6) / SECONDS_PER_DAY);
    }
    Numeric whole = numeric_from_int(day), fraction = numeric_from_int(micros),
            divisor = numeric_from_int(MICROS_PER_DAY);
    return numeric_divide(&fraction, &divisor, answer->arena, &fraction, answer->error) &&
           numeric_add(&whole, &fraction, answer->arena, &answer->result->numerics[answer->row], answer->error);
}

static bool give_timestamp_field(const Answer *answer, TimeUnit unit, const TimeZone *zone, int64_t micros) {
    if (unit == UNIT_EPOCH) {
        Int128 elapsed = (Int128)micros - UNIX_EPOCH_MICROS;
        return give_fixed(answer, elapsed, 6, is_float(answer) ? (double)elapsed / 1e6 : 0);
    }
    if (is_among(unit, ZONE_UNITS)) return give_int(answer, zone_field(unit, zone_offset_at(zone, micros)->seconds));
    int64_t local = timestamp_wall_clock(zone, micros);
    if (is_among(unit, CLOCK_UNITS)) return give_clock_field(answer, unit, timestamp_time(local));
    return unit == UNIT_JULIAN ? give_julian(answer, local) : give_int(answer, date_field(unit, timestamp_days(local)));
}

static bool give_time_field(const Answer *answer, TimeUnit unit, Interval time) {
    if (unit == UNIT_EPOCH)
        return give_fixed(answer, timetz_utc(time), 6, (double)time.micros / 1e6 - timetz_offset(time));
    if (is_among(unit, ZONE_UNITS)) return give_int(answer, zone_field(unit, timetz_offset(time)));
    return give_clock_field(answer, unit, time.micros);
}

static bool give_interval_field(const Answer *answer, TimeUnit unit, Interval span) {
    enum { SECONDS_PER_YEAR = 31557600 /* 365.25 days */, SECONDS_PER_MONTH = DAYS_PER_MONTH * SECONDS_PER_DAY };
    int64_t years = span.months / 12, months = span.months % 12;
    switch (unit) {
    case UNIT_DAY: return give_int(answer, span.days);
    case UNIT_MONTH: return give_int(answer, months);
    case UNIT_QUARTER: return give_int(answer, months / 3 + 1);
    case UNIT_YEAR: return give_int(answer, years);
    case UNIT_DECADE: return give_int(answer, years / 10);
    case UNIT_CENTURY: return give_int(answer, years / 100);
    case UNIT_MILLENNIUM: return give_int(answer, years / 1000);
    case UNIT_EPOCH: {
        int64_t seconds[] = {years * SECONDS_PER_YEAR, months * SECONDS_PER_MONTH,
                             (int64_t)span.days * SECONDS_PER_DAY};
        return give_fixed(answer, (Int128)(seconds[0] + seconds[1] + seconds[2]) * MICROS_PER_SECOND + span.micros, 6,
                          (double)span.micros / 1e6 + (double)seconds[0] + (double)seconds[1] + (double)seconds[2]);
    }
    default: return give_clock_field(answer, unit, span.micros);
    }
}

static bool extract(const Call *call, Vector *result, Error *error) {
    const Vector *names = &call->args[0], *values = &call->args[1];
    bool widens_date = values->type == TYPE_DATE && result->storage == STORAGE_FLOAT; /* so date_part knows its hour */
    TypeId type = widens_date ? TYPE_TIMESTAMP : values->type;
    const TimeZone *zone = datetime_zone_for(call, type);
    bool is_timestamp = type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ;
    int supported = units_of(type);
    TimeUnit unit = UNIT_NONE;
    CALL_EACH_ROW (row, call) {
        const Answer answer = {result, row, call->arena, error};
        int64_t value = values->storage == STORAGE_INT ? values->ints[row] : 0;
        if (widens_date) TRY(timestamp_from_date(NULL, value, &value, error));
        if (datetime_needs_decoding(names, row_at)) TRY(decode_unit(names->texts[row], type, &unit, error));
        if (UNLIKELY(is_timestamp && !timestamp_is_finite(value))) {
            give_infinity(&answer, unit, value);
        } else if (UNLIKELY(!is_among(unit, supported))) {
            return unit_not_supported(names->texts[row], type, error);
        } else if (is_timestamp) {
            TRY(give_timestamp_field(&answer, unit, zone, value));
        } else if (type == TYPE_DATE) {
            TRY(date_is_finite(value) ? give_int(&answer, date_field(unit, value))
                                      : give_infinity(&answer, unit, value));
        } else if (type == TYPE_INTERVAL) {
            TRY(give_interval_field(&answer, unit, values->intervals[row]));
        } else {
            TRY(give_time_field(&answer, unit, type == TYPE_TIME ? timetz_make(value, 0) : values->intervals[row]));
        }
    }
    return true;
}

// clang-format off
#define EXTRACTION(type, flags) \
    {"extract", {TYPE_TEXT, type}, TYPE_NUMERIC, flags, .batch = extract}, \
    {"date_part", {TYPE_TEXT, type}, TYPE_FLOAT8, flags, .batch = extract}
// clang-format on

const Function datetime_extract_functions[] = {
    EXTRACTION(TYPE_DATE, 0),
    EXTRACTION(TYPE_TIME, 0),
    EXTRACTION(TYPE_TIMETZ, 0),
    EXTRACTION(TYPE_TIMESTAMP, 0),
    EXTRACTION(TYPE_TIMESTAMPTZ, FUNCTION_STABLE),
    EXTRACTION(TYPE_INTERVAL, 0),
    {0},
};
