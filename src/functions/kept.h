/* functions/kept.h: a value that a state replaces again and again, without its memory growing each time.
 * A zeroed one holds nothing yet; read as a numeric, it is 0. */
#pragma once

#include "types/value.h"

typedef struct KeptValue {
    Value value;
    char *room;
    size_t capacity;
} KeptValue;

/* `value` may point into what is kept now. Values read from `kept` earlier become invalid. */
MUST_CHECK bool kept_replace(KeptValue *kept, Storage storage, Value value, Arena *arena, Error *error);
