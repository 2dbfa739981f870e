/* source/sqlite/functions/functions.h: the weir_* functions, for what SQLite's own would get wrong. */
#pragma once

#include "source/sqlite/connection.h"

/* Called once for each new connection. */
MUST_CHECK bool sqlite_functions_register(SqliteConnection *connection, Error *error);
