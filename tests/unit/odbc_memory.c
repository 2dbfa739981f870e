/* unit/odbc_memory.c: a session through the ODBC driver leaks nothing, whichever allocation fails. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sqlext.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "heap_support.h"

enum { ROWS = 2, TEXT_SIZE = 100 };

static char database[] = "/tmp/weir-odbc-XXXXXX";

static int make_database(void **state) { return close(mkstemp(database)); }
static int remove_database(void **state) { return unlink(database); }

typedef struct Session {
    SQLHANDLE environment, connection, statement;
    char outcome[TEXT_SIZE]; /* the answer, or else the error */
} Session;

static bool check(Session *session, SQLSMALLINT kind, SQLHANDLE handle, SQLRETURN status) {
    if (SQL_SUCCEEDED(status)) return true;
    /* There may be no memory for the diagnostic either. */
    if (!SQL_SUCCEEDED(SQLGetDiagRec(kind, handle, 1, NULL, NULL, (SQLCHAR *)session->outcome, TEXT_SIZE, NULL)))
        (void)snprintf(session->outcome, TEXT_SIZE, "out of memory");
    return false;
}

#define ON_CONNECTION(call) check(session, SQL_HANDLE_DBC, session->connection, call)
#define ON_STATEMENT(call) check(session, SQL_HANDLE_STMT, session->statement, call)

static bool connect_driver(Session *session) {
    SQLCHAR keys[TEXT_SIZE];
    (void)snprintf((char *)keys, sizeof keys, "Sources=lite=sqlite:%s;Settings=TimeZone=UTC", database);
    return check(session, SQL_HANDLE_ENV, NULL, SQLAllocHandle(SQL_HANDLE_ENV, NULL, &session->environment)) &&
           check(session, SQL_HANDLE_ENV, session->environment,
                 SQLAllocHandle(SQL_HANDLE_DBC, session->environment, &session->connection)) &&
           ON_CONNECTION(SQLDriverConnect(session->connection, NULL, keys, SQL_NTS, NULL, 0, NULL, 0)) &&
           ON_CONNECTION(SQLAllocHandle(SQL_HANDLE_STMT, session->connection, &session->statement));
}

static bool run_query(Session *session) {
    SQLHSTMT statement = session->statement;
    SQLCHAR sql[] = "SELECT n / 4.0, {fn UCASE(?)} FROM generate_series(1, 3) n", *word = (SQLCHAR *)"é";
    SQLLEN deferred = SQL_DATA_AT_EXEC;
    SQLPOINTER token;
    double numbers[ROWS];
    SQLWCHAR wide[4];
    bool ok = ON_STATEMENT(SQLSetStmtAttr(statement, SQL_ATTR_CURSOR_TYPE, (SQLPOINTER)SQL_CURSOR_STATIC, 0)) &&
              ON_STATEMENT(SQLSetStmtAttr(statement, SQL_ATTR_ROW_ARRAY_SIZE, (SQLPOINTER)ROWS, 0)) &&
              ON_STATEMENT(
                  SQLBindParameter(statement, 1, SQL_PARAM_INPUT, SQL_C_CHAR, SQL_VARCHAR, 0, 0, word, 0, &deferred));
    if (!ok) return false;
    SQLRETURN status = SQLExecDirect(statement, sql, SQL_NTS);
    if (status == SQL_NEED_DATA) status = SQLParamData(statement, &token);
    if (status == SQL_NEED_DATA) status = SQLPutData(statement, word, SQL_NTS);
    ok = ON_STATEMENT(status) && ON_STATEMENT(SQLParamData(statement, &token)) &&
         ON_STATEMENT(SQLBindCol(statement, 1, SQL_C_DOUBLE, numbers, 0, NULL)) &&
         ON_STATEMENT(SQLFetchScroll(statement, SQL_FETCH_LAST, 0)) &&
         ON_STATEMENT(SQLGetData(statement, 2, SQL_C_WCHAR, wide, sizeof wide, NULL)) &&
         ON_STATEMENT(SQLFreeStmt(statement, SQL_UNBIND)) && ON_STATEMENT(SQLCloseCursor(statement));
    if (ok) (void)snprintf(session->outcome, TEXT_SIZE, "%.2f %.2f %x", numbers[0], numbers[1], wide[0]);
    return ok;
}

static bool list_catalog(Session *session) {
    SQLHSTMT statement = session->statement;
    return ON_STATEMENT(SQLGetTypeInfo(statement, SQL_ALL_TYPES)) && ON_STATEMENT(SQLCloseCursor(statement)) &&
           ON_STATEMENT(SQLTables(statement, NULL, 0, NULL, 0, NULL, 0, NULL, 0));
}

static void each_failed_allocation_is_an_error(void **state) {
    for (long turn = 1; heap.until_failure <= 0; turn++) {
        Session session = {0};
        heap.until_failure = turn;
        (void)(connect_driver(&session) && run_query(&session) && list_catalog(&session));
        SQLDisconnect(session.connection);
        SQLFreeHandle(SQL_HANDLE_DBC, session.connection);
        SQLFreeHandle(SQL_HANDLE_ENV, session.environment);
        bool may_fail = heap.until_failure <= 0;
        if (strcmp(session.outcome, "0.50 0.75 c9") != 0 && !(may_fail && strstr(session.outcome, "out of memory")))
            fail_msg("allocation %ld gave \"%s\"", turn, session.outcome);
        if (heap.count > 0) fail_msg("allocation %ld leaked %zu blocks", turn, heap.count);
    }
    heap.until_failure = 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_failed_allocation_is_an_error)};
    return cmocka_run_group_tests(tests, make_database, remove_database);
}
