/* types/datetime/zone.h: time zones, from the system's tzdata. A NULL zone is UTC. Offsets are seconds east of it. */
#pragma once

#include "base/list.h"
#include "types/environment.h"

enum { ZONE_MAX_NAME = 255 };

typedef struct ZoneOffset {
    int32_t seconds;
    bool is_daylight;
    const char *abbreviation;
} ZoneOffset;

/* The zone that `SET TimeZone` means by this name. It lasts as long as the environment. Fails with 22023. */
MUST_CHECK bool zone_find(Environment *environment, Text name, const TimeZone **out, Error *error);

/* A tzdata name in any case, or a POSIX rule. Gives NULL for anything else, so it fails only for want of memory. */
MUST_CHECK bool zone_lookup(Environment *environment, Text name, const TimeZone **out, Error *error);

/* Appends the names in tzdata. zone_lookup finds no zone for a few of them. */
MUST_CHECK bool zone_list_names(Arena *arena, List *out, Error *error);

/* Fails with 22023. */
bool zone_not_recognized(Text name, Error *error);

/* As SHOW TimeZone prints it. */
const char *zone_name(const TimeZone *zone);

/* Whether its offset is 0 at all times. */
bool zone_is_utc(const TimeZone *zone);

/* Whether it has only ever had one offset. */
bool zone_is_fixed(const TimeZone *zone);

/* The offset in force at a finite timestamptz. */
const ZoneOffset *zone_offset_at(const TimeZone *zone, int64_t instant);

/* The offset that a wall clock's reading implies. One that was skipped or repeated is taken as the later instant. */
int32_t zone_offset_of_local(const TimeZone *zone, int64_t days, int64_t micros);

/* What an upper-case abbreviation last meant in the zone by that instant, or else first meant; or NULL. */
const ZoneOffset *zone_offset_named(const TimeZone *zone, const char *abbreviation, int64_t instant);

/* The system clock, as a timestamptz. */
int64_t timestamp_now(void);
