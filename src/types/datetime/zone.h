/* types/datetime/zone.h: time zones, from the system's tzdata. */
#pragma once

#include "types/environment.h"

/* The zone that `SET TimeZone` means by this name. It lasts as long as the environment. Fails with 22023. */
MUST_CHECK bool zone_find(Environment *environment, Text name, const TimeZone **out, Error *error);

/* As SHOW TimeZone prints it. NULL is UTC. */
const char *zone_name(const TimeZone *zone);

/* Whether its offset is 0 at all times. */
bool zone_is_utc(const TimeZone *zone);

/* The system clock, as a timestamptz. */
int64_t timestamp_now(void);
