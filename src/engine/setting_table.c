/* engine/setting_table.c: every setting, with the values that it takes and what it changes. */

#include "base/workers.h"
#include "engine/access.h"
#include "engine/binding.h"
#include "engine/names.h"
#include "engine/relations/store.h"
#include "engine/setting_values.h"
#include "types/datetime/zone.h"

/* PostgreSQL's default, which some clients set. In Weir it means public and then every source. */
#define DEFAULT_SEARCH_PATH "\"$user\", public"

#define MOST_ROWS (INT64_C(1) << 50)

static bool fail_unsupported(const Setting *setting, const char *value, Error *error) {
    error_write(error, 0, SQLSTATE_NOT_SUPPORTED, "%s \"%s\" is not supported", setting->name, value);
    return error_hint(error, "It is always %s.", setting->initial);
}

static bool apply_text(Connection *connection, const Setting *setting, const char *value, Buffer *shown, Error *error) {
    buffer_append_string(shown, value);
    return true;
}

static bool apply_unused_switch(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                                Error *error) {
    bool on = false;
    return setting_read_boolean(setting, value, &on, shown, error);
}

static bool apply_always_on(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                            Error *error) {
    bool on = false;
    return setting_read_boolean(setting, value, &on, shown, error) && (on || fail_unsupported(setting, value, error));
}

static bool apply_encoding(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                           Error *error) {
    for (const char *at = value; *at != '\0'; at++)
        if (ascii_is_alpha(*at) || ascii_is_digit(*at)) buffer_append_char(shown, *at);
    /* SQL_ASCII asks for no conversion, which is what every client gets. */
    bool is_raw = text_is_folded(buffer_text(shown), "sqlascii");
    if (!is_raw && setting_find_word(NAMES("utf8", "unicode"), buffer_text(shown)) < 0)
        return fail_unsupported(setting, value, error);
    buffer_clear(shown);
    return apply_text(connection, setting, is_raw ? "SQL_ASCII" : setting->initial, shown, error);
}

static bool apply_pushdown(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                           Error *error) {
    bool on = false;
    TRY(setting_read_boolean(setting, value, &on, shown, error));
    connection->settings.without_pushdown = !on;
    return true;
}

static bool apply_report_not_null(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                                  Error *error) {
    return setting_read_boolean(setting, value, &connection->settings.reports_not_null, shown, error);
}

static bool apply_offload_threshold(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                                    Error *error) {
    int64_t rows = 0;
    return setting_read_quantity(setting, value, (Quantity){no_units, -1, MOST_ROWS}, &rows, shown, error);
}

static bool read_timeout(const Setting *setting, const char *value, int64_t *out, Buffer *shown, Error *error) {
    return setting_read_quantity(setting, value, (Quantity){time_units, 0, INT32_MAX}, out, shown, error);
}

static bool apply_timeout(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                          Error *error) {
    return read_timeout(setting, value, &connection->settings.statement_timeout, shown, error);
}

static bool apply_lock_timeout(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                               Error *error) {
    return read_timeout(setting, value, &connection->session.lock_timeout, shown, error);
}

static bool apply_idle_timeout(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                               Error *error) {
    return read_timeout(setting, value, &connection->settings.idle_session_timeout, shown, error);
}

static bool apply_idle_in_transaction_timeout(Connection *connection, const Setting *setting, const char *value,
                                              Buffer *shown, Error *error) {
    return read_timeout(setting, value, &connection->settings.idle_in_transaction_timeout, shown, error);
}

static bool apply_relation_threshold(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                                     Error *error) {
    return setting_read_quantity(setting, value, (Quantity){byte_units, 0, MOST_BYTES},
                                 &connection->settings.relation_threshold, shown, error);
}

/* Only an administrator may go above the default. */
static bool apply_relation_quota(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                                 Error *error) {
    int64_t most = access_is_administrator(connection) ? MOST_BYTES : RELATION_DEFAULT_QUOTA;
    return setting_read_quantity(setting, value, (Quantity){byte_units, 1, most}, &connection->settings.relation_quota,
                                 shown, error);
}

static bool apply_memory_limit(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                               Error *error) {
    int64_t bytes = 0;
    TRY(setting_read_quantity(setting, value, (Quantity){kilobyte_units, 0, MOST_BYTES / KILOBYTE}, &bytes, shown,
                              error));
    TRY(bytes == 0 || settings_read_size(setting->name, value, &bytes, error));
    connection->budget.memory_limit = (size_t)bytes;
    return true;
}

