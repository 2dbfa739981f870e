/* types/datetime/zone_rule.c: POSIX TZ strings, which users may give as zones and which end each tzdata file. */
#include "types/datetime/calendar.h"
#include "types/datetime/zone_data.h"

static bool accept(const char **at, char c) {
    if (**at != c) return false;
    ++*at;
    return true;
}

static bool read_number(const char **at, int least, int most, int *out) {
    TRY(ascii_is_digit(**at));
    for (*out = 0; ascii_is_digit(**at); ++*at) {
        *out = *out * 10 + (**at - '0');
        TRY(*out <= most);
    }
    return *out >= least;
}

static bool read_name(const char **at, Text *name) {
    bool is_quoted = accept(at, '<');
    *name = (Text){*at, strcspn(*at, is_quoted ? ">" : "0123456789,+-")};
    *at += name->length;
    return !is_quoted || accept(at, '>');
}

static bool read_duration(const char **at, int32_t *out) {
    bool is_negative = accept(at, '-');
    if (!is_negative) accept(at, '+');
    int hours = 0, minutes = 0, seconds = 0;
    TRY(read_number(at, 0, 7 * 24 - 1, &hours));
    if (accept(at, ':')) {
        TRY(read_number(at, 0, 59, &minutes));
        if (accept(at, ':')) TRY(read_number(at, 0, 60, &seconds));
    }
    *out = (hours * SECONDS_PER_HOUR + minutes * 60 + seconds) * (is_negative ? -1 : 1);
    return true;
}

/* POSIX counts westward. */
static bool read_offset(const char **at, ZoneOffset *offset) {
    TRY(read_duration(at, &offset->seconds));
    offset->seconds = -offset->seconds;
    return true;
}

static bool read_change(const char **at, ZoneChange *change) {
    TRY(accept(at, ','));
    if (accept(at, 'M')) {
        change->kind = CHANGE_ON_WEEKDAY;
        TRY(read_number(at, 1, 12, &change->month) && accept(at, '.') && read_number(at, 1, 5, &change->week) &&
            accept(at, '.') && read_number(at, 0, 6, &change->day));
    } else {
        bool skips_leap = accept(at, 'J');
        change->kind = skips_leap ? CHANGE_ON_DAY_WITHOUT_LEAP : CHANGE_ON_DAY;
        TRY(read_number(at, skips_leap ? 1 : 0, 365, &change->day));
    }
    change->seconds = 2 * SECONDS_PER_HOUR;
    return !accept(at, '/') || read_duration(at, &change->seconds);
}

static bool read_rule(const char *at, ZoneRule *rule, Text *standard_name, Text *daylight_name) {
    TRY(read_name(&at, standard_name) && read_offset(&at, &rule->standard));
    if (*at == '\0') return true;
    TRY(read_name(&at, daylight_name) && daylight_name->length > 0);
    rule->has_daylight = true;
    rule->daylight = (ZoneOffset){rule->standard.seconds + SECONDS_PER_HOUR, true, NULL};
    if (*at != '\0' && *at != ',') TRY(read_offset(&at, &rule->daylight));
    if (*at == '\0') at = ",M3.2.0,M11.1.0"; /* PostgreSQL assumes the dates of the United States */
    return read_change(&at, &rule->start) && read_change(&at, &rule->end) && *at == '\0';
}

bool zone_rule_parse(const char *text, Arena *arena, const ZoneRule **out, Error *error) {
    ZoneRule rule = {0};
    Text standard_name = {0}, daylight_name = {0};
    *out = NULL;
    if (!read_rule(text, &rule, &standard_name, &daylight_name)) return true;
    TRY(rule.standard.abbreviation = arena_string(arena, standard_name, error));
    TRY(rule.daylight.abbreviation = arena_string(arena, daylight_name, error));
    TRY(*out = arena_copy(arena, &rule, sizeof rule, error));
    return true;
}

static int64_t change_day(const ZoneChange *change, int year) {
    if (change->kind == CHANGE_ON_DAY) return calendar_days(year, 1, change->day + 1);
    if (change->kind == CHANGE_ON_DAY_WITHOUT_LEAP) {
        return calendar_days(year, 1, change->day + (change->day >= 60 && calendar_is_leap(year)));
    }
    int64_t first = calendar_days(year, change->month, 1);
    int later = (change->day - calendar_weekday(first) + 7) % 7 + (change->week - 1) * 7;
    return first + (later < calendar_month_length(year, change->month) ? later : later - 7);
}

static int64_t change_time(const ZoneChange *change, int year, const ZoneOffset *before) {
    return (change_day(change, year) - UNIX_EPOCH_DAYS) * SECONDS_PER_DAY + change->seconds - before->seconds;
}

ZonePeriod zone_rule_period(const ZoneRule *rule, int64_t time) {
    ZonePeriod period = {&rule->standard, INT64_MAX};
    if (!rule->has_daylight) return period;
    int this_year = calendar_date(floor_divide(time, SECONDS_PER_DAY) + UNIX_EPOCH_DAYS).year;
    int64_t latest = INT64_MIN;
    for (int year = this_year - 1; year <= this_year + 1; year++) {
        const ZoneTransition changes[] = {{change_time(&rule->start, year, &rule->standard), &rule->daylight},
                                          {change_time(&rule->end, year, &rule->daylight), &rule->standard}};
        for (size_t i = 0; i < COUNT_OF(changes); i++) {
            if (changes[i].time > time) {
                period.end = MIN(period.end, changes[i].time);
            } else if (changes[i].time >= latest) {
                latest = changes[i].time;
                period.offset = changes[i].offset;
            }
        }
    }
    return period;
}
