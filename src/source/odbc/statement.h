/* source/odbc/statement.h: sends a statement with its parameters, and reads a value of any length. */
#pragma once

#include "source/odbc/connection.h"

typedef struct OdbcParameters {
    const TypeId *types;
    const Value *values;
    size_t count;
} OdbcParameters;

/* With a NULL `sql`, runs what the statement has prepared. */
MUST_CHECK bool odbc_run(OdbcConnection *connection, SQLHSTMT statement, const char *sql, OdbcParameters parameters,
                         Error *error);

/* A statement that has run, for the caller to free. */
MUST_CHECK SQLHSTMT odbc_start(OdbcConnection *connection, const char *sql, OdbcParameters parameters, Error *error);

MUST_CHECK bool odbc_execute(SourceConnection *base, const char *sql, Error *error);

/* Replaces the buffer's contents with a column, counted from 1, of the current row. */
MUST_CHECK bool odbc_read(OdbcConnection *connection, SQLHSTMT statement, size_t column, SQLSMALLINT c_type,
                          Buffer *out, bool *is_null, Error *error);
