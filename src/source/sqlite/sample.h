/* source/sqlite/sample.h: statistics for a table's columns, of which SQLite keeps next to none. */
#pragma once

#include "source/describe.h"
#include "source/sqlite/connection.h"

/* Reads a few rows by their rowids, which the table must have. Takes no longer for a big table than for a small one. */
MUST_CHECK bool sqlite_sample_columns(SqliteConnection *connection, Description *description);
