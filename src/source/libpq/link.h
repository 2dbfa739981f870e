/* source/libpq/link.h: a connection to a server of PostgreSQL's protocol, whose every wait can be cancelled.
 *
 * A call that fails leaves the link ready for the next statement, or marks it broken. */
#pragma once

#include <libpq-fe.h>

#include "source/driver.h"

#define LINK_GUARD "weir_scan"

/* In milliseconds. A server's farewell shows on the socket, so only a silent loss needs a round trip. */
enum { LINK_TRUSTED_IDLE_TIME = 1000 };

/* In microseconds. A cancel request costs the server a process, so a statement first gets a moment to end by itself. */
enum { LINK_GRACE_TIME = 2000, LINK_CLEAN_UP_TIME = 2000000 };

/* How one kind of server differs. */
typedef struct LinkServer {
    bool needs_quick_acks;   /* it sends small packets without TCP_NODELAY, and so stalls on a delayed ACK */
    bool has_own_sqlstates;  /* which the dialect translates */
    const char *message_end; /* what follows this in an error message is left out; or NULL */
    bool errors_abort;       /* an error fails the transaction, and skips the rest of a pipeline */
    bool keeps_cancels;      /* one that comes too late may stop a later statement */
} LinkServer;

typedef struct Link {
    SourceConnection base;
    const LinkServer *server;
    PGconn *pg;
    bool is_busy;                     /* results of the last statement are still to come */
    bool in_load;                     /* and it waits for the rows of a COPY */
    size_t pending_syncs;             /* in a pipeline */
    bool was_cancelled;               /* at any time */
    bool is_guarded, guard_has_locks; /* see link_guard */
    int64_t deadline;                 /* on clock_monotonic(), for the waits of connecting; else 0 */
    int64_t answered_at;              /* on clock_monotonic(): when a query last ended; or 0 */
    bool is_blocking;                 /* see link_set_blocking */
    List traits;                      /* of char: what holds for the whole database */
    struct Querier *querier;          /* source/postgres/query.c's, or NULL */
    struct Shadows *shadows;          /* source/postgres/shadows.c's, or NULL */
    Arena arena;                      /* lasts as long as the link */
} Link;

/* Runs on a new link, within connect_timeout. */
typedef bool LinkSetup(Link *link, Error *error);

MUST_CHECK bool link_parse_uri(const char *uri, Arena *arena, SourceAddress *out, Error *error);

/* Empty if it is not set. */
const char *link_option(const PQconninfoOption *options, const char *keyword);

/* The same URI with the scheme that libpq wants. */
MUST_CHECK const char *link_libpq_uri(const char *uri, Arena *arena, Error *error);

MUST_CHECK SourceConnection *link_connect(Source *source, Environment *environment, const LinkServer *server,
                                          LinkSetup *setup, Error *error);
void link_disconnect(SourceConnection *base);
bool link_is_alive(SourceConnection *base);

/* Waits until the socket is ready for one of poll's `events`. Only cancellation, the deadline and the end of
 * its patience fail it. */
MUST_CHECK bool link_wait(Link *link, short events, Error *error);

/* A read from a blocking socket waits for up to CANCEL_POLL_MILLISECONDS, which spares a short statement a poll. */
void link_set_blocking(Link *link, bool is_blocking);

/* For the libpq call that starts a statement, which must not block. */
static inline PGconn *link_pg(Link *link) {
    link_set_blocking(link, false);
    return link->pg;
}

/* Follows a PQsend* call, which gave `status`. */
MUST_CHECK bool link_sent(Link *link, int status, Error *error);

/* The next result, which the caller clears; NULL after the last. The server's error fails the call. */
MUST_CHECK bool link_next_result(Link *link, PGresult **out, Error *error);

/* Runs one or more statements in one round trip. `results` gets those that have columns, which last until the arena
 * is reset; there must be exactly `count` of them. */
MUST_CHECK bool link_query(Link *link, const char *sql, Arena *arena, const PGresult **results, size_t count,
                           Error *error);

MUST_CHECK bool link_execute(SourceConnection *base, const char *sql, Error *error);

/* Before a read. Closing a scan early cancels it, which would fail the transaction; so where errors abort, reads run
 * under a savepoint, to which the link returns by itself. */
MUST_CHECK bool link_guard(Link *link, Error *error);

/* After a failure in a transaction. One that fails outside the guard stays failed, until its owner rolls it back. */
void link_return_to_guard(Link *link);

/* Before anything that must not be undone in that way. link_execute does so itself. */
MUST_CHECK bool link_unguard(Link *link, Error *error);

/* These take the server's own statements. */
MUST_CHECK bool link_begin(Link *link, const char *sql, Error *error);
MUST_CHECK bool link_commit(Link *link, const char *sql, Error *error);
void link_rollback(Link *link, const char *sql);

/* Runs a statement that undoes state, whether or not the session is cancelled. A failure breaks the link. */
void link_clean_up(Link *link, const char *sql);

/* Stops the running statement, if any, and discards what it has sent. Takes a bounded time. */
void link_abandon(Link *link);

/* The same for any reader of the socket. `discard` drops what arrives, until `*is_busy` is false or the deadline. */
typedef void LinkDiscard(void *reader, int64_t deadline);
void link_stop(Link *link, const bool *is_busy, LinkDiscard *discard, void *reader);

/* The fields of a server's error. Any may be NULL. */
typedef struct LinkFault {
    const char *severity, *code, *message, *detail, *hint;
} LinkFault;

/* Fills the Error. A fault that ends the server's session breaks the link. */
void link_report_fault(Link *link, const LinkFault *fault, Error *error);

/* These break the link, and fill the Error. */
void link_report_lost_because(Link *link, const char *reason, Error *error);
void link_report_lost(Link *link, Error *error);
void link_report_garbled(Link *link, Error *error);
#define link_lost(link, error) (link_report_lost(link, error), error_failed())
#define link_garbled(link, error) (link_report_garbled(link, error), error_failed())

/* Asks the server to cancel the running statement. False if that was not confirmed by the deadline. */
bool link_send_cancel(Link *link, int64_t deadline);