static bool apply_file_limit(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                             Error *error) {
    int64_t size = 0;
    TRY(setting_read_quantity(setting, value, (Quantity){kilobyte_units, -1, MOST_BYTES / KILOBYTE}, &size, shown,
                              error));
    connection->budget.file_limit = size < 0 ? 0 : (uint64_t)MAX(size * KILOBYTE, 1);
    return true;
}

static bool apply_threads(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                          Error *error) {
    int64_t count = 0;
    TRY(setting_read_quantity(setting, value, (Quantity){no_units, 0, WORKERS_MAX_LANES}, &count, shown, error));
    connection->environment.threads = (size_t)count;
    return true;
}

static bool apply_float_digits(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                               Error *error) {
    int64_t digits = 0;
    TRY(setting_read_quantity(setting, value, (Quantity){no_units, -15, 3}, &digits, shown, error));
    connection->environment.extra_float_digits = (int)digits;
    connection->environment.rounds_floats = digits < 1;
    return true;
}

static bool apply_bytea_output(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                               Error *error) {
    int choice = 0;
    TRY(setting_read_choice(setting, value, NAMES("escape", "hex"), &choice, shown, error));
    connection->environment.escapes_bytea = choice == 0;
    return true;
}

static bool apply_min_messages(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                               Error *error) {
    const char *const *levels =
        NAMES("debug5", "debug4", "debug3", "debug2", "debug1", "log", "notice", "warning", "error");
    int choice = 0;
    TRY(setting_read_choice(setting, value, levels, &choice, shown, error));
    connection->settings.least_severity = SEVERITY_NOTICE + choice - setting_find_word(levels, text_of("notice"));
    return true;
}

static bool apply_interval_style(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                                 Error *error) {
    int choice = 0;
    TRY(setting_read_choice(setting, value, NAMES("postgres", "postgres_verbose", "sql_standard", "iso_8601"), &choice,
                            shown, error));
    connection->environment.interval_style = (IntervalStyle)choice;
    return true;
}

static bool apply_zone(Connection *connection, const Setting *setting, const char *value, Buffer *shown, Error *error) {
    const TimeZone *zone = NULL;
    TRY(zone_find(&connection->environment, text_of(value), &zone, error));
    connection->environment.zone = zone;
    buffer_append_string(shown, zone_name(zone));
    return true;
}

/* In the order of DateStyle and of DateOrder. */
static const char *const date_styles[] = {"ISO", "SQL", "Postgres", "German", NULL};
static const char *const date_orders[] = {"MDY", "DMY", "YMD", NULL};

static int find_date_order(Text word) {
    if (setting_find_word(NAMES("euro", "european"), word) >= 0) return DATE_ORDER_DMY;
    if (setting_find_word(NAMES("us", "noneuro", "noneuropean"), word) >= 0) return DATE_ORDER_MDY;
    return setting_find_word(date_orders, word);
}

/* What the words leave unsaid stays -1. Returns false for an unknown word, or for two that disagree. */
static bool read_date_style(List words, int *style, int *order) {
    bool has_default = false;
    LIST_EACH (const char, word, words) {
        int new_style = setting_find_word(date_styles, text_of(word)), new_order = find_date_order(text_of(word));
        int *part = new_style >= 0 ? style : order, choice = MAX(new_style, new_order);
        if (string_equal_folded(word, "default")) {
            has_default = true;
            continue;
        }
        if (choice < 0 || (*part >= 0 && *part != choice)) return false;
        *part = choice;
    }
    if (*style == DATE_STYLE_GERMAN && *order < 0) *order = DATE_ORDER_DMY;
    if (has_default && *style < 0) *style = DATE_STYLE_ISO;
    if (has_default && *order < 0) *order = DATE_ORDER_MDY;
    return true;
}

static bool apply_date_style(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                             Error *error) {
    Arena arena = {0};
    List words = {0};
    int style = -1, order = -1;
    bool valid = setting_read_names(setting, value, &arena, &words, error) &&
                 (read_date_style(words, &style, &order) || setting_refuse(setting, value, error));
    arena_free(&arena);
    TRY(valid);
    Environment *environment = &connection->environment;
    if (style >= 0) environment->date_style = (DateStyle)style;
    if (order >= 0) environment->date_order = (DateOrder)order;
    buffer_printf(shown, "%s, %s", date_styles[environment->date_style], date_orders[environment->date_order]);
    return true;
}

