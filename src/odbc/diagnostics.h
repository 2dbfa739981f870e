/* odbc/diagnostics.h: the records that a call leaves on its handle. One that cannot be allocated is dropped. */
#pragma once

#include "odbc/handles.h"

void diagnostics_add(Handle *handle, const char *sqlstate, const char *message);

/* Puts it ahead of the warnings. */
void diagnostics_add_error(Handle *handle, const Error *error);

/* Gives a row and a column to the records that have none yet. */
void diagnostics_locate(Handle *handle, SQLLEN row, SQLINTEGER column);

/* Fills the Error from the latest failure of the connection's engine or gateway. */
void diagnostics_read_failure(Connection *connection, Error *error);

static inline bool connection_failed(Connection *connection, Error *error) {
    diagnostics_read_failure(connection, error);
    return false;
}
