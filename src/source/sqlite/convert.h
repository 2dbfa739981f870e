/* source/sqlite/convert.h: between SQLite's values and Weir's.
 *
 *     Weir                    in SQLite
 *     integers, boolean       an integer
 *     floats                  a float. NaN, which SQLite lacks, is the text 'NaN': it too sorts above every number
 *     numeric                 an integer if it has no decimals and fits, else text. Also read from a float's 15 digits
 *     bytea                   a blob
 *     all others              PostgreSQL's text form, with ISO dates and in UTC
 */
#pragma once

#include <sqlite3.h>

#include "types/value.h"

/* What a value is read as. Both names are NULL for one that was computed. */
typedef struct SqliteTarget {
    Type type;
    const char *table, *column;
} SqliteTarget;

/* Copies what it needs into the arena. A value that does not fit is a class 22 error, which names a stored one's
 * table and column. */
MUST_CHECK bool sqlite_value_read(const SqliteTarget *target, sqlite3_value *value, Arena *arena, Value *out,
                                  Error *error);

/* Sets a registered function's result. */
MUST_CHECK bool sqlite_value_return(sqlite3_context *call, TypeId type, const Value *value, Error *error);

/* `position` counts from 1. */
MUST_CHECK bool sqlite_value_bind(sqlite3_stmt *statement, int position, TypeId type, const Value *value, Error *error);

/* Fails with class 22 for a value that would not read back the same from a table: NaN, a decimal of more than 15
 * digits, or a year outside 1 to 9999. */
MUST_CHECK bool sqlite_value_check_storable(TypeId type, const Value *value, Error *error);
