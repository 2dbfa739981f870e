/* types/datetime/zone_reference.h: a zone as a literal or AT TIME ZONE names it, which may be by an abbreviation. */
#pragma once

#include "types/datetime/zone.h"

typedef struct ZoneAbbreviation {
    const char *name; /* in upper case */
    int16_t minutes;  /* east of UTC */
    bool is_daylight;
    const char *zone; /* set instead for one whose meaning has changed over the years */
} ZoneAbbreviation;

typedef struct ZoneReference {
    const TimeZone *zone;     /* NULL for a fixed offset */
    const char *abbreviation; /* if set, the zone's offset of this name is meant, whatever the season */
    int32_t seconds;          /* the fixed offset, east of UTC */
} ZoneReference;

/* In any case. NULL if there is none. */
const ZoneAbbreviation *zone_abbreviation_find(Text name);

MUST_CHECK bool zone_reference_of(Environment *environment, const ZoneAbbreviation *abbreviation, ZoneReference *out,
                                  Error *error);

/* An abbreviation, or else a zone. Fails with 22023. */
MUST_CHECK bool zone_reference_find(Environment *environment, Text name, ZoneReference *out, Error *error);

/* As zone_offset_at and zone_offset_of_local. */
int32_t zone_reference_at(const ZoneReference *reference, int64_t instant);
int32_t zone_reference_of_local(const ZoneReference *reference, int64_t days, int64_t micros);
