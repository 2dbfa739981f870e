/* engine/setting_values.h: reads the kinds of value that settings take. `shown` gets one as SHOW will print it. */
#pragma once

#include "engine/settings.h"

typedef struct Unit {
    const char *name;
    double size; /* in the setting's own unit */
} Unit;

/* Largest first, and ending with a zeroed one. Times count milliseconds. */
extern const Unit no_units[], time_units[], byte_units[], kilobyte_units[];

typedef struct Quantity {
    const Unit *units;
    int64_t least, most;
} Quantity;

#define MOST_BYTES (INT64_C(1) << 50)
enum { KILOBYTE = 1024 };

/* Fails with 22023. */
bool setting_refuse(const Setting *setting, const char *value, Error *error);

/* The index of a word, in any case, among those before a NULL; or -1. */
int setting_find_word(const char *const *words, Text word);

MUST_CHECK bool setting_read_boolean(const Setting *setting, const char *value, bool *out, Buffer *shown, Error *error);
MUST_CHECK bool setting_read_choice(const Setting *setting, const char *value, const char *const *words, int *out,
                                    Buffer *shown, Error *error);
MUST_CHECK bool setting_read_quantity(const Setting *setting, const char *value, Quantity quantity, int64_t *out,
                                      Buffer *shown, Error *error);

/* Appends each name of a list with commas. */
MUST_CHECK bool setting_read_names(const Setting *setting, const char *value, Arena *arena, List *out, Error *error);
