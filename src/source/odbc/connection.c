/* source/odbc/connection.c: connects, and lets the database's name choose the dialect that sets the session up. */
#include "source/odbc/connection.h"

#include <poll.h>

#include "base/memory.h"
#include "dialect/entry.h"
#include "source/describe.h"
#include "source/odbc/address.h"
#include "source/odbc/odbc.h"
#include "source/odbc/rows.h"

enum { MOST_INFO_BYTES = 512, MILLISECONDS_PER_SECOND = 1000, TURN_POLL_MILLISECONDS = 2 };

/* NULL if the line has another key. */
static const char *line_value(const char *line, const char *key) {
    size_t length = strlen(key);
    return strncmp(line, key, length) == 0 && line[length] == ' ' ? line + length + strspn(line + length, " ") : NULL;
}

bool odbc_dialect_lines(const Dialect *dialect, const char *key, Arena *arena, List *out, Error *error) {
    *out = (List){0};
    LIST_EACH (const char, line, dialect->odbc_lines) {
        const char *value = line_value(line, key);
        if (value != NULL) TRY(list_push(arena, out, value, error));
    }
    return true;
}

static bool check_dialect_lines(const Dialect *dialect, Error *error) {
    static const char *const keys[] = {"name",    "setup",        "schema",          "traits",
                                       "columns", "lock_timeout", "own_lock_timeout"};
    LIST_EACH (const char, line, dialect->odbc_lines) {
        size_t i = 0;
        while (i < COUNT_OF(keys) && line_value(line, keys[i]) == NULL) i++;
        if (i < COUNT_OF(keys)) continue;
        error_write(error, 0, SQLSTATE_CONFIG_FILE_ERROR, "dialect %s has an invalid line \"odbc %s\"", dialect->name,
                    line);
        return error_hint(error, "After \"odbc\" comes name, setup, schema, traits, columns, lock_timeout or "
                                 "own_lock_timeout, and then its text.");
    }
    return true;
}

/* Empty if the driver does not say. */
static const char *read_info(OdbcConnection *connection, SQLUSMALLINT what, Error *error) {
    char text[MOST_INFO_BYTES] = "";
    SQLSMALLINT length = 0;
    if (!SQL_SUCCEEDED(connection->manager.SQLGetInfo(connection->handle, what, text, sizeof text, &length)))
        *text = '\0';
    return arena_strdup(&connection->arena, text, error);
}

static SQLUINTEGER read_mask(OdbcConnection *connection, SQLUSMALLINT what) {
    SQLUINTEGER mask = 0;
    return SQL_SUCCEEDED(connection->manager.SQLGetInfo(connection->handle, what, &mask, sizeof mask, NULL)) ? mask : 0;
}

/* Leaves `out` NULL if no bundled dialect claims the name. */
static bool find_dialect(const char *dbms, Arena *arena, const Dialect **out, Error *error) {
    for (size_t i = 0; dialect_built_in(i) != NULL; i++) {
        arena_reset(arena);
        const Dialect *dialect = dialect_load(dialect_built_in(i), arena, error);
        List names;
        TRY(dialect && odbc_dialect_lines(dialect, "name", arena, &names, error));
        LIST_EACH (const char, name, names) {
            if (string_equal_folded(name, dbms)) *out = dialect;
        }
        if (*out != NULL) break;
    }
    return true;
}

static void free_arena(void *arena) {
    arena_free(arena);
    free(arena);
}

/* No table is described before a connection is made, so no plan has seen the dialect that this replaces. */
static bool choose_dialect(OdbcConnection *connection, Error *error) {
    Source *source = connection->base.source;
    const Dialect *fallback = source->dialect, *found = NULL;
    if (source->settings.dialect != NULL || !string_equal(dialect_name(fallback), odbc_ops.dialect)) return true;
    const char *dbms = read_info(connection, SQL_DBMS_NAME, error);
    Arena *arena = dbms != NULL ? memory_alloc(1, sizeof *arena, error) : NULL;
    TRY(arena);
    bool ok = find_dialect(dbms, arena, &found, error);
    if (!ok || found == NULL || !atomic_compare_exchange_strong(&source->dialect, &fallback, found)) {
        free_arena(arena);
        return ok;
    }
    return arena_defer(&source->arena, free_arena, arena, error);
}

