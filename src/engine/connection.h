/* engine/connection.h: one client's state. It is for one thread at a time, but any thread may request `cancel`. */
#pragma once

#include <pthread.h>

#include "engine/engine.h"
#include "engine/settings.h"

typedef enum Severity { SEVERITY_NOTICE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef void NoticeCallback(void *context, const char *severity, const char *sqlstate, const char *message);
typedef void ProgressCallback(void *context, double seconds, int64_t source_rows);

/* The moment at which a statement started, which goes with it while it is suspended. */
typedef struct StatementClock {
    int64_t timestamp;         /* as a timestamptz */
    int64_t started, deadline; /* on clock_monotonic(); a deadline of 0 is none */
} StatementClock;

struct Connection {
    Engine *engine;
    const char *user;
    int32_t id;
    Arena arena;

    Environment environment;
    Settings settings;
    SourceSession session;
    struct Statement *prepared; /* those that have a name, chained */
    uint64_t version;           /* grows when a setting or a prepared statement changes, which makes plans stale */

    Cancel cancel;
    StatementClock clock;
    pthread_t thread; /* the one that runs the current statement */

    /* A door may set these at any time between calls. */
    NoticeCallback *on_notice;
    void *notice_context;
    ProgressCallback *on_progress;
    void *progress_context;
    int64_t progress_reported; /* when, on clock_monotonic() */
};

MUST_CHECK Connection *connection_open(Engine *engine, const char *user, Error *error);

/* After its portals are closed and its statements released. Accepts NULL. */
void connection_close(Connection *connection);

/* A door calls this when a request arrives, before it prepares or runs anything for it. It forgets any earlier cancel,
 * starts statement_timeout and fixes now(). */
void connection_start_request(Connection *connection);

/* Goes back to a statement that started earlier. */
void connection_resume(Connection *connection, StatementClock clock);

void connection_notice(Connection *connection, Severity severity, const char *sqlstate, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* For finding names as this connection would, with the answers in `arena`. */
CatalogLookup connection_lookup(Connection *connection, Arena *arena);

/* Attaches a source without storing it. A NULL name is taken from the URI. */
MUST_CHECK bool connection_attach(Connection *connection, const char *name, const char *uri, Error *error);
