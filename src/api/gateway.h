/* api/gateway.h: a connection to a running gateway, through libpq. It carries one request at a time. */
#pragma once

#include <libpq-fe.h>

#include "api/handles.h"

typedef struct Gateway {
    PGconn *pg;
    Connection *mirror;             /* the handle's own: has its callbacks, and follows the gateway's settings */
    PGTransactionStatusType status; /* when the latest request was sent */
    const char *sql;                /* that request's text */
    bool is_cancelling, is_closing;
    weir_stmt *streaming;                       /* the statement whose results are still to come, or NULL */
    weir_stmt *parsed;                          /* the one that is the gateway's unnamed statement, or NULL */
    char not_null[sizeof((Error *)0)->message]; /* the latest request's NOT_NULL_NOTICE, or empty */
} Gateway;

MUST_CHECK Gateway *gateway_open(const char *uri, Connection *mirror, Error *error);
void gateway_close(Gateway *gateway); /* accepts NULL */

/* As weir_transaction_status. */
int gateway_transaction_status(const Gateway *gateway);

/* Comes before a PQsend* call. `sql` must last until the last result. */
MUST_CHECK bool gateway_start(Gateway *gateway, const char *sql, Error *error);

/* Follows that call, which gave `status`. */
MUST_CHECK bool gateway_sent(Gateway *gateway, int status, Error *error);

/* The request's next result, which the caller clears; NULL after the last. It carries out a COPY on the way.
 * A failure has ended the request. */
MUST_CHECK bool gateway_next(Gateway *gateway, PGresult **out, Error *error);

/* Discards the rest of the request's results. */
MUST_CHECK bool gateway_finish(Gateway *gateway, Error *error);

/* The same, but cancels the request unless it is about to end. */
void gateway_abandon(Gateway *gateway);
