/* engine/connection.c: one client's state. */
#include "engine/connection.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/pager.h"
#include "base/utf8.h"
#include "engine/cursor.h"
#include "engine/plan_cache.h"
#include "engine/relations/store.h"
#include "engine/secret.h"
#include "engine/system_host.h"

#include "source/memory/store.h"
#include "types/datetime/zone.h"

enum { PROGRESS_INTERVAL_MICROSECONDS = 100000, NOTICE_SIZE = 1024 };

static void report_progress(void *context) {
    Connection *connection = context;
    if (connection->on_progress == NULL || !pthread_equal(connection->thread, pthread_self())) return;
    int64_t now = clock_monotonic(), started = connection->clock.started;
    if (now - MAX(connection->progress_reported, started) < PROGRESS_INTERVAL_MICROSECONDS) return;
    connection->progress_reported = now;
    connection->on_progress(connection->progress_context, (double)(now - started) / 1e6,
                            (int64_t)atomic_load(&connection->session.rows_received));
}

static void pass_warning(Environment *environment, const char *message) {
    connection_notice(environment->connection, SEVERITY_WARNING, SQLSTATE_WARNING, "%s", message);
}

Connection *connection_open(Engine *engine, const char *user, Error *error) {
    Connection *connection = memory_alloc(1, sizeof *connection, error);
    TRY(connection);
    connection->engine = engine;
    connection->id = atomic_fetch_add(&engine->connections_opened, 1) + 1;
    connection->cancel.heartbeat = report_progress;
    connection->cancel.context = connection;
    connection->environment =
        (Environment){.cancel = &connection->cancel, .functions = engine->functions, .connection = connection};
    connection->environment.workers = engine->workers;
    connection->environment.budget = &connection->budget;
    connection->budget.parent = &engine->budget;
    connection->session.environment = &connection->environment;
    connection->session.warn = pass_warning;
    system_session_start(&connection->system, &system_host, &connection->environment);
    connection->pager = pager_create(&connection->budget, true, NULL, &connection->arena, error);
    if (connection->pager != NULL) connection->user = arena_strdup(&connection->arena, user, error);
    if (connection->user != NULL && activity_register(connection, error)) return connection;
    connection_close(connection);
    return NULL;
}

void connection_close(Connection *connection) {
    if (connection == NULL) return;
    activity_unregister(connection);
    connection->on_progress = NULL;
    connection->on_notice = NULL;
    cursors_close_after(connection, 0);
    transaction_rollback(connection);
    plan_cache_free(connection);
    statement_forget_all(connection);
    system_session_end_statement(&connection->system);
    source_session_close(&connection->session);
    memory_store_free(connection->temporary);
    relations_free(connection);
    settings_free(&connection->settings);
    environment_free(&connection->environment);
    arena_free(&connection->arena);
    free(connection);
}

void connection_start_request(Connection *connection) { connection_start_request_at(connection, timestamp_now()); }

void connection_start_request_at(Connection *connection, int64_t timestamp) {
    transaction_note_request(connection, timestamp);
    connection->has_synced = false;
    cancel_arm(&connection->cancel, connection->settings.statement_timeout);
    atomic_store(&connection->session.rows_received, 0);
    connection_resume(connection, (StatementClock){.timestamp = timestamp,
                                                   .transaction_timestamp = connection->transaction.timestamp,
                                                   .started = clock_monotonic(),
                                                   .deadline = atomic_load(&connection->cancel.deadline)});
}

uint64_t connection_catalog_version(Connection *connection) {
    Catalog *catalog = connection->engine->catalog;
    uint64_t version = connection->has_synced ? catalog_known_version(catalog) : catalog_version(catalog);
    connection->has_synced = true;
    return version;
}

void connection_resume(Connection *connection, StatementClock clock) {
    connection->clock = clock;
    connection->thread = pthread_self();
    connection->environment.statement_time = clock.timestamp;
    connection->environment.transaction_time = clock.transaction_timestamp;
    atomic_store(&connection->cancel.deadline, clock.deadline);
}

void connection_notice(Connection *connection, Severity severity, const char *sqlstate, const char *format, ...) {
    if (connection->on_notice == NULL || (int)severity < connection->settings.least_severity) return;
    char message[NOTICE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    message[utf8_valid_length(text_of(message))] = '\0';
    secret_mask(message);
    connection->on_notice(connection->notice_context, severity == SEVERITY_NOTICE ? "NOTICE" : "WARNING", sqlstate,
                          message);
}

CatalogLookup connection_lookup(Connection *connection, Arena *arena) {
    return (CatalogLookup){.catalog = connection->engine->catalog,
                           .session = &connection->session,
                           .search_path = connection->settings.search_path,
                           .arena = arena};
}

bool connection_attach(Connection *connection, const char *name, const char *uri, Error *error) {
    Arena arena = {0};
    if (name == NULL) name = source_name_from_uri(uri, &arena, error);
    bool attached = name != NULL && utf8_validate(text_of(name), error) &&
                    catalog_attach(connection->engine->catalog, name, uri, (List){0}, false, error);
    arena_free(&arena);
    return attached;
}