static bool apply_search_path(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                              Error *error) {
    Arena arena = {0};
    List *names = arena_alloc(&arena, sizeof *names, error);
    if (names == NULL || !setting_read_names(setting, value, &arena, names, error)) {
        arena_free(&arena);
        return false;
    }
    arena_free(&connection->settings.search_path_arena);
    connection->settings.search_path_arena = arena;
    connection->settings.search_path = string_equal(value, DEFAULT_SEARCH_PATH) ? NULL : names;
    return apply_text(connection, setting, value, shown, error);
}

static const char *show_search_path(Connection *connection) {
    if (connection->settings.search_path != NULL) return NULL;
    Error ignored;
    Arena arena = {0};
    CatalogLookup lookup = connection_lookup(connection, &arena);
    Buffer *path = &connection->settings.default_search_path;
    List sources = {0};
    bool is_listed = catalog_list_sources(&lookup, &sources, &ignored);
    buffer_clear(path);
    buffer_append_string(path, NAMES_OWN_SCHEMA);
    LIST_EACH (const Source, source, sources) {
        buffer_append_string(path, ", ");
        names_append_quoted(path, source->name);
    }
    arena_free(&arena);
    return is_listed ? buffer_string(path, &ignored) : NULL;
}

/* Connection pools set it to none. A user cannot become another. */
static bool apply_role(Connection *connection, const Setting *setting, const char *value, Buffer *shown, Error *error) {
    if (!string_equal(value, setting->initial) && !string_equal(value, connection->user))
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "acting as another user is not supported");
    return apply_text(connection, setting, value, shown, error);
}

static bool apply_application(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                              Error *error) {
    activity_set_application(connection, value);
    return apply_text(connection, setting, value, shown, error);
}

/* Sets the part of a mode that the setting's name ends with. */
static bool read_mode(const Setting *setting, const char *value, TransactionMode *mode, Buffer *shown, Error *error) {
    Text name = text_of(setting->name);
    if (text_ends_with(name, "read_only")) return setting_read_boolean(setting, value, &mode->read_only, shown, error);
    if (text_ends_with(name, "deferrable"))
        return setting_read_boolean(setting, value, &mode->deferrable, shown, error);
    int choice = 0;
    TRY(setting_read_choice(setting, value, isolation_names, &choice, shown, error));
    mode->isolation = (Isolation)choice;
    return true;
}

static bool apply_default_mode(Connection *connection, const Setting *setting, const char *value, Buffer *shown,
                               Error *error) {
    TransactionMode mode = connection->settings.default_mode;
    TRY(read_mode(setting, value, &mode, shown, error));
    connection->settings.default_mode = mode;
    return true;
}

static bool apply_mode(Connection *connection, const Setting *setting, const char *value, Buffer *shown, Error *error) {
    TransactionMode mode = connection->transaction.mode;
    return read_mode(setting, value, &mode, shown, error) && transaction_set_mode(connection, mode, error);
}

static const char *on_or_off(bool on) { return on ? "on" : "off"; }
static const char *show_isolation(Connection *connection) {
    return isolation_names[connection->transaction.mode.isolation];
}
static const char *show_read_only(Connection *connection) { return on_or_off(connection->transaction.mode.read_only); }
static const char *show_deferrable(Connection *connection) {
    return on_or_off(connection->transaction.mode.deferrable);
}
static const char *show_superuser(Connection *connection) { return on_or_off(access_is_administrator(connection)); }
static const char *show_user(Connection *connection) { return connection->user; }

