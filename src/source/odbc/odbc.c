/* source/odbc/odbc.c: transactions and writes, and the table of operations. */
#include "source/odbc/odbc.h"

#include "source/odbc/address.h"
#include "source/odbc/catalog.h"
#include "source/odbc/stream.h"

/* In milliseconds. SQL_ATTR_CONNECTION_DEAD need only tell what the driver saw at its last call. */
enum { TRUSTED_IDLE_TIME = 50 };

static bool set_attribute(OdbcConnection *connection, SQLINTEGER attribute, SQLUINTEGER value, Error *error) {
    SQLRETURN result = connection->manager.SQLSetConnectAttr(connection->handle, attribute, manager_number(value), 0);
    return odbc_check(connection, NULL, result, error);
}

static bool use_level(OdbcConnection *connection, SQLUINTEGER level, Error *error) {
    if (level == 0 || level == connection->isolation) return true;
    TRY(set_attribute(connection, SQL_ATTR_TXN_ISOLATION, level, error));
    connection->isolation = level;
    return true;
}

/* The level asked for, or else the next stricter one that the driver has. */
static bool set_isolation(OdbcConnection *connection, SourceIsolation isolation, Error *error) {
    static const SQLUINTEGER levels[] = {SQL_TXN_READ_COMMITTED, SQL_TXN_REPEATABLE_READ, SQL_TXN_SERIALIZABLE};
    for (size_t i = isolation; i < COUNT_OF(levels); i++) {
        if (connection->isolations & levels[i]) return use_level(connection, levels[i], error);
    }
    return true;
}

static bool odbc_begin(SourceConnection *base, SourceTransactionMode mode, bool will_write, Error *error) {
    OdbcConnection *connection = (OdbcConnection *)base;
    if (connection->isolations == 0) {
        return !will_write || error_set(error, SQLSTATE_NOT_SUPPORTED,
                                        "source \"%s\" has no transactions, so Weir only reads it", base->source->name);
    }
    return set_isolation(connection, mode.isolation, error) &&
           set_attribute(connection, SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_OFF, error);
}

/* Once the transaction has ended, a failure to restore the connection concerns only its next user. */
static bool end_transaction(OdbcConnection *connection, SQLSMALLINT how, Error *error) {
    if (connection->isolations == 0) return true;
    TRY(odbc_check(connection, NULL, connection->manager.SQLEndTran(SQL_HANDLE_DBC, connection->handle, how), error));
    Error ignored;
    if (!set_attribute(connection, SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_ON, &ignored) ||
        !use_level(connection, connection->own_isolation, &ignored))
        connection->base.is_broken = true;
    return true;
}

static bool odbc_commit(SourceConnection *base, Error *error) {
    return end_transaction((OdbcConnection *)base, SQL_COMMIT, error) || source_fail_commit(base, error);
}

static void odbc_rollback(SourceConnection *base) {
    Error ignored;
    if (!end_transaction((OdbcConnection *)base, SQL_ROLLBACK, &ignored)) base->is_broken = true;
}

/* SET takes no parameters in most databases, so the number goes into the text. */
static const char *fill_in_timeout(const char *template, int64_t milliseconds, Arena *arena, Error *error) {
    static const char IN_MILLISECONDS[] = "{milliseconds}", IN_SECONDS[] = "{seconds}";
    Buffer sql = {0};
    for (const char *at = template; *at != '\0';) {
        if (text_starts_with(text_of(at), IN_MILLISECONDS)) {
            buffer_append_int(&sql, milliseconds);
            at += strlen(IN_MILLISECONDS);
        } else if (text_starts_with(text_of(at), IN_SECONDS)) {
            buffer_append_int(&sql, odbc_whole_seconds(milliseconds));
            at += strlen(IN_SECONDS);
        } else {
            buffer_append_char(&sql, *at++);
        }
    }
    return buffer_finish_string(&sql, arena, error);
}

