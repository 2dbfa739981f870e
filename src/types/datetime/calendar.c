/* types/datetime/calendar.c: months, weeks and their names. */
#include "types/datetime/calendar.h"

const char *const calendar_month_names[12] = {"January", "February", "March",     "April",   "May",      "June",
                                              "July",    "August",   "September", "October", "November", "December"};
const char *const calendar_weekday_names[7] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                               "Thursday", "Friday", "Saturday"};

int calendar_month_length(int64_t year, int month) {
    static const uint8_t lengths[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return lengths[month - 1] + (month == 2 && calendar_is_leap(year));
}

bool calendar_date_is_valid(CivilDate date) {
    return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
           date.day <= calendar_month_length(date.year, date.month);
}

bool calendar_time_is_valid(CivilTime time) {
    return time.hour >= 0 && time.hour <= 24 && time.minute >= 0 && time.minute < 60 && time.second >= 0 &&
           time.second <= 60 && time.micro >= 0 && time.micro <= MICROS_PER_SECOND &&
           calendar_micros(time) <= MICROS_PER_DAY;
}

int calendar_day_of_year(int64_t days) { return (int)(days - calendar_days(calendar_date(days).year, 1, 0)); }

int64_t calendar_add_months(int64_t days, int64_t months) {
    CivilDate date = calendar_date(days);
    months += date.month - 1;
    int64_t year = date.year + floor_divide(months, 12);
    int month = (int)floor_modulo(months, 12) + 1;
    int length = calendar_month_length(year, month);
    return calendar_days(year, month, MIN(date.day, length));
}

/* A week belongs to the year of its Thursday. */
IsoWeek calendar_iso_week(int64_t days) {
    int64_t thursday = calendar_monday(days) + 3;
    int year = calendar_date(thursday).year;
    return (IsoWeek){year, (int)((thursday - calendar_days(year, 1, 1)) / 7 + 1)};
}

int64_t calendar_iso_week_start(int64_t year, int64_t week) {
    return calendar_monday(calendar_days(year, 1, 4)) + (week - 1) * 7;
}

int calendar_ordinal_span(int year, int span) { return year > 0 ? (year + span - 1) / span : -((span - year) / span); }
