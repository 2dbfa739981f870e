/* unit/api_support.h: runs a test of weir.h twice: in process, and against a gateway on a thread of its own. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <pthread.h>
#include <stdio.h>

#include "engine/engine.h"
#include "weir.h"
#include "wire/server.h"

static struct {
    Engine *engine;
    Server *server;
    pthread_t thread;
    char address[ADDRESS_TEXT_SIZE];
} gateway;

static inline void discard_log(const char *line) {}

static inline void *serve(void *server) {
    server_run(server);
    return NULL;
}

static inline int start_gateway(void **state) {
    Error error;
    ServerOptions options = {.administrator_password = "sesame",
                             .max_connections = 32,
                             .login_timeout = 600000,
                             .drain_timeout = 1,
                             .slow_statement = -1,
                             .log = discard_log};
    if (!listener_resolve(&options.listener, "127.0.0.1:0", &error) || !(gateway.engine = engine_open(NULL, &error)) ||
        !(gateway.server = server_open(gateway.engine, &options, &error)))
        return -1;
    address_format(server_address(gateway.server), gateway.address);
    return pthread_create(&gateway.thread, NULL, serve, gateway.server);
}

static inline int stop_gateway(void **state) {
    server_request_stop(gateway.server);
    pthread_join(gateway.thread, NULL);
    server_close(gateway.server);
    engine_close(gateway.engine);
    return 0;
}

static inline int open_with_password(const char *password, weir_conn **out) {
    char uri[200];
    (void)snprintf(uri, sizeof uri, "postgresql://weir:%s@%s/weir", password, gateway.address);
    return weir_open(uri, out);
}

static inline int open_local(void **state) { return weir_open(NULL, (weir_conn **)state); }
static inline int open_remote(void **state) { return open_with_password("sesame", (weir_conn **)state); }

static inline int close_connection(void **state) {
    weir_close(*state);
    return 0;
}

#define IN_PROCESS(test) \
    { #test " in process", test, open_local, close_connection, NULL }
#define REMOTELY(test) \
    { #test " remotely", test, open_remote, close_connection, NULL }
#define IN_BOTH_MODES(test) IN_PROCESS(test), REMOTELY(test)

static inline void assert_ok(weir_conn *conn, int status) {
    if (status != WEIR_OK) fail_msg("%s", weir_errmsg(conn));
}

static inline void assert_fails(weir_conn *conn, int status, const char *sqlstate) {
    assert_int_equal(status, WEIR_ERROR);
    assert_string_equal(weir_sqlstate(conn), sqlstate);
}

static inline weir_stmt *prepare(weir_conn *conn, const char *sql) {
    weir_stmt *stmt = NULL;
    assert_ok(conn, weir_prepare(conn, sql, &stmt));
    return stmt;
}

static inline weir_stmt *first_row(weir_conn *conn, const char *sql) {
    weir_stmt *stmt = prepare(conn, sql);
    if (weir_step(stmt) != WEIR_ROW) fail_msg("no row: %s", weir_errmsg(conn));
    return stmt;
}

static inline void assert_answer(weir_conn *conn, const char *sql, const char *expected) {
    weir_stmt *stmt = first_row(conn, sql);
    assert_non_null(weir_column_text(stmt, 0));
    assert_string_equal(weir_column_text(stmt, 0), expected);
    weir_finalize(stmt);
}
