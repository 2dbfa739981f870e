/* functions/kept.h: values that the state of an aggregate or a table function keeps from row to row. */
#pragma once

#include "types/value.h"

/* One that is replaced again and again, without its memory growing each time. A zeroed one holds nothing yet; read as a
 * numeric, it is 0. */
typedef struct KeptValue {
    Value value;
    char *room;
    size_t capacity;
} KeptValue;

/* `value` may point into what is kept now. Values read from `kept` earlier become invalid. */
MUST_CHECK bool kept_replace(KeptValue *kept, Storage storage, Value value, Arena *arena, Error *error);

/* A text that grows at its end. What was read from it earlier stays valid. */
typedef struct KeptText {
    char *data; /* NULL before the first append */
    size_t length, capacity;
} KeptText;

/* Fails with 54000 beyond the longest value. */
MUST_CHECK bool kept_append(KeptText *kept, Text text, Arena *arena, Error *error);
