/* odbc/connect.c: opening a connection, to a gateway or to an engine in this process, and closing it. */
#include <stdlib.h>

#include "odbc/connection.h"
#include "odbc/diagnostics.h"
#include "odbc/keys.h"
#include "odbc/odbc_strings.h"

enum { DEFAULT_TEXT_SIZE = 8190, MAX_TEXT_SIZE = 100000000, DEFAULT_PORT = 5439, MAX_PORT = 65535 };

static void receive_notice(void *context, const char *severity, const char *sqlstate, const char *message) {
    Statement *statement = ((Connection *)context)->running;
    if (statement != NULL) diagnostics_add(&statement->handle, ODBC_WARNING, message);
}

/* The timeout counts from the first report of each call, so that a call that does not wait never reads the clock. */
static void watch_progress(void *context, double seconds, int64_t source_rows) {
    Connection *connection = context;
    Statement *statement = connection->running;
    if (statement == NULL) return;
    if (statement->timeout > 0) {
        if (statement->deadline == 0) statement->deadline = seconds + (double)statement->timeout;
        statement->timed_out = seconds >= statement->deadline;
    }
    if (statement->timed_out || statement->cancelled) weir_cancel(connection->weir);
}

static bool read_number(const char *text, const char *key, long most, long *out, Error *error) {
    if (text == NULL || *text == '\0') return true;
    char *end;
    *out = strtol(text, &end, 10);
    if (*end == '\0' && *out >= 1 && *out <= most) return true;
    return error_set(error, ODBC_CANNOT_CONNECT, "%s must be a number from 1 to %ld", key, most);
}

/* Weir lacks the domains, assertions and so on of the higher levels. But its queries go far beyond Entry, and some
 * tools send a derived table only to a driver that claims Full. */
static bool read_conformance(Connection *connection, const Keys *keys, Error *error) {
    const char *level = keys_have(keys, KEY_CONFORMANCE) ? keys->values[KEY_CONFORMANCE] : "Entry";
    bool is_full = string_equal_folded(level, "Full");
    connection->conformance = is_full ? SQL_SC_SQL92_FULL : SQL_SC_SQL92_ENTRY;
    return is_full || string_equal_folded(level, "Entry") ||
           error_set(error, ODBC_CANNOT_CONNECT, "Conformance must be Entry or Full");
}

static void append_option(Buffer *uri, const char *name, const char *value) {
    if (value == NULL || *value == '\0') return;
    buffer_printf(uri, "&%s=", name);
    for (const char *at = value; *at != '\0'; at++) {
        if (ascii_is_alpha(*at) || ascii_is_digit(*at) || *at == '.')
            buffer_append_char(uri, *at);
        else
            buffer_printf(uri, "%%%02X", (unsigned char)*at);
    }
}

static const char *gateway_uri(Connection *connection, Arena *arena, const Keys *keys, Error *error) {
    long port = DEFAULT_PORT;
    TRY(read_number(keys->values[KEY_PORT], "Port", MAX_PORT, &port, error));
    Buffer uri = {0};
    buffer_printf(&uri, "postgresql:///weir?port=%ld&connect_timeout=%u", port, (unsigned)connection->login_timeout);
    append_option(&uri, "host", connection->server);
    append_option(&uri, "user", connection->user);
    append_option(&uri, "password", keys->values[KEY_PWD]);
    append_option(&uri, "sslmode", keys->values[KEY_SSLMODE]);
    append_option(&uri, "sslrootcert", keys->values[KEY_SSLROOTCERT]);
    return buffer_finish_string(&uri, arena, error);
}

static bool attach_sources(Connection *connection, Arena *arena, const Keys *keys, Error *error) {
    List sources = {0};
    TRY(keys_split_words(arena, keys, KEY_SOURCES, &sources, error));
    LIST_EACH (char, source, sources) {
        size_t name_length = strcspn(source, "=:/");
        bool named = source[name_length] == '=';
        if (named) source[name_length] = '\0';
        if (weir_attach(connection->weir, named ? source : NULL, named ? source + name_length + 1 : source) != WEIR_OK)
            return connection_failed(connection, error);
    }
    return true;
}

static bool load_extensions(Connection *connection, Arena *arena, const Keys *keys, Error *error) {
    List names = {0};
    TRY(keys_split_words(arena, keys, KEY_EXTENSIONS, &names, error));
    LIST_EACH (const char, name, names) {
        if (weir_load_extension(connection->weir, name) != WEIR_OK) return connection_failed(connection, error);
    }
    return true;
}

