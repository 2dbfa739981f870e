/* odbc/connection.h: the driver's own SQL on a connection, and transactions. */
#pragma once

#include "odbc/handles.h"

MUST_CHECK bool connection_check_open(const Connection *connection, Error *error);
MUST_CHECK bool connection_run(Connection *connection, const char *sql, Error *error);

/* Receives a row whose values last until it returns. */
typedef bool RowReceiver(void *context, weir_stmt *row, Error *error);

/* Runs a query with as many of `arguments` as it has parameters. `receive` may be NULL. */
MUST_CHECK bool connection_query(Connection *connection, const char *sql, const char *const *arguments,
                                 RowReceiver *receive, void *context, Error *error);

/* Makes later transactions follow the connection's isolation level and access mode. */
MUST_CHECK bool connection_apply_characteristics(Connection *connection, Error *error);

/* Ends the transaction, if there is one, and closes the cursors. */
MUST_CHECK bool connection_end_transaction(Connection *connection, bool commit, Error *error);