/* ODBC has no call for it. The first of the dialect's queries that works gives it, or else it is the user's name. */
static bool read_default_schema(OdbcConnection *connection, Error *error) {
    List queries;
    TRY(odbc_dialect_lines(connection->base.source->dialect, "schema", &connection->arena, &queries, error));
    LIST_EACH (const char, sql, queries) {
        List rows = {0};
        if (!rows_query(connection, sql, NULL, 0, &connection->arena, &rows, error)) {
            TRY(error_is(error, "42"));
        } else if (rows.count > 0 && (connection->base.default_schema = rows_field(rows.items[0], 1)) != NULL) {
            return true;
        }
    }
    return (connection->base.default_schema = read_info(connection, SQL_USER_NAME, error)) != NULL;
}

static bool run_dialect_lines(OdbcConnection *connection, const char *key, List *rows, Error *error) {
    List statements;
    TRY(odbc_dialect_lines(connection->base.source->dialect, key, &connection->arena, &statements, error));
    LIST_EACH (const char, sql, statements) TRY(rows_query(connection, sql, NULL, 0, &connection->arena, rows, error));
    return true;
}

static bool set_up(OdbcConnection *connection, Error *error) {
    TRY(choose_dialect(connection, error) && check_dialect_lines(connection->base.source->dialect, error));
    connection->has_schemas = (read_mask(connection, SQL_SCHEMA_USAGE) & SQL_SU_DML_STATEMENTS) != 0;
    connection->isolations = read_mask(connection, SQL_TXN_ISOLATION_OPTION);
    if (read_mask(connection, SQL_CATALOG_USAGE) & SQL_CU_DML_STATEMENTS) {
        TRY(connection->catalog = read_info(connection, SQL_DATABASE_NAME, error));
        if (*connection->catalog == '\0') connection->catalog = NULL;
    }
    List ignored = {0}, traits = {0};
    TRY(run_dialect_lines(connection, "setup", &ignored, error) &&
        run_dialect_lines(connection, "traits", &traits, error));
    LIST_EACH (const List, row, traits)
        TRY(describe_words(&connection->arena, rows_field(row, 1), &connection->traits, error));
    /* Not from SQL_GETDATA_EXTENSIONS: a driver that claims it there may still lose a block's second long value. */
    connection->rereads_in_blocks = traits_have(connection->traits, "rereads_in_blocks");
    SQLULEN isolation = 0; /* some drivers write this much */
    connection->manager.SQLGetConnectAttr(connection->handle, SQL_ATTR_TXN_ISOLATION, &isolation, 0, NULL);
    connection->isolation = connection->own_isolation = (SQLUINTEGER)isolation;
    return !connection->has_schemas || read_default_schema(connection, error);
}

bool odbc_prepare(Source *source, Error *error) {
    return (source->context = arena_alloc(&source->arena, sizeof(atomic_bool), error)) != NULL;
}

/* Some drivers call setlocale here, which two threads must not do at once. So a source's connections open in turn,
 * unless one is stuck. */
static bool log_in(OdbcConnection *connection, const char *string, Error *error) {
    const Source *source = connection->base.source;
    atomic_bool *is_busy = source->context;
    int64_t deadline = clock_monotonic() + source->settings.connect_timeout * 1000;
    bool has_turn;
    while (!(has_turn = !atomic_exchange(is_busy, true)) && clock_monotonic() < deadline) {
        TRY(cancel_check(connection->base.environment->cancel, error));
        poll(NULL, 0, TURN_POLL_MILLISECONDS);
    }
    SQLRETURN result = connection->manager.SQLDriverConnect(connection->handle, NULL, (SQLCHAR *)string, SQL_NTS, NULL,
                                                            0, NULL, SQL_DRIVER_NOPROMPT);
    if (has_turn) atomic_store(is_busy, false);
    return connection->is_connected = odbc_check(connection, NULL, result, error);
}

