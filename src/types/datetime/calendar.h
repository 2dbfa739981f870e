/* types/datetime/calendar.h: the proleptic Gregorian calendar, with no time zone.
 * Days and microseconds count from 2000-01-01. Year 0 is 1 BC. */
#pragma once

#include "base/compiler.h"

#define MICROS_PER_SECOND INT64_C(1000000)
#define MICROS_PER_MINUTE INT64_C(60000000)
#define MICROS_PER_HOUR INT64_C(3600000000)
#define MICROS_PER_DAY INT64_C(86400000000)

enum {
    SECONDS_PER_HOUR = 3600,
    SECONDS_PER_DAY = 86400,
    DAYS_PER_MONTH = 30, /* wherever an interval's months must be weighed against its days */
    UNIX_EPOCH_DAYS = -10957,
    UNIX_EPOCH_SECONDS = UNIX_EPOCH_DAYS * SECONDS_PER_DAY,
    JULIAN_EPOCH_DAYS = -2451545,   /* 4714-11-24 BC, which is also the first date and timestamp */
    DATE_END_DAYS = 2145031949,     /* 5874898-01-01 */
    TIMESTAMP_END_DAYS = 106751983, /* 294277-01-01 */
    DATE_MINUS_INFINITY = INT32_MIN,
    DATE_INFINITY = INT32_MAX,
};

#define TIMESTAMP_MINUS_INFINITY INT64_MIN
#define TIMESTAMP_INFINITY INT64_MAX
#define UNIX_EPOCH_MICROS (UNIX_EPOCH_DAYS * MICROS_PER_DAY)

typedef struct CivilDate {
    int year, month, day;
} CivilDate;

typedef struct CivilTime {
    int64_t hour; /* any number in an interval */
    int minute, second, micro;
} CivilTime;

typedef struct IsoWeek {
    int year, week;
} IsoWeek;

extern const char *const calendar_month_names[12];
extern const char *const calendar_weekday_names[7]; /* from Sunday */

/* These two round down, for a positive divisor. */
static inline int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }
static inline int64_t floor_modulo(int64_t a, int64_t b) { return a % b + (a % b < 0 ? b : 0); }

static inline bool date_is_finite(int64_t days) { return days != DATE_MINUS_INFINITY && days != DATE_INFINITY; }
static inline bool date_in_range(int64_t days) { return days >= JULIAN_EPOCH_DAYS && days < DATE_END_DAYS; }

static inline bool timestamp_is_finite(int64_t micros) {
    return micros != TIMESTAMP_MINUS_INFINITY && micros != TIMESTAMP_INFINITY;
}

static inline bool timestamp_in_range(Int128 micros) {
    return micros >= JULIAN_EPOCH_DAYS * MICROS_PER_DAY && micros < TIMESTAMP_END_DAYS * MICROS_PER_DAY;
}

static inline int64_t timestamp_days(int64_t micros) { return floor_divide(micros, MICROS_PER_DAY); }
static inline int64_t timestamp_time(int64_t micros) { return floor_modulo(micros, MICROS_PER_DAY); }

static inline bool calendar_is_leap(int64_t year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

/* The year as it is written, before "BC" or not. */
static inline int calendar_era_year(int year) { return year > 0 ? year : 1 - year; }

/* 0 is Sunday. */
static inline int calendar_weekday(int64_t days) { return (int)floor_modulo(days + 6, 7); }
static inline int64_t calendar_monday(int64_t days) { return days - floor_modulo(days + 5, 7); }

/* 1 is Monday. */
static inline int64_t calendar_iso_weekday(int64_t days) { return days - calendar_monday(days) + 1; }

/* Both conversions start the year in March, so that the leap day comes last, and count in cycles of 400 years. */
enum { DAYS_PER_CYCLE = 146097, DAYS_BEFORE_MARCH_2000 = 60 };

/* The month must be from 1 to 12. The day may run past its ends. */
static inline int64_t calendar_days(int64_t year, int month, int64_t day) {
    int64_t years = year - 2000 - (month <= 2);
    int64_t in_cycle = floor_modulo(years, 400);
    int before_month = (153 * (month > 2 ? month - 3 : month + 9) + 2) / 5;
    return floor_divide(years, 400) * DAYS_PER_CYCLE + in_cycle * 365 + in_cycle / 4 - in_cycle / 100 + before_month +
           day - 1 + DAYS_BEFORE_MARCH_2000;
}

static inline CivilDate calendar_date(int64_t days) {
    days -= DAYS_BEFORE_MARCH_2000;
    unsigned in_cycle = (unsigned)floor_modulo(days, DAYS_PER_CYCLE);
    unsigned years = (in_cycle - in_cycle / 1460 + in_cycle / 36524 - in_cycle / 146096) / 365;
    unsigned in_year = in_cycle - (years * 365 + years / 4 - years / 100);
    unsigned months = (5 * in_year + 2) / 153;
    return (CivilDate){(int)(2000 + floor_divide(days, DAYS_PER_CYCLE) * 400 + years + (months >= 10)),
                       (int)(months < 10 ? months + 3 : months - 9), (int)(in_year - (153 * months + 2) / 5 + 1)};
}

/* Every field has the sign of `micros`. */
static inline CivilTime calendar_time(int64_t micros) {
    return (CivilTime){micros / MICROS_PER_HOUR, (int)(micros / MICROS_PER_MINUTE % 60),
                       (int)(micros / MICROS_PER_SECOND % 60), (int)(micros % MICROS_PER_SECOND)};
}

/* The hour must be small enough for the sum to fit. */
static inline int64_t calendar_micros(CivilTime time) {
    return ((time.hour * 60 + time.minute) * 60 + time.second) * MICROS_PER_SECOND + time.micro;
}

int calendar_month_length(int64_t year, int month);
bool calendar_date_is_valid(CivilDate date);

/* Allows 24:00:00 and a leap second. */
bool calendar_time_is_valid(CivilTime time);

/* From 1. */
int calendar_day_of_year(int64_t days);

/* Stops at the last day of a shorter month. */
int64_t calendar_add_months(int64_t days, int64_t months);

IsoWeek calendar_iso_week(int64_t days);

/* The Monday that starts an ISO week. */
int64_t calendar_iso_week_start(int64_t year, int64_t week);

/* The century (for a span of 100) or millennium of a year. There is no 0th. */
int calendar_ordinal_span(int year, int span);
