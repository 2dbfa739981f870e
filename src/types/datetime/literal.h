/* types/datetime/literal.h: reads a date, a time or both, in any of the spellings that PostgreSQL accepts. */
#pragma once

#include "types/value.h"

typedef struct Moment {
    int infinity;   /* -1 or 1 for those two words, and then nothing else is set */
    int64_t days;   /* not yet checked against a type's range */
    int64_t micros; /* since midnight */
    int32_t offset; /* seconds east of UTC, as written or from the session's zone; only for the types that have one */
} Moment;

MUST_CHECK bool literal_read(Environment *environment, TypeId type, Text text, Moment *out, Error *error);

/* The quick way, for the plain ISO forms that sources send. Declines all others, and all that have a fault. */
bool literal_read_iso(const Environment *environment, TypeId type, Text text, Moment *out);
