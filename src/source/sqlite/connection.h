/* source/sqlite/connection.h: an open SQLite file, whose work can be cancelled and whose waits are bounded. */
#pragma once

#include <sqlite3.h>

#include "source/driver.h"

typedef struct SqliteConnection {
    SourceConnection base; /* its environment is set whenever a statement runs */
    sqlite3 *database;
    Arena arena;            /* lasts as long as the connection */
    sqlite3_stmt *idle[32]; /* see reuse.h; the one that was used last is at the end */
    size_t idle_count;
    int64_t busy_deadline;
    bool has_large_cache;
    bool has_failure; /* a callback stopped the statement, for the reason in `failure` */
    Error failure;
} SqliteConnection;

MUST_CHECK bool sqlite_probe(Source *source, Error *error);
MUST_CHECK SourceConnection *sqlite_connect(Source *source, Environment *environment, Error *error);
void sqlite_disconnect(SourceConnection *base);

/* For a registered function: fails the running statement with the whole of this Error. */
void sqlite_fail_call(SqliteConnection *connection, sqlite3_context *call, const Error *error);

/* Fills the Error for the SQLite call that has just failed. */
void sqlite_report(SqliteConnection *connection, Error *error);
#define sqlite_failed(connection, error) (sqlite_report(connection, error), error_failed())

/* The statement is finalized when the arena is reset. */
MUST_CHECK sqlite3_stmt *sqlite_prepare(SqliteConnection *connection, const char *sql, Arena *arena, Error *error);

MUST_CHECK bool sqlite_describe(SourceConnection *base, const char *schema, const char *name, Arena *arena, Table *out,
                                Error *error);
MUST_CHECK bool sqlite_list_referrers(SourceConnection *base, const Table *table, Arena *arena, List *out,
                                      Error *error);
MUST_CHECK bool sqlite_list_names(SourceConnection *base, NameFilter filter, Arena *arena, List *out, Error *error);
