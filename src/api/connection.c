/* api/connection.c: the calls of weir.h on a connection. */
#include "api/gateway.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "engine/extension/extension.h"
#include "engine/secret.h"
#include "sql/parse.h"

enum { FIRST_SPLIT_WINDOW = 4096 };

const char *weir_version(void) { return engine_version(); }

bool api_start(weir_conn *conn) {
    if (!api_is_usable(conn)) return false;
    conn->failed = false;
    connection_start_request(conn->connection);
    return true;
}

int api_fail(weir_conn *conn, const char *sql) {
    Error *error = &conn->error;
    if (sql == NULL) error->position = 0;
    if (error->position > 0)
        error->position = 1 + (int)utf8_count((Text){sql, strnlen(sql, (size_t)error->position - 1)});
    secret_mask(error->message);
    secret_mask(error->detail);
    secret_mask(error->hint);
    conn->failed = true;
    return WEIR_ERROR;
}

/* Like close_connection, it may close cursors, which recurses as deeply as their plans. */
static bool fail_transaction(void *connection, Error *error) {
    transaction_fail(connection);
    return true;
}

int api_fail_statement(weir_conn *conn, const char *sql) {
    spare_stack_run(&conn->stack, fail_transaction, conn->connection, NULL);
    return api_fail(conn, sql);
}

static bool open_connection(weir_conn *conn, const char *target, Error *error) {
    bool is_remote = target != NULL && strstr(target, "://") != NULL;
    if (is_remote && !text_starts_with(text_of(target), "postgresql://") &&
        !text_starts_with(text_of(target), "postgres://"))
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "a gateway's URI starts with postgresql://");
    conn->mode = is_remote ? &api_remote_mode : &api_local_mode;
    TRY(conn->engine = engine_open(is_remote ? NULL : target, error));
    TRY(conn->connection = connection_open(conn->engine, ENGINE_ADMINISTRATOR, error));
    if (!is_remote || (conn->gateway = gateway_open(target, conn->connection, error))) return true;
    connection_close(conn->connection);
    conn->connection = NULL;
    return false;
}

int weir_open(const char *target, weir_conn **out) {
    if (out == NULL) return WEIR_ERROR;
    Error ignored;
    weir_conn *conn = *out = memory_alloc(1, sizeof *conn, &ignored);
    if (conn == NULL) return WEIR_ERROR;
    return open_connection(conn, target, &conn->error) ? WEIR_OK : api_fail(conn, NULL);
}

static bool close_connection(void *connection, Error *error) {
    connection_close(connection);
    return true;
}

void weir_close(weir_conn *conn) {
    if (conn == NULL) return;
    if (conn->gateway != NULL) conn->gateway->is_closing = true;
    while (conn->statements != NULL) api_detach_statement(conn->statements);
    gateway_close(conn->gateway);
    spare_stack_run(&conn->stack, close_connection, conn->connection, NULL);
    spare_stack_free(&conn->stack);
    engine_close(conn->engine);
    free(conn);
}

int weir_attach(weir_conn *conn, const char *name, const char *uri) {
    if (!api_start(conn)) return WEIR_ERROR;
    if (uri == NULL) return api_misuse(conn, SQLSTATE_NULL_NOT_ALLOWED, "the source's URI is NULL");
    if (conn->gateway != NULL)
        return api_misuse(conn, SQLSTATE_NOT_SUPPORTED, "a running gateway attaches sources only by SQL's ATTACH");
    return connection_attach(conn->connection, name, uri, &conn->error) ? WEIR_OK : api_fail(conn, NULL);
}

static int load_extension(weir_conn *conn, LoadRequest request) {
    if (request.target == NULL) return api_misuse(conn, SQLSTATE_NULL_NOT_ALLOWED, "the extension's name is NULL");
    if (conn->gateway != NULL)
        return api_misuse(conn, SQLSTATE_NOT_SUPPORTED, "a running gateway loads extensions only by SQL's LOAD");
    return extensions_load(conn->engine, request, &conn->error) ? WEIR_OK : api_fail(conn, NULL);
}

int weir_load_extension(weir_conn *conn, const char *name) {
    return api_start(conn) ? load_extension(conn, (LoadRequest){name}) : WEIR_ERROR;
}

int weir_add_extension(weir_conn *conn, const char *name, void (*init)(struct weir_context *)) {
    if (!api_start(conn)) return WEIR_ERROR;
    if (init == NULL) return api_misuse(conn, SQLSTATE_NULL_NOT_ALLOWED, "the extension's entry point is NULL");
    return load_extension(conn, (LoadRequest){name, init});
}

/* It looks at a window that doubles, as measuring all of a long script for each statement would be quadratic. */
size_t weir_statement_length(const char *sql) {
    if (sql == NULL) return 0;
    for (size_t window = FIRST_SPLIT_WINDOW;; window *= 2) {
        Text text = {sql, strnlen(sql, window)};
        SqlSplit split = sql_split(text);
        if (split.is_complete) return split.end;
        if (text.length < window) return 0;
    }
}

int weir_exec(weir_conn *conn, const char *sql) {
    if (!api_start(conn)) return WEIR_ERROR;
    if (sql == NULL) return api_misuse(conn, SQLSTATE_NULL_NOT_ALLOWED, "the SQL is NULL");
    Connection *connection = conn->connection;
    Error *error = &conn->error;
    for (Text rest = text_of(sql); rest.length > 0;) {
        /* A cancel that came between two statements is meant for the script. */
        if (atomic_load(&connection->cancel.requested) && !cancel_check(&connection->cancel, error))
            return api_fail(conn, NULL);
        connection_start_request(connection);
        size_t length = sql_split(rest).end;
        if (!conn->mode->run(conn, text_slice(rest, 0, length), error)) {
            if (error->position > 0) error->position += (int)(rest.data - sql);
            return api_fail_statement(conn, sql);
        }
        rest = text_slice(rest, length, rest.length);
    }
    return WEIR_OK;
}

int weir_cancel(weir_conn *conn) {
    if (!api_is_usable(conn)) return WEIR_ERROR;
    cancel_request(&conn->connection->cancel);
    return WEIR_OK;
}

int weir_transaction_status(weir_conn *conn) {
    if (!api_is_usable(conn)) return WEIR_DISCONNECTED;
    if (conn->gateway != NULL) return gateway_transaction_status(conn->gateway);
    TransactionStatus status = transaction_status(conn->connection);
    if (status == TRANSACTION_IDLE) return WEIR_IDLE;
    return status == TRANSACTION_FAILED ? WEIR_IN_FAILED_TRANSACTION : WEIR_IN_TRANSACTION;
}

static const Error *current_error(const weir_conn *conn) {
    static const Error none = {.sqlstate = SQLSTATE_SUCCESS};
    static const Error no_connection = {.sqlstate = SQLSTATE_OUT_OF_MEMORY, .message = "out of memory"};
    if (conn == NULL) return &no_connection;
    return conn->failed ? &conn->error : &none;
}

const char *weir_sqlstate(weir_conn *conn) { return current_error(conn)->sqlstate; }
const char *weir_errmsg(weir_conn *conn) { return current_error(conn)->message; }
const char *weir_errdetail(weir_conn *conn) { return current_error(conn)->detail; }
const char *weir_errhint(weir_conn *conn) { return current_error(conn)->hint; }
int weir_errposition(weir_conn *conn) { return current_error(conn)->position; }
