/* types/datetime/zone.c: finds zones by name, and their offsets by time. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "types/datetime/calendar.h"
#include "types/datetime/interval.h"
#include "types/datetime/scan.h"
#include "types/datetime/zone_data.h"

/* These two work without tzdata. */
static const TimeZone utc = {"UTC", &(const ZoneOffset){0, false, "UTC"}};
static const TimeZone gmt = {"GMT", &(const ZoneOffset){0, false, "GMT"}};

static bool make_from_rule(const char *name, Arena *arena, const TimeZone **out, Error *error) {
    const ZoneRule *rule = NULL;
    TRY(zone_rule_parse(name, arena, &rule, error));
    if (rule == NULL) return true;
    TimeZone zone = {.name = arena_strdup(arena, name, error), .initial = &rule->standard, .rule = rule};
    return zone.name && (*out = arena_copy(arena, &zone, sizeof zone, error));
}

bool zone_lookup(Environment *environment, Text name, const TimeZone **out, Error *error) {
    *out = NULL;
    if (name.length == 0 || name.length > ZONE_MAX_NAME) return true;
    char upper[ZONE_MAX_NAME + 1];
    for (size_t i = 0; i < name.length; i++) upper[i] = ascii_upper(name.data[i]);
    upper[name.length] = '\0';
    Text key = {upper, name.length};

    *out = text_is(key, utc.name) ? &utc : text_is(key, gmt.name) ? &gmt : map_get(&environment->zones, key);
    if (*out != NULL) return true;
    Arena *arena = &environment->arena;
    TRY(zone_file_load(key, arena, out, error));
    if (*out == NULL) TRY(make_from_rule(upper, arena, out, error));
    return *out == NULL ||
           (arena_copy_text(arena, key, &key, error) && map_put(arena, &environment->zones, key, *out, error));
}

bool zone_not_recognized(Text name, Error *error) {
    return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "time zone \"%.*s\" not recognized", TEXT_ARGS(name));
}

/* Spells an offset as a POSIX rule: "<+05:30>-05:30". */
static bool lookup_offset(Environment *environment, double seconds, const TimeZone **out, Error *error) {
    if (fabs(seconds) > INT32_MAX) return true;
    int size = abs((int)seconds);
    char clock[32], name[80];
    int length = snprintf(clock, sizeof clock, "%02d:%02d:%02d", size / SECONDS_PER_HOUR, size / 60 % 60, size % 60);
    clock[length - (size % SECONDS_PER_HOUR == 0 ? 6 : size % 60 == 0 ? 3 : 0)] = '\0';
    bool is_west = seconds <= -1;
    snprintf(name, sizeof name, "<%c%s>%c%s", is_west ? '-' : '+', clock, is_west ? '+' : '-', clock);
    return zone_lookup(environment, text_of(name), out, error);
}

static bool read_hours(Text text, double *hours) {
    char copy[64];
    TRY(text.length > 0 && text.length < sizeof copy);
    memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    const char *at = copy;
    return scan_real(&at, hours) && *at == '\0';
}

/* What stands between the quotes of INTERVAL '...'. */
static bool read_interval_literal(Text text, Text *inside) {
    size_t keyword = strlen("interval");
    TRY(text.length > keyword && text_is_folded(text_slice(text, 0, keyword), "interval"));
    text = text_trim(text_slice(text, keyword, text.length));
    TRY(text.length >= 2 && text.data[0] == '\'' && text.data[text.length - 1] == '\'');
    *inside = text_slice(text, 1, text.length - 1);
    return true;
}

bool zone_find(Environment *environment, Text name, const TimeZone **out, Error *error) {
    const TimeZone *zone = NULL;
    Text literal;
    double hours = 0;
    if (read_interval_literal(name, &literal)) {
        Interval span;
        TRY(interval_parse(literal, INTERVAL_ALL_FIELDS, environment->interval_style, &span, error));
        int64_t seconds = span.micros / MICROS_PER_SECOND;
        if (span.months == 0 && span.days == 0) TRY(lookup_offset(environment, (double)seconds, &zone, error));
    } else if (read_hours(name, &hours)) {
        TRY(lookup_offset(environment, hours * SECONDS_PER_HOUR, &zone, error));
    } else {
        TRY(zone_lookup(environment, name, &zone, error));
    }
    if (zone == NULL) {
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid value for parameter \"TimeZone\": \"%.*s\"",
                         TEXT_ARGS(name));
    }
    *out = zone;
    return true;
}

const char *zone_name(const TimeZone *zone) { return (zone ? zone : &utc)->name; }

bool zone_is_fixed(const TimeZone *zone) {
    if (zone == NULL) return true;
    for (size_t i = 0; i < zone->transition_count; i++)
        TRY(zone->transitions[i].offset->seconds == zone->initial->seconds);
    return zone->rule == NULL || !zone->rule->has_daylight;
}

bool zone_is_utc(const TimeZone *zone) { return zone == NULL || (zone->initial->seconds == 0 && zone_is_fixed(zone)); }

static int64_t unix_time(int64_t instant) { return floor_divide(instant, MICROS_PER_SECOND) - UNIX_EPOCH_SECONDS; }

static size_t transitions_passed(const TimeZone *zone, int64_t time) {
    size_t low = 0, high = zone->transition_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (zone->transitions[middle].time <= time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static ZonePeriod period_at(const TimeZone *zone, int64_t time) {
    size_t passed = transitions_passed(zone, time);
    bool is_past_all = passed == zone->transition_count;
    if (is_past_all && zone->rule) return zone_rule_period(zone->rule, time);
    return (ZonePeriod){passed ? zone->transitions[passed - 1].offset : zone->initial,
                        is_past_all ? INT64_MAX : zone->transitions[passed].time};
}

const ZoneOffset *zone_offset_at(const TimeZone *zone, int64_t instant) {
    return zone ? period_at(zone, unix_time(instant)).offset : utc.initial;
}

int32_t zone_offset_of_local(const TimeZone *zone, int64_t days, int64_t micros) {
    if (zone == NULL) return 0;
    /* Changes lie days apart, so only the first one since yesterday can matter. */
    int64_t reading = days * SECONDS_PER_DAY + unix_time(micros);
    ZonePeriod before = period_at(zone, reading - SECONDS_PER_DAY);
    if (before.end > reading + SECONDS_PER_DAY) return before.offset->seconds;
    int32_t after = period_at(zone, before.end).offset->seconds;
    return reading - after >= before.end ? after : before.offset->seconds;
}

const ZoneOffset *zone_offset_named(const TimeZone *zone, const char *abbreviation, int64_t instant) {
    int64_t time = unix_time(instant);
    const ZoneOffset *found = NULL;
    for (size_t i = 0; i < zone->transition_count; i++) {
        const ZoneTransition *transition = &zone->transitions[i];
        if (found && transition->time > time) break;
        if (string_equal(transition->offset->abbreviation, abbreviation)) found = transition->offset;
    }
    return found;
}

int64_t timestamp_now(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * MICROS_PER_SECOND + now.tv_nsec / 1000 + UNIX_EPOCH_MICROS;
}
