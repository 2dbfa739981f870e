/* types/datetime/words.h: the words of date, time and interval literals, and the names of units. */
#pragma once

#include "base/text.h"

typedef enum TimeUnit {
    UNIT_NONE,
    UNIT_MICROSECOND,
    UNIT_MILLISECOND,
    UNIT_SECOND,
    UNIT_MINUTE,
    UNIT_HOUR,
    UNIT_DAY,
    UNIT_WEEK,
    UNIT_MONTH,
    UNIT_QUARTER,
    UNIT_YEAR,
    UNIT_DECADE,
    UNIT_CENTURY,
    UNIT_MILLENNIUM,
    UNIT_ZONE,
    UNIT_ZONE_HOUR,
    UNIT_ZONE_MINUTE,
    /* Only word_find knows the rest. */
    UNIT_WEEKDAY,
    UNIT_ISO_WEEKDAY,
    UNIT_DAY_OF_YEAR,
    UNIT_ISO_YEAR,
    UNIT_JULIAN,
    UNIT_EPOCH,
    UNIT_CLOCK, /* what follows ISO 8601's T */
} TimeUnit;

typedef enum WordKind {
    WORD_NONE,
    WORD_FILLER,
    WORD_MONTH, /* 1 to 12 */
    WORD_WEEKDAY,
    WORD_MERIDIEM, /* the hours to add */
    WORD_ERA,      /* 1 for BC */
    WORD_LABEL,    /* the TimeUnit of the number that follows */
    WORD_DAYLIGHT,
    /* The rest stand for a moment. */
    WORD_NOW,
    WORD_TODAY, /* the days to add */
    WORD_MIDNIGHT,
    WORD_EPOCH,
    WORD_INFINITY, /* the sign */
} WordKind;

typedef struct Word {
    WordKind kind;
    int value;
} Word;

/* Both ignore case. */
Word word_find(Text name);
TimeUnit unit_find(Text name);
