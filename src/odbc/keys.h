/* odbc/keys.h: the keys of a connection, from its connection string and its DSN. */
#pragma once

#include "base/list.h"

typedef enum Key {
    KEY_DSN,
    KEY_DRIVER,
    KEY_DESCRIPTION,
    KEY_SERVER,
    KEY_PORT,
    KEY_DATABASE,
    KEY_UID,
    KEY_PWD,
    KEY_SSLMODE,
    KEY_SSLROOTCERT,
    KEY_CATALOG,
    KEY_SOURCES,
    KEY_EXTENSIONS,
    KEY_SETTINGS,
    KEY_TEXT_SIZE,
    KEY_CONFORMANCE,
    KEY_COUNT,
} Key;

typedef struct Keys {
    const char *values[KEY_COUNT]; /* NULL if not given */
    bool has_unknown;
} Keys;

/* Reads KEY=VALUE;KEY={VALUE};... The first of a repeated key counts. */
MUST_CHECK bool keys_parse(Arena *arena, const char *text, Keys *keys, Error *error);

/* Takes the keys not yet given from the DSN in odbc.ini, if one is named. */
MUST_CHECK bool keys_read_dsn(Arena *arena, Keys *keys, Error *error);

/* Splits a key's value at blanks, except within single quotes, where two quotes stand for one. */
MUST_CHECK bool keys_split_words(Arena *arena, const Keys *keys, Key key, List *words, Error *error);

static inline bool keys_have(const Keys *keys, Key key) { return keys->values[key] != NULL && *keys->values[key]; }