int64_t odbc_whole_seconds(int64_t milliseconds) {
    return (milliseconds + MILLISECONDS_PER_SECOND - 1) / MILLISECONDS_PER_SECOND;
}

static SQLPOINTER in_seconds(int64_t milliseconds) {
    return manager_number((uintptr_t)odbc_whole_seconds(milliseconds));
}

static bool open_handles(OdbcConnection *connection, Error *error) {
    const Manager *manager = &connection->manager;
    const Source *source = connection->base.source;
    const char *string = odbc_connection_string(source, &connection->arena, &connection->secrets, error);
    TRY(string && manager_load(&connection->manager, error));
    if (!SQL_SUCCEEDED(manager->SQLAllocHandle(SQL_HANDLE_ENV, NULL, &connection->environment)) ||
        !SQL_SUCCEEDED(
            manager->SQLSetEnvAttr(connection->environment, SQL_ATTR_ODBC_VERSION, manager_number(SQL_OV_ODBC3), 0)) ||
        !SQL_SUCCEEDED(manager->SQLAllocHandle(SQL_HANDLE_DBC, connection->environment, &connection->handle))) {
        return error_out_of_memory(error);
    }
    manager->SQLSetConnectAttr(connection->handle, SQL_ATTR_LOGIN_TIMEOUT, in_seconds(source->settings.connect_timeout),
                               0);
    if (source->settings.response_timeout > 0) {
        manager->SQLSetConnectAttr(connection->handle, SQL_ATTR_CONNECTION_TIMEOUT,
                                   in_seconds(source->settings.response_timeout), 0);
    }
    return log_in(connection, string, error);
}

SourceConnection *odbc_connect(Source *source, Environment *environment, Error *error) {
    OdbcConnection *connection = memory_alloc(1, sizeof *connection, error);
    TRY(connection);
    connection->base = (SourceConnection){.source = source, .environment = environment};
    if (open_handles(connection, error) && watch_start(&connection->watch, &connection->manager, error) &&
        set_up(connection, error)) {
        return &connection->base;
    }
    odbc_disconnect(&connection->base);
    return NULL;
}

void odbc_disconnect(SourceConnection *base) {
    OdbcConnection *connection = (OdbcConnection *)base;
    const Manager *manager = &connection->manager;
    watch_stop(&connection->watch);
    if (connection->is_connected) {
        manager->SQLEndTran(SQL_HANDLE_DBC, connection->handle, SQL_ROLLBACK);
        manager->SQLDisconnect(connection->handle);
    }
    if (connection->handle != NULL) manager->SQLFreeHandle(SQL_HANDLE_DBC, connection->handle);
    if (connection->environment != NULL) manager->SQLFreeHandle(SQL_HANDLE_ENV, connection->environment);
    arena_free(&connection->arena);
    free(connection);
}

bool odbc_is_alive(SourceConnection *base) {
    OdbcConnection *connection = (OdbcConnection *)base;
    SQLULEN dead = SQL_CD_FALSE;
    connection->manager.SQLGetConnectAttr(connection->handle, SQL_ATTR_CONNECTION_DEAD, &dead, 0, NULL);
    return dead != SQL_CD_TRUE;
}

SQLHSTMT odbc_statement_make(OdbcConnection *connection, Error *error) {
    SQLHSTMT statement = NULL;
    SQLRETURN result = connection->manager.SQLAllocHandle(SQL_HANDLE_STMT, connection->handle, &statement);
    return odbc_check(connection, NULL, result, error) ? statement : NULL;
}

void odbc_statement_free(OdbcConnection *connection, SQLHSTMT statement) {
    if (statement != NULL) connection->manager.SQLFreeHandle(SQL_HANDLE_STMT, statement);
}