const Setting setting_table[] = {
    {"application_name", "", apply_application, "What the client calls itself.", SETTING_REPORTED},
    {"bytea_output", "hex", apply_bytea_output, "How bytea values print."},
    {"client_encoding", "UTF8", apply_encoding, "The encoding of the client's text.", SETTING_REPORTED},
    {"client_min_messages", "notice", apply_min_messages, "The least severe message that the client is sent."},
    {"DateStyle", "ISO, MDY", apply_date_style, "How dates print, and how ambiguous ones are read.",
     SETTING_LIST | SETTING_REPORTED},
    {"default_transaction_deferrable", "off", apply_default_mode, "Whether a transaction starts as DEFERRABLE."},
    {"default_transaction_isolation", "read committed", apply_default_mode,
     "The isolation level that a transaction starts with."},
    {"default_transaction_read_only", "off", apply_default_mode, "Whether a transaction starts as read-only.",
     SETTING_REPORTED},
    {"extra_float_digits", "1", apply_float_digits, "Below 1, floats print rounded."},
    {"idle_in_transaction_session_timeout", "0", apply_idle_in_transaction_timeout,
     "How long a server's client may be idle in a transaction; 0 for no limit.", SETTING_IN_MILLISECONDS},
    {"idle_session_timeout", "0", apply_idle_timeout,
     "How long a server's client may be idle outside a transaction; 0 for no limit.", SETTING_IN_MILLISECONDS},
    {"in_hot_standby", "off", NULL, "Weir is never a standby.", SETTING_REPORTED},
    {"integer_datetimes", "on", NULL, "Times are stored as integers.", SETTING_REPORTED},
    {"IntervalStyle", "postgres", apply_interval_style, "How intervals print.", SETTING_REPORTED},
    {"is_superuser", NULL, NULL, "Whether the user is an administrator.", SETTING_REPORTED, show_superuser},
    {"jit", "off", apply_unused_switch, "Has no effect; some drivers set it."},
    {"lc_collate", "C", NULL, "Text sorts by code point."},
    {"lc_ctype", "C.UTF-8", NULL, "The locale that gives letters their case and class."},
    {"lc_messages", "C", NULL, "The language of messages."},
    {"lc_monetary", "C", NULL, "The locale for currency in to_char."},
    {"lc_numeric", "C", NULL, "The locale for numbers in to_char."},
    {"lc_time", "C", NULL, "The locale for dates in to_char."},
    {"lock_timeout", "0", apply_lock_timeout, "How long to wait for a lock in a source; 0 for the source's own limit.",
     SETTING_IN_MILLISECONDS},
    {"max_identifier_length", "63", NULL, "The longest name, in bytes."},
    {"max_index_keys", "32", NULL, "The most keys that an index can have."},
    {"password_encryption", "scram-sha-256", NULL, "How passwords are stored."},
    {"role", "none", apply_role, "The user whose rights apply: none, for the connection's own."},
    {"search_path", DEFAULT_SEARCH_PATH, apply_search_path, "Where a bare table name is looked for.",
     SETTING_LIST | SETTING_QUOTES_ITEMS, show_search_path},
    {"server_encoding", "UTF8", NULL, "The encoding of all text.", SETTING_REPORTED},
    {"server_version", ENGINE_POSTGRES_VERSION, NULL, "The release of PostgreSQL whose SQL Weir speaks.",
     SETTING_REPORTED},
    {"server_version_num", ENGINE_POSTGRES_VERSION_NUMBER, NULL, "That release as a number."},
    {"session_authorization", NULL, NULL, "The connection's user.", SETTING_REPORTED, show_user},
    {"standard_conforming_strings", "on", apply_always_on, "A backslash in a plain string is an ordinary character.",
     SETTING_REPORTED},
    {"statement_timeout", "0", apply_timeout, "How long a statement may take; 0 for no limit.",
     SETTING_IN_MILLISECONDS},
    {"temp_file_limit", "-1", apply_file_limit, "How large the connection's temporary files may be; -1 for no limit.",
     SETTING_IN_KILOBYTES},
    {"TimeZone", "UTC", apply_zone, "The zone in which timestamps are read and printed.", SETTING_REPORTED},
    {"transaction_deferrable", "off", apply_mode, "Has no effect on the sources.", SETTING_OF_TRANSACTION,
     show_deferrable},
    {"transaction_isolation", "read committed", apply_mode, "The current transaction's isolation level.",
     SETTING_OF_TRANSACTION, show_isolation},
    {"transaction_read_only", "off", apply_mode, "Whether the current transaction is read-only.",
     SETTING_OF_TRANSACTION, show_read_only},
    {"weir.local_relation_threshold", "1MB", apply_relation_threshold,
     "The size from which libweir avoids sending a relation twice."},
    {"weir.memory_limit", "0", apply_memory_limit,
     "How much memory a statement may hold rows in before it uses temporary files; 0 for the server's limit."},
    {"weir.offload_threshold", "10000000", apply_offload_threshold,
     "The rows of local work above which a query goes to its sources' mirror; 0 for always, -1 for never."},
    {"weir.pushdown", "on", apply_pushdown, "When off, sources are sent nothing but plain column scans."},
    {"weir.relation_quota", "4GB", apply_relation_quota,
     "How much room the relations that this client sends may take."},
    {"weir.report_not_null", "off", apply_report_not_null, "Whether libweir is told which columns cannot be NULL."},
    {"weir.threads", "0", apply_threads, "On how many threads a statement may compute; 0 for one for each processor."},
    {0},
};
