/* engine/settings.h: a connection's settings: what SET changes and SHOW prints. Names ignore case. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

typedef struct Connection Connection;

/* A zeroed one has the defaults. The settings that types and functions read are in the connection's Environment. */
typedef struct Settings {
    bool without_pushdown;
    int64_t statement_timeout; /* milliseconds; 0 for none */
    int least_severity;        /* of the notices that the client is sent */
    const List *search_path;   /* of char; NULL for the default */
    Arena search_path_arena;
    struct SettingValue *values; /* those that have been set */
} Settings;

typedef enum SettingFlag {
    SETTING_LIST = 1 << 0,         /* SET may give it several values */
    SETTING_QUOTES_ITEMS = 1 << 1, /* which are names */
} SettingFlag;

typedef struct Setting Setting;

/* Checks a value, puts it into effect and writes it as SHOW will print it. On failure nothing has changed. */
typedef bool SettingApply(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                          Error *error);

struct Setting {
    const char *name;
    const char *initial; /* NULL stands for the connection's user */
    SettingApply *apply; /* NULL if it cannot be changed */
    const char *description;
    unsigned flags;
};

/* In order of name, ending with a zeroed entry. A custom setting, whose name has a dot, is not among them. */
extern const Setting setting_table[];

/* NULL if it is not in the table. */
const Setting *settings_find(const char *name);

/* NULL if there is no such setting. The value lasts until the setting changes. */
const char *settings_get(const Connection *connection, const char *name);

/* The same, but fails with 42704. */
MUST_CHECK const char *settings_require(const Connection *connection, const char *name, Error *error);

/* A NULL value is the default. A local one lasts until the transaction ends. */
MUST_CHECK bool settings_set(Connection *connection, const char *name, const char *value, bool is_local, Error *error);
MUST_CHECK bool settings_reset_all(Connection *connection, Error *error);
MUST_CHECK bool settings_end_transaction(Connection *connection, Error *error);

void settings_free(Settings *settings);
