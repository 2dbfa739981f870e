/* source/sqlite/reuse.h: compiled statements that wait for their SQL to come again. SQLite compiles one anew by itself
 * when the schema has changed. */
#pragma once

#include "source/sqlite/connection.h"

/* As sqlite_prepare, but when the arena is reset the statement goes back to the connection, which must still be open.
 */
MUST_CHECK sqlite3_stmt *sqlite_prepare_reusable(SqliteConnection *connection, const char *sql, Arena *arena,
                                                 Error *error);

void sqlite_finalize_idle(SqliteConnection *connection);
