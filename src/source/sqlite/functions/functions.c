#include "source/sqlite/functions/functions.h"

bool sqlite_functions_register(SqliteConnection *connection, Error *error) { return true; }