static bool apply_settings(Connection *connection, Arena *arena, const Keys *keys, Error *error) {
    List settings = {0};
    TRY(keys_split_words(arena, keys, KEY_SETTINGS, &settings, error));
    if (connection->read_only || connection->isolation != SQL_TXN_READ_COMMITTED)
        TRY(connection_apply_characteristics(connection, error));
    LIST_EACH (char, setting, settings) {
        char *equals = strchr(setting, '=');
        if (equals == NULL) return error_set(error, ODBC_CANNOT_CONNECT, "each of Settings must be NAME=VALUE");
        *equals = '\0';
        TRY(connection_query(connection, "SELECT pg_catalog.set_config($1, $2, false)",
                             (const char *[]){setting, equals + 1}, NULL, NULL, error));
    }
    return true;
}

static bool keep_key(Connection *connection, const Keys *keys, Key key, const char *absent, const char **out,
                     Error *error) {
    *out = keys_have(keys, key) ? arena_strdup(&connection->arena, keys->values[key], error) : absent;
    return *out != NULL;
}

static bool open_target(Connection *connection, Arena *arena, const Keys *keys, Error *error) {
    bool remote = keys_have(keys, KEY_SERVER), local = keys_have(keys, KEY_CATALOG) || keys_have(keys, KEY_SOURCES);
    if (remote == local)
        return error_set(error, ODBC_CANNOT_CONNECT,
                         "give either Server, for a gateway, or Sources or Catalog, for an engine in this process");
    long text_size = DEFAULT_TEXT_SIZE;
    TRY(read_number(keys->values[KEY_TEXT_SIZE], "TextSize", MAX_TEXT_SIZE, &text_size, error));
    TRY(read_conformance(connection, keys, error));
    connection->types.text_size = (int32_t)text_size;
    connection->types.version2 = connection->environment->version == SQL_OV_ODBC2;
    connection->user = "weir";
    TRY(keep_key(connection, keys, KEY_DSN, "", &connection->data_source, error));
    TRY(keep_key(connection, keys, KEY_SERVER, "", &connection->server, error));
    const char *target = keys_have(keys, KEY_CATALOG) ? keys->values[KEY_CATALOG] : NULL;
    if (remote) {
        TRY(keep_key(connection, keys, KEY_UID, "weir", &connection->user, error));
        TRY(target = gateway_uri(connection, arena, keys, error));
    }
    if (weir_open(target, &connection->weir) != WEIR_OK) return connection_failed(connection, error);
    weir_on_notice(connection->weir, receive_notice, connection);
    weir_on_progress(connection->weir, watch_progress, connection);
    return load_extensions(connection, arena, keys, error) && attach_sources(connection, arena, keys, error) &&
           apply_settings(connection, arena, keys, error);
}

static void close_connection(Connection *connection) {
    connection_free_children(connection);
    weir_close(connection->weir);
    connection->weir = NULL;
    connection->browsed = NULL;
    arena_free(&connection->arena);
}

static bool open_connection(Connection *connection, Arena *arena, Keys *keys, bool wide, Error *error) {
    if (connection->weir != NULL) return error_set(error, ODBC_CONNECTION_IN_USE, "the connection is already open");
    connection->types.wide = wide;
    if (keys_read_dsn(arena, keys, error) && open_target(connection, arena, keys, error)) return true;
    close_connection(connection);
    if (!error_is(error, "28")) memcpy(error->sqlstate, ODBC_CANNOT_CONNECT, sizeof error->sqlstate);
    return false;
}

static bool connect_by_name(Connection *connection, StringIn name, StringIn user, StringIn password, Error *error) {
    Arena arena = {0};
    Keys keys = {0};
    bool ok = odbc_string_read(&arena, name, &keys.values[KEY_DSN], error) &&
              odbc_string_read(&arena, user, &keys.values[KEY_UID], error) &&
              odbc_string_read(&arena, password, &keys.values[KEY_PWD], error);
    if (!keys_have(&keys, KEY_UID)) keys.values[KEY_UID] = NULL;
    if (!keys_have(&keys, KEY_PWD)) keys.values[KEY_PWD] = NULL;
    ok = ok && open_connection(connection, &arena, &keys, name.wide, error);
    arena_free(&arena);
    return ok;
}

SQLRETURN SQLConnect(SQLHDBC handle, SQLCHAR *name, SQLSMALLINT name_length, SQLCHAR *user, SQLSMALLINT user_length,
                     SQLCHAR *password, SQLSMALLINT password_length) {
    ON_CONNECTION(handle, connect_by_name(connection, NARROW_IN(name, name_length), NARROW_IN(user, user_length),
                                          NARROW_IN(password, password_length), error));
}

SQLRETURN SQLConnectW(SQLHDBC handle, SQLWCHAR *name, SQLSMALLINT name_length, SQLWCHAR *user, SQLSMALLINT user_length,
                      SQLWCHAR *password, SQLSMALLINT password_length) {
    ON_CONNECTION(handle, connect_by_name(connection, WIDE_IN(name, name_length), WIDE_IN(user, user_length),
                                          WIDE_IN(password, password_length), error));
}