/* ODBC has no attribute for it. A dialect that cannot undo it sends none, or it would reach the next client. */
static bool send_lock_timeout(SourceConnection *base, Arena *arena, Error *error) {
    List setting, undoing;
    TRY(odbc_dialect_lines(base->source->dialect, "lock_timeout", arena, &setting, error) &&
        odbc_dialect_lines(base->source->dialect, "own_lock_timeout", arena, &undoing, error));
    if (undoing.count == 0) return true;
    List lines = base->lock_timeout > 0 ? setting : undoing;
    LIST_EACH (const char, line, lines) {
        const char *sql = fill_in_timeout(line, base->lock_timeout, arena, error);
        TRY(sql && odbc_execute(base, sql, error));
    }
    return true;
}

static bool odbc_send_lock_timeout(SourceConnection *base, Error *error) {
    Arena arena = {0};
    bool is_sent = send_lock_timeout(base, &arena, error);
    arena_free(&arena);
    return is_sent;
}

static OdbcParameters parameters_of_run(const WriteRequest *request, size_t run) {
    size_t count = request->parameter_count;
    return (OdbcParameters){request->types, count > 0 ? request->values + run * count : NULL, count};
}

static bool write_returning(OdbcConnection *connection, WriteRequest *request, size_t run, Error *error) {
    SQLHSTMT statement = odbc_start(connection, request->sql, parameters_of_run(request, run), error);
    SourceStream *stream = statement != NULL ? odbc_stream_make(connection, statement, request->columns, error) : NULL;
    TRY(stream);
    bool ok = true;
    for (request->sink.at_end = false; ok && !request->sink.at_end;) {
        ok = write_request_make_room(request, error);
        size_t before = request->sink.row_count;
        ok = ok && odbc_stream_fetch(stream, &request->sink, error);
        request->count += request->sink.row_count - before;
    }
    odbc_stream_close(stream);
    return ok;
}

static bool write_counting(OdbcConnection *connection, SQLHSTMT statement, WriteRequest *request, Error *error) {
    const Manager *manager = &connection->manager;
    odbc_watch(connection, statement);
    SQLRETURN result = manager->SQLPrepare(statement, (SQLCHAR *)request->sql, SQL_NTS);
    watch_end(&connection->watch);
    TRY(odbc_check(connection, statement, result, error));
    for (size_t run = 0; run < request->run_count; run++) {
        SQLLEN count = 0;
        TRY(cancel_check(connection->base.environment->cancel, error));
        TRY(odbc_run(connection, statement, NULL, parameters_of_run(request, run), error));
        TRY(odbc_check(connection, statement, manager->SQLRowCount(statement, &count), error));
        request->count += (uint64_t)MAX(count, 0);
    }
    return true;
}

static bool odbc_write(SourceConnection *base, WriteRequest *request, Error *error) {
    OdbcConnection *connection = (OdbcConnection *)base;
    if (request->columns.count > 0) {
        for (size_t run = 0; run < request->run_count; run++) TRY(write_returning(connection, request, run, error));
        return true;
    }
    SQLHSTMT statement = odbc_statement_make(connection, error);
    bool ok = statement != NULL && write_counting(connection, statement, request, error);
    odbc_statement_free(connection, statement);
    return ok;
}

static void odbc_write_placeholder(size_t number, const TableColumn *column, Buffer *out) {
    buffer_append_char(out, '?');
}

const SourceOps odbc_ops = {
    .kind = "odbc",
    .dialect = "ansi",
    .prepare = odbc_prepare,
    .parse_uri = odbc_parse_uri,
    .connect = odbc_connect,
    .disconnect = odbc_disconnect,
    .is_alive = odbc_is_alive,
    .trusted_idle_time = TRUSTED_IDLE_TIME,
    .send_lock_timeout = odbc_send_lock_timeout,
    .list_schemas = odbc_list_schemas,
    .list_names = odbc_list_names,
    .describe = odbc_describe,
    .open = odbc_stream_open,
    .fetch = odbc_stream_fetch,
    .close = odbc_stream_close,
    .execute = odbc_execute,
    .begin = odbc_begin,
    .commit = odbc_commit,
    .rollback = odbc_rollback,
    .write = odbc_write,
    .write_placeholder = odbc_write_placeholder,
};
