/* source/odbc/connection.h: one connection through the driver manager, and its errors.
 *
 * Text crosses as UTF-8 through ODBC's narrow calls. */
#pragma once

#include "source/driver.h"
#include "source/odbc/watch.h"

typedef struct OdbcConnection {
    SourceConnection base;
    Manager manager;
    SQLHENV environment;
    SQLHDBC handle;
    bool is_connected;
    bool rereads_in_blocks; /* SQLGetData works on a bound column of any row in a block */
    bool has_schemas;
    SQLUINTEGER isolations;               /* the SQL_TXN_* levels that it has; none without transactions */
    SQLUINTEGER own_isolation, isolation; /* the one that it started with, and the current one; 0 if unknown */
    const char *catalog;                  /* the current one, or NULL */
    List secrets;                         /* of char */
    List traits;                          /* of char */
    Watch watch;
    Arena arena;
} OdbcConnection;

MUST_CHECK bool odbc_prepare(Source *source, Error *error);
MUST_CHECK SourceConnection *odbc_connect(Source *source, Environment *environment, Error *error);
void odbc_disconnect(SourceConnection *base);
bool odbc_is_alive(SourceConnection *base);

/* Rounds up, as 0 would mean something else. */
int64_t odbc_whole_seconds(int64_t milliseconds);

/* Of char: the text of each of the dialect's `odbc KEY` lines. */
MUST_CHECK bool odbc_dialect_lines(const Dialect *dialect, const char *key, Arena *arena, List *out, Error *error);

/* Turns what a call returned into an Error. The statement is NULL for a call on the connection. */
MUST_CHECK bool odbc_check(OdbcConnection *connection, SQLHSTMT statement, SQLRETURN result, Error *error);

MUST_CHECK SQLHSTMT odbc_statement_make(OdbcConnection *connection, Error *error);
void odbc_statement_free(OdbcConnection *connection, SQLHSTMT statement); /* accepts NULL */

/* Lets a cancel interrupt the statement's calls, until watch_end. */
static inline void odbc_watch(OdbcConnection *connection, SQLHSTMT statement) {
    const Environment *environment = connection->base.environment;
    watch_begin(&connection->watch, statement, environment != NULL ? environment->cancel : NULL,
                connection->base.patience);
}
