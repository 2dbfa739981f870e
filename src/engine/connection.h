/* engine/connection.h: one client's state. It is for one thread at a time, but any thread may request `cancel`. */
#pragma once

#include <pthread.h>

#include "engine/activity.h"
#include "engine/engine.h"
#include "engine/settings.h"
#include "engine/transaction.h"
#include "system/system.h"

typedef enum Severity { SEVERITY_NOTICE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef void NoticeCallback(void *context, const char *severity, const char *sqlstate, const char *message);
typedef void ProgressCallback(void *context, double seconds, int64_t source_rows);

/* How COPY reaches the client. A COPY runs to its end within one call on its portal. Any operation may be NULL. */
typedef struct CopyChannel {
    bool (*begin)(void *context, bool is_in, bool is_binary, size_t column_count, Error *error);
    bool (*write)(void *context, Text row, Error *error);   /* TO STDOUT: a row, or the binary header or trailer */
    bool (*read)(void *context, Text *chunk, Error *error); /* FROM STDIN: any bytes; none at the end */
    void *context;
} CopyChannel;

/* The moment at which a statement started, which goes with it while it is suspended. */
typedef struct StatementClock {
    int64_t timestamp, transaction_timestamp; /* as timestamptz */
    int64_t started, deadline;                /* on clock_monotonic(); a deadline of 0 is none */
} StatementClock;

struct Connection {
    Engine *engine;
    const char *user;
    int32_t id;
    Arena arena;

    Budget budget;
    struct Pager *pager; /* for the rows that it keeps from one statement to the next */
    Environment environment;
    Settings settings;
    SourceSession session;
    SystemSession system;
    Transaction transaction;
    struct MemoryStore *temporary;            /* its temporary and cached tables; NULL until it has had one */
    struct RelationStore *relations;          /* those that the client has sent; NULL until it has sent one */
    struct Cursor *cursors;                   /* chained, newest first */
    uint64_t cursors_made, cursors_committed; /* serials: the newest, and the newest that a rollback leaves */
    struct Statement *prepared;               /* those that have a name, chained */
    struct PlanCache *plans;                  /* NULL until it is first used */
    uint64_t version; /* grows when a setting or a prepared statement changes, which makes plans stale */
    bool has_synced;  /* this request has looked for other processes' changes to the catalog */
    bool is_administrator;
    uint64_t administrator_version; /* one more than the catalog's version when that was found */
    Activity activity;
    const struct ExtensionSet *extensions; /* as of its latest binding; NULL for none */

    Cancel cancel;
    StatementClock clock;
    pthread_t thread; /* the one that runs the current statement */

    /* A door may set these at any time between calls. */
    CopyChannel copy;
    NoticeCallback *on_notice;
    void *notice_context;
    ProgressCallback *on_progress;
    void *progress_context;
    int64_t progress_reported; /* when, on clock_monotonic() */
};

MUST_CHECK Connection *connection_open(Engine *engine, const char *user, Error *error);

/* After its portals are closed and its statements released. Closes its cursors and rolls back. Accepts NULL. */
void connection_close(Connection *connection);

/* A door calls this when a request arrives, before it prepares or runs anything for it. It forgets any earlier cancel,
 * starts statement_timeout and fixes now(). */
void connection_start_request(Connection *connection);

/* The same, for a request that arrived at this timestamptz. */
void connection_start_request_at(Connection *connection, int64_t timestamp);

/* catalog_version, with one look at the catalog file for each request. */
uint64_t connection_catalog_version(Connection *connection);

/* Goes back to a statement that started earlier. */
void connection_resume(Connection *connection, StatementClock clock);

void connection_notice(Connection *connection, Severity severity, const char *sqlstate, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* For finding names as this connection would, with the answers in `arena`. */
CatalogLookup connection_lookup(Connection *connection, Arena *arena);

/* Attaches a source without storing it. A NULL name is taken from the URI. */
MUST_CHECK bool connection_attach(Connection *connection, const char *name, const char *uri, Error *error);
