/* source/odbc/rows.h: small results, such as a catalog call's, read whole as text. A row is a List of char. */
#pragma once

#include "source/odbc/statement.h"

/* Appends the rows of a call that returned `result`, and frees its statement. */
MUST_CHECK bool rows_collect(OdbcConnection *connection, SQLHSTMT statement, SQLRETURN result, Arena *arena, List *out,
                             Error *error);

/* The parameters are text. */
MUST_CHECK bool rows_query(OdbcConnection *connection, const char *sql, const Value *parameters, size_t count,
                           Arena *arena, List *out, Error *error);

/* Fields count from 1, as in ODBC's manual. NULL for one that is NULL, empty or missing. */
const char *rows_field(const List *row, size_t field);
int64_t rows_number(const List *row, size_t field, int64_t otherwise);
bool rows_field_is(const List *row, size_t field, const char *text);
