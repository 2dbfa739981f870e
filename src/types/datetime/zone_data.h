/* types/datetime/zone_data.h: what a zone is made of, and the two readers that make one. Times are Unix seconds. */
#pragma once

#include "types/datetime/zone.h"

/* When in each year the clocks change. */
typedef struct ZoneChange {
    enum { CHANGE_ON_WEEKDAY, CHANGE_ON_DAY, CHANGE_ON_DAY_WITHOUT_LEAP } kind;
    int month, week, day; /* week 5 is the last */
    int32_t seconds;      /* after midnight, on the clock that is being left */
} ZoneChange;

typedef struct ZoneRule {
    ZoneOffset standard, daylight;
    bool has_daylight;
    ZoneChange start, end;
} ZoneRule;

typedef struct ZoneTransition {
    int64_t time;
    const ZoneOffset *offset;
} ZoneTransition;

struct TimeZone {
    const char *name;
    const ZoneOffset *initial;
    const ZoneTransition *transitions; /* ascending */
    size_t transition_count;
    const ZoneRule *rule; /* for all times from the last transition on; may be NULL */
};

/* The offset at some time, and when it next changes: INT64_MAX for never. */
typedef struct ZonePeriod {
    const ZoneOffset *offset;
    int64_t end;
} ZonePeriod;

/* Reads a POSIX TZ string such as "CET-1CEST,M3.5.0,M10.5.0/3". Gives NULL if it is none. */
MUST_CHECK bool zone_rule_parse(const char *text, Arena *arena, const ZoneRule **out, Error *error);
ZonePeriod zone_rule_period(const ZoneRule *rule, int64_t time);

/* Gives NULL if tzdata has no usable zone of that name. */
MUST_CHECK bool zone_file_load(Text name, Arena *arena, const TimeZone **out, Error *error);
