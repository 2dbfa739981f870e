/* odbc/async.h: calls that run on a thread of their own while the application polls, under SQL_ATTR_ASYNC_ENABLE.
 *
 * That thread holds the connection's lock, as any call does, so a connection runs one at a time. */
#pragma once

#include "odbc/handles.h"

/* The body of such a function: runs `work` at once, or starts it, or polls it. */
SQLRETURN async_call(SQLHSTMT handle, StatementWork *work);

/* Waits for the thread, if there is one, which must not need the lock any more. */
void async_join(Statement *statement);