/* Never prompts, so the completed string is the one given. */
static bool connect_by_text(Connection *connection, Arena *arena, const char *text, bool wide, StringOut out,
                            Error *error) {
    Keys keys = {0};
    TRY(keys_parse(arena, text, &keys, error) && odbc_string_write(&connection->handle, text, out, error));
    TRY(open_connection(connection, arena, &keys, wide, error));
    if (keys.has_unknown)
        diagnostics_add(&connection->handle, ODBC_UNKNOWN_KEY, "an unknown key in the connection string was ignored");
    return true;
}

static bool connect_by_string(Connection *connection, StringIn in, StringOut out, Error *error) {
    if (in.data == NULL) return error_set(error, ODBC_NULL_POINTER, "the connection string is a null pointer");
    Arena arena = {0};
    const char *text;
    bool ok =
        odbc_string_read(&arena, in, &text, error) && connect_by_text(connection, &arena, text, in.wide, out, error);
    arena_free(&arena);
    return ok;
}

SQLRETURN SQLDriverConnect(SQLHDBC handle, SQLHWND window, SQLCHAR *in, SQLSMALLINT in_length, SQLCHAR *out,
                           SQLSMALLINT capacity, SQLSMALLINT *length, SQLUSMALLINT completion) {
    ON_CONNECTION(handle, connect_by_string(connection, NARROW_IN(in, in_length),
                                            (StringOut){out, capacity, STRING_NARROW, length}, error));
}

SQLRETURN SQLDriverConnectW(SQLHDBC handle, SQLHWND window, SQLWCHAR *in, SQLSMALLINT in_length, SQLWCHAR *out,
                            SQLSMALLINT capacity, SQLSMALLINT *length, SQLUSMALLINT completion) {
    ON_CONNECTION(handle, connect_by_string(connection, WIDE_IN(in, in_length),
                                            (StringOut){out, capacity, STRING_WIDE, length}, error));
}

/* What SQLBrowseConnect is to ask for next, or NULL. A star marks a key that may be left out. */
static const char *missing_keys(const Keys *keys) {
    if (keys_have(keys, KEY_SOURCES) || keys_have(keys, KEY_CATALOG)) return NULL;
    if (!keys_have(keys, KEY_SERVER))
        return "*Server:Gateway=?;*Port:Port=?;*Sources:Sources=?;*Catalog:Catalog file=?";
    if (keys->values[KEY_PWD] != NULL) return NULL;
    return keys_have(keys, KEY_UID) ? "PWD:Password=?" : "*UID:User=?;PWD:Password=?";
}

static bool browse_further(Connection *connection, Arena *arena, StringIn in, StringOut out, Error *error) {
    if (connection->weir != NULL) return error_set(error, ODBC_CONNECTION_IN_USE, "the connection is already open");
    if (in.data == NULL) return error_set(error, ODBC_NULL_POINTER, "the connection string is a null pointer");
    const char *text;
    Keys keys = {0};
    TRY(odbc_string_read(arena, in, &text, error));
    if (connection->browsed != NULL) TRY(text = arena_printf(arena, error, "%s;%s", connection->browsed, text));
    TRY(keys_parse(arena, text, &keys, error) && keys_read_dsn(arena, &keys, error));
    const char *missing = missing_keys(&keys);
    if (missing == NULL) return connect_by_text(connection, arena, text, in.wide, out, error);
    TRY(connection->browsed = arena_strdup(&connection->arena, text, error));
    return odbc_string_write(&connection->handle, missing, out, error) &&
           handle_ends_with(&connection->handle, SQL_NEED_DATA);
}

static bool browse(Connection *connection, StringIn in, StringOut out, Error *error) {
    Arena arena = {0};
    bool ok = browse_further(connection, &arena, in, out, error);
    arena_free(&arena);
    if (!ok && connection->weir == NULL) close_connection(connection);
    return ok;
}

SQLRETURN SQLBrowseConnect(SQLHDBC handle, SQLCHAR *in, SQLSMALLINT in_length, SQLCHAR *out, SQLSMALLINT capacity,
                           SQLSMALLINT *length) {
    ON_CONNECTION(
        handle, browse(connection, NARROW_IN(in, in_length), (StringOut){out, capacity, STRING_NARROW, length}, error));
}

SQLRETURN SQLBrowseConnectW(SQLHDBC handle, SQLWCHAR *in, SQLSMALLINT in_length, SQLWCHAR *out, SQLSMALLINT capacity,
                            SQLSMALLINT *length) {
    ON_CONNECTION(handle,
                  browse(connection, WIDE_IN(in, in_length), (StringOut){out, capacity, STRING_WIDE, length}, error));
}

static bool disconnect(Connection *connection, Error *error) {
    if (connection->browsed == NULL) TRY(connection_check_open(connection, error));
    close_connection(connection);
    return true;
}

/* Rolls an open transaction back: applications that only read seldom end theirs. */
SQLRETURN SQLDisconnect(SQLHDBC handle) { ON_CONNECTION(handle, disconnect(connection, error)); }
