/* source/trino/query.h: Trino's client protocol: a statement is posted, and its pages are then fetched one by one.
 *
 * The server keeps nothing for a connection, so one connection can serve any number of queries at once. */
#pragma once

#include "source/trino/http.h"
#include "types/json/json.h"

typedef struct TrinoConnection {
    SourceConnection base;
    TrinoAddress address;
    Http *http;
    Arena arena;
} TrinoConnection;

/* Start as {connection}. */
typedef struct TrinoQuery {
    TrinoConnection *connection;
    Buffer next_path; /* of the next page; empty after the last */
    HttpReply reply;
    Arena page;       /* for what is read from the reply */
    JsonMembers rows; /* the page's */
    size_t next_row;
    JsonMembers cells;  /* the current row's */
    int64_t next_check; /* on clock_monotonic(): when to ask why it is still queued; 0 before the first page */
} TrinoQuery;

/* Reaches no server. */
MUST_CHECK SourceConnection *trino_connect(Source *source, Environment *environment, Error *error);
void trino_disconnect(SourceConnection *connection);

/* trino_query_close must follow, also on failure. */
MUST_CHECK bool trino_query_start(TrinoQuery *query, const char *sql, Error *error);

/* Moves to the next row, which must have at least `width` cells. They are JSON, and last until the next call. */
MUST_CHECK bool trino_query_next(TrinoQuery *query, size_t width, bool *has_row, Error *error);

/* Whether trino_query_next would have to wait for the server. */
static inline bool trino_query_is_between_pages(const TrinoQuery *query) {
    return query->next_row == query->rows.count && query->next_path.length > 0;
}

/* Stops it in Trino, unless it has ended. */
void trino_query_close(TrinoQuery *query);
