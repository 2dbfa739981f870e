/* engine/settings.h: a connection's settings: what SET changes and SHOW prints. Names ignore case. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "engine/transaction.h"

/* The protocol has no field for nullability. Under weir.report_not_null, a notice with this code comes before a
 * RowDescription; its message has a 1 for each column that cannot be NULL, and a 0 for each other. */
#define NOT_NULL_NOTICE "00W01"

/* A zeroed one has the defaults. The settings that types and functions read are in the connection's Environment. */
typedef struct Settings {
    bool without_pushdown;
    bool reports_not_null;
    int64_t statement_timeout;                                 /* milliseconds; 0 for none */
    int64_t idle_session_timeout, idle_in_transaction_timeout; /* likewise; only the server reads them */
    int64_t relation_quota;                                    /* bytes; 0 for the default */
    int64_t relation_threshold; /* bytes, once it has been set; only the C library reads it */
    int least_severity;         /* of the notices that the client is sent */
    const List *search_path;    /* of char; NULL for the default */
    Arena search_path_arena;
    Buffer default_search_path; /* as it was last shown */
    TransactionMode default_mode;
    struct SettingValue *values;   /* those that have been set */
    struct SettingChange *changes; /* made in this transaction, newest first */
    size_t change_count, last_mark;
} Settings;

typedef enum SettingFlag {
    SETTING_LIST = 1 << 0,            /* SET may give it several values */
    SETTING_QUOTES_ITEMS = 1 << 1,    /* which are names */
    SETTING_REPORTED = 1 << 2,        /* the protocol tells the client its value */
    SETTING_OF_TRANSACTION = 1 << 3,  /* the transaction keeps its value */
    SETTING_IN_MILLISECONDS = 1 << 4, /* these two give the unit in which pg_settings counts it */
    SETTING_IN_KILOBYTES = 1 << 5,

} SettingFlag;

typedef struct Setting Setting;

/* Checks a value, puts it into effect and writes it as SHOW will print it. On failure nothing has changed. */
typedef bool SettingApply(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                          Error *error);

struct Setting {
    const char *name;
    const char *initial;
    SettingApply *apply; /* NULL if it cannot be changed */
    const char *description;
    unsigned flags;
    const char *(*show)(Connection *connection); /* optional: works the value out; NULL leaves the stored one */
};

/* In order of name, ending with a zeroed entry. A custom setting, whose name has a dot, is not among them. */
extern const Setting setting_table[];

/* A size such as "512MB", for an option of this name. A bare number counts kilobytes, as in PostgreSQL. */
MUST_CHECK bool settings_read_size(const char *name, const char *value, int64_t *bytes, Error *error);

/* NULL if it is not in the table. */
const Setting *settings_find(const char *name);

/* NULL if there is no such setting. The value lasts until the setting is changed or asked for again. */
const char *settings_get(Connection *connection, const char *name);

/* The same, but fails with 42704. */
MUST_CHECK const char *settings_require(Connection *connection, const char *name, Error *error);

/* A NULL value is the default. A local one lasts until the transaction ends. */
MUST_CHECK bool settings_set(Connection *connection, const char *name, const char *value, bool is_local, Error *error);
MUST_CHECK bool settings_reset_all(Connection *connection, Error *error);

/* Sets it for good, and makes that the value that RESET goes back to: for a client's startup parameters. */
MUST_CHECK bool settings_set_default(Connection *connection, const char *name, const char *value, Error *error);

/* What settings_set_default made it, or NULL. */
const char *settings_reset_value(const Connection *connection, const char *name);

/* A mark is a point in the transaction to which the settings can go back; 0 is its start. */
size_t settings_mark(Settings *settings);
void settings_roll_back(Connection *connection, size_t mark);

/* Keeps the transaction's changes, except the local ones. */
void settings_commit(Connection *connection);

void settings_free(Settings *settings);
