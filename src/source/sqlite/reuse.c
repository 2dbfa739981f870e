/* source/sqlite/reuse.c: compiled statements that wait for their SQL to come again. */
#include "source/sqlite/reuse.h"

/* A longer one holds a list of keys, and will hardly come again. */
enum { LONGEST_REUSED_SQL = 4096 };

typedef struct Loan {
    SqliteConnection *connection;
    sqlite3_stmt *statement;
} Loan;

static sqlite3_stmt *take_idle(SqliteConnection *connection, size_t at) {
    sqlite3_stmt *statement = connection->idle[at];
    connection->idle_count--;
    for (size_t i = at; i < connection->idle_count; i++) connection->idle[i] = connection->idle[i + 1];
    return statement;
}

/* Resetting lets go of the file's locks. */
static void give_back(void *object) {
    Loan *loan = object;
    SqliteConnection *connection = loan->connection;
    if (loan->statement == NULL) return;
    sqlite3_reset(loan->statement);
    sqlite3_clear_bindings(loan->statement);
    if (connection->idle_count == COUNT_OF(connection->idle)) sqlite3_finalize(take_idle(connection, 0));
    connection->idle[connection->idle_count++] = loan->statement;
}

sqlite3_stmt *sqlite_prepare_reusable(SqliteConnection *connection, const char *sql, Arena *arena, Error *error) {
    if (strnlen(sql, LONGEST_REUSED_SQL) == LONGEST_REUSED_SQL) return sqlite_prepare(connection, sql, arena, error);
    Loan *loan = arena_copy(arena, &(Loan){connection}, sizeof *loan, error);
    TRY(loan && arena_defer(arena, give_back, loan, error));
    connection->has_failure = false;
    for (size_t i = connection->idle_count; i-- > 0;) {
        if (string_equal(sqlite3_sql(connection->idle[i]), sql)) return loan->statement = take_idle(connection, i);
    }
    TRY(sqlite3_prepare_v2(connection->database, sql, -1, &loan->statement, NULL) == SQLITE_OK ||
        sqlite_failed(connection, error));
    return loan->statement;
}

void sqlite_finalize_idle(SqliteConnection *connection) {
    while (connection->idle_count > 0) sqlite3_finalize(connection->idle[--connection->idle_count]);
}
