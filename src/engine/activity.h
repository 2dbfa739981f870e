/* engine/activity.h: what the connections are doing, and what statements have cost, for any thread to read. */
#pragma once

#include <pthread.h>

#include "base/list.h"
#include "base/map.h"

typedef struct Connection Connection;

enum { ACTIVITY_NAME_SIZE = 64, ACTIVITY_QUERY_SIZE = 1024 };

/* One connection. It holds no pointer, so a copy outlives the connection. Times are timestamptz, or 0 for never. */
typedef struct Activity {
    int32_t id;
    char user[ACTIVITY_NAME_SIZE], application[ACTIVITY_NAME_SIZE], client[ACTIVITY_NAME_SIZE];
    char query[ACTIVITY_QUERY_SIZE]; /* the current or latest statement, without passwords */
    bool is_active;
    char transaction_status; /* a TransactionStatus */
    int64_t connected, transaction_started, query_started, changed;
    uint64_t source_rows; /* received for that statement */
} Activity;

/* The runs of one statement's text by one user. */
typedef struct StatementTotals {
    const char *user, *query;
    uint64_t calls, failures, rows, source_rows;
    int64_t total_micros, longest_micros;
} StatementTotals;

/* An engine's. The mutex also guards each listed connection's `activity`. */
typedef struct Monitor {
    pthread_mutex_t mutex;
    struct Watched *connections;
    Arena arena;
    Map totals_by_key;
    List totals; /* of StatementTotals */
} Monitor;

void monitor_init(Monitor *monitor);
void monitor_free(Monitor *monitor);

/* ---- On the connection's own thread ---- */

MUST_CHECK bool activity_register(Connection *connection, Error *error);
void activity_unregister(Connection *connection);

/* For a door with a remote client. `terminate` ends the connection; another thread calls it, and it must not wait. */
void activity_set_client(Connection *connection, const char *address, void (*terminate)(void *context), void *context);

void activity_set_application(Connection *connection, const char *name);

/* A statement starts or resumes. The query, here and below, holds no password. */
void activity_start(Connection *connection, const char *query);

/* It has stopped for now, or the transaction's status has changed. */
void activity_pause(Connection *connection);

/* Adds one finished run to the totals. They are best effort: memory may be short. */
void activity_count(Connection *connection, StatementTotals run);

/* ---- For the asking connection ---- */

/* Copies. A user who is no administrator is not shown the statements of others. */
MUST_CHECK bool activity_list(Connection *asker, Arena *arena, List *out, Error *error);        /* of Activity */
MUST_CHECK bool activity_list_totals(Connection *asker, Arena *arena, List *out, Error *error); /* of StatementTotals */

/* Cancels the statement of the connection with this id, or ends the connection. `*found` says whether there is one.
 * Only an administrator may do it to another user. */
MUST_CHECK bool activity_signal(Connection *asker, int32_t id, bool terminates, bool *found, Error *error);
