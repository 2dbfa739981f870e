/* unit/odbc_calls.c: the ODBC calls that pyodbc never makes. No driver manager stands in between. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <sqlext.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TEXT_SIZE = 1000 };

static char database[32], text[TEXT_SIZE];
static SQLHANDLE environment, connection, statement;

#define OK(call) assert_int_equal(call, SQL_SUCCESS)
#define NAME(string) (SQLCHAR *)(string), SQL_NTS
#define WIDE(string) (SQLWCHAR *)u##string, SQL_NTS
#define NUMBER(value) ((SQLPOINTER)(SQLULEN)(value)) /* NOLINT(performance-no-int-to-ptr) */

static const char *state_of(SQLSMALLINT kind, SQLHANDLE handle) {
    static char state[6];
    return SQL_SUCCEEDED(SQLGetDiagField(kind, handle, 1, SQL_DIAG_SQLSTATE, state, sizeof state, NULL)) ? state : "";
}

#define ENDS(kind, handle, call, status, state)             \
    do {                                                    \
        assert_int_equal(call, status);                     \
        assert_string_equal(state_of(kind, handle), state); \
    } while (0)
#define FAILS(call, state) ENDS(SQL_HANDLE_STMT, statement, call, SQL_ERROR, state)
#define WARNS(call, state) ENDS(SQL_HANDLE_STMT, statement, call, SQL_SUCCESS_WITH_INFO, state)
#define CONNECTION_FAILS(call, state) ENDS(SQL_HANDLE_DBC, connection, call, SQL_ERROR, state)

static int set_up(void **state) {
    sqlite3 *file;
    strcpy(database, "/tmp/weir-odbc-XXXXXX");
    close(mkstemp(database));
    sqlite3_open(database, &file);
    int code =
        sqlite3_exec(file,
                     "PRAGMA synchronous = off; CREATE TABLE makers (id integer PRIMARY KEY, name text);"
                     "CREATE TABLE items (id integer PRIMARY KEY, maker integer REFERENCES makers ON DELETE CASCADE);"
                     "CREATE INDEX by_maker ON items (maker DESC); INSERT INTO makers VALUES (1, 'Ada')",
                     NULL, NULL, NULL);
    sqlite3_close(file);
    (void)snprintf(text, sizeof text, "Sources=lite=sqlite:%s;Settings=TimeZone=UTC", database);
    return code || SQLAllocHandle(SQL_HANDLE_ENV, NULL, &environment) ||
           SQLAllocHandle(SQL_HANDLE_DBC, environment, &connection) ||
           SQLDriverConnect(connection, NULL, NAME(text), NULL, 0, NULL, 0) ||
           SQLAllocHandle(SQL_HANDLE_STMT, connection, &statement);
}

static int tear_down(void **state) {
    return SQLDisconnect(connection) || SQLFreeHandle(SQL_HANDLE_DBC, connection) ||
           SQLFreeHandle(SQL_HANDLE_ENV, environment) || unlink(database);
}

/* Closes the result, and gives it with commas between values and semicolons between rows. */
static const char *rows(void) {
    SQLSMALLINT width;
    size_t length = 0;
    OK(SQLNumResultCols(statement, &width));
    while (SQLFetch(statement) == SQL_SUCCESS) {
        for (SQLSMALLINT i = 1; i <= width; i++) {
            SQLLEN size;
            if (i > 1 || length > 0) text[length++] = i > 1 ? ',' : ';';
            OK(SQLGetData(statement, i, SQL_C_CHAR, text + length, (SQLLEN)(sizeof text - length), &size));
            length += size > 0 ? (size_t)size : 0;
        }
    }
    text[length] = '\0';
    OK(SQLCloseCursor(statement));
    return text;
}

#define LISTS(call, expected)                  \
    do {                                       \
        OK(call);                              \
        assert_string_equal(rows(), expected); \
    } while (0)
#define ANSWERS(sql, expected) LISTS(SQLExecDirect(statement, NAME(sql)), expected)

static void fetch_one(const char *sql) {
    OK(SQLFreeStmt(statement, SQL_CLOSE));
    OK(SQLExecDirect(statement, NAME(sql)));
    OK(SQLFetch(statement));
}

static SQLUINTEGER connection_attribute(SQLINTEGER attribute) {
    SQLUINTEGER value = UINT32_MAX;
    OK(SQLGetConnectAttr(connection, attribute, &value, 0, NULL));
    return value;
}

static SQLULEN statement_attribute(SQLINTEGER attribute) {
    SQLULEN value = UINT32_MAX;
    OK(SQLGetStmtAttr(statement, attribute, &value, 0, NULL));
    return value;
}

static void test_manual_commit(void **state) {
    OK(SQLSetConnectAttr(connection, SQL_ATTR_AUTOCOMMIT, NUMBER(SQL_AUTOCOMMIT_OFF), 0));
    OK(SQLExecDirect(statement, NAME("INSERT INTO makers VALUES (2, 'Bo')")));
    CONNECTION_FAILS(SQLSetConnectAttr(connection, SQL_ATTR_TXN_ISOLATION, NUMBER(SQL_TXN_SERIALIZABLE), 0), "HY011");
    CONNECTION_FAILS(SQLEndTran(SQL_HANDLE_DBC, connection, 9), "HY012");
    OK(SQLEndTran(SQL_HANDLE_DBC, connection, SQL_ROLLBACK));
    OK(SQLExecDirect(statement, NAME("INSERT INTO makers VALUES (3, 'Cy')")));
    FAILS(SQLExecDirect(statement, NAME("SELECT 1 / 0")), "22012");
    CONNECTION_FAILS(SQLEndTran(SQL_HANDLE_DBC, connection, SQL_COMMIT), "25S03");
    OK(SQLExecDirect(statement, NAME("INSERT INTO makers VALUES (4, 'Di')")));
    OK(SQLSetConnectAttr(connection, SQL_ATTR_AUTOCOMMIT, NUMBER(SQL_AUTOCOMMIT_ON), 0));
    OK(SQLEndTran(SQL_HANDLE_DBC, connection, SQL_ROLLBACK));
    ANSWERS("SELECT name FROM makers ORDER BY id", "Ada;Di");
    assert_int_equal(SQLExecDirect(statement, NAME("DELETE FROM makers WHERE id = 9")), SQL_NO_DATA);
}

static void test_connection_attributes(void **state) {
    OK(SQLSetConnectAttr(connection, SQL_ATTR_TXN_ISOLATION, NUMBER(SQL_TXN_REPEATABLE_READ), 0));
    OK(SQLSetConnectAttrW(connection, SQL_ATTR_ACCESS_MODE, NUMBER(SQL_MODE_READ_ONLY), 0));
    ANSWERS("SHOW default_transaction_isolation", "repeatable read");
    FAILS(SQLExecDirect(statement, NAME("DELETE FROM makers")), "25006");
    assert_int_equal(connection_attribute(SQL_ATTR_TXN_ISOLATION), SQL_TXN_REPEATABLE_READ);
    assert_int_equal(connection_attribute(SQL_ATTR_ACCESS_MODE), SQL_MODE_READ_ONLY);
    assert_int_equal(connection_attribute(SQL_ATTR_AUTOCOMMIT), SQL_AUTOCOMMIT_ON);
    assert_int_equal(connection_attribute(SQL_ATTR_CONNECTION_DEAD), SQL_CD_FALSE);
    CONNECTION_FAILS(SQLSetConnectAttr(connection, SQL_ATTR_TXN_ISOLATION, NUMBER(3), 0), "HY024");
    CONNECTION_FAILS(SQLSetConnectAttr(connection, SQL_ATTR_CURRENT_CATALOG, "other", SQL_NTS), "3D000");
    CONNECTION_FAILS(SQLSetConnectAttr(connection, -7, NULL, 0), "HY092");
    OK(SQLSetConnectAttrW(connection, SQL_ATTR_CURRENT_CATALOG, u"weir", 4 * sizeof(SQLWCHAR)));
    ENDS(SQL_HANDLE_DBC, connection, SQLSetConnectAttr(connection, SQL_ATTR_PACKET_SIZE, NUMBER(512), 0),
         SQL_SUCCESS_WITH_INFO, "01S02");
    assert_int_equal(connection_attribute(SQL_ATTR_PACKET_SIZE), 0);
    OK(SQLGetInfo(connection, SQL_DATA_SOURCE_READ_ONLY, text, sizeof text, NULL));
    assert_string_equal(text, "Y");
    OK(SQLGetInfo(connection, SQL_DRIVER_VER, text, sizeof text, NULL));
    assert_int_equal(strspn(text, "0123456789."), strlen("00.01.0000"));
    CONNECTION_FAILS(SQLGetInfo(connection, 65000, text, sizeof text, NULL), "HY096");
    CONNECTION_FAILS(SQLFreeHandle(SQL_HANDLE_DBC, connection), "HY010");
}

static void test_statement_attributes(void **state) {
    OK(SQLSetStmtAttr(statement, SQL_ATTR_MAX_ROWS, NUMBER(2), 0));
    ANSWERS("SELECT generate_series(1, 9)", "1;2");
    assert_int_equal(statement_attribute(SQL_ATTR_MAX_ROWS), 2);
    WARNS(SQLSetStmtAttr(statement, SQL_ATTR_CONCURRENCY, NUMBER(SQL_CONCUR_LOCK), 0), "01S02");
    assert_int_equal(statement_attribute(SQL_ATTR_CONCURRENCY), SQL_CONCUR_READ_ONLY);
    WARNS(SQLSetStmtAttr(statement, SQL_ATTR_CURSOR_TYPE, NUMBER(SQL_CURSOR_DYNAMIC), 0), "01S02");
    assert_int_equal(statement_attribute(SQL_ATTR_CURSOR_TYPE), SQL_CURSOR_STATIC);
    FAILS(SQLSetStmtAttr(statement, SQL_ATTR_ROW_ARRAY_SIZE, NUMBER(0), 0), "HY024");
    OK(SQLSetStmtAttr(statement, SQL_ATTR_QUERY_TIMEOUT, NUMBER(1), 0));
    FAILS(SQLExecDirect(statement, NAME("SELECT pg_sleep(600)")), "HYT00");
}

static void test_cursor_names(void **state) {
    OK(SQLGetCursorName(statement, (SQLCHAR *)text, sizeof text, NULL));
    assert_memory_equal(text, "SQL_CUR", strlen("SQL_CUR"));
    FAILS(SQLSetCursorName(statement, NAME("SQL_CUR1")), "34000");
    OK(SQLSetCursorNameW(statement, WIDE("mine")));
    OK(SQLGetCursorName(statement, (SQLCHAR *)text, sizeof text, NULL));
    assert_string_equal(text, "mine");
}

static void test_scrolling(void **state) {
    static const struct {
        SQLSMALLINT direction, offset, status, first;
    } moves[] = {{SQL_FETCH_LAST, 0, SQL_SUCCESS, 5},
                 {SQL_FETCH_PRIOR, 0, SQL_SUCCESS, 2},
                 {SQL_FETCH_PRIOR, 0, SQL_SUCCESS_WITH_INFO, 1},
                 {SQL_FETCH_PRIOR, 0, SQL_NO_DATA, 0},
                 {SQL_FETCH_ABSOLUTE, -2, SQL_SUCCESS, 6},
                 {SQL_FETCH_RELATIVE, -3, SQL_SUCCESS, 3},
                 {SQL_FETCH_ABSOLUTE, 8, SQL_NO_DATA, 0},
                 {SQL_FETCH_FIRST, 0, SQL_SUCCESS, 1}};
    SQLINTEGER numbers[3];
    OK(SQLSetStmtAttr(statement, SQL_ATTR_CURSOR_SCROLLABLE, NUMBER(SQL_SCROLLABLE), 0));
    OK(SQLSetStmtAttr(statement, SQL_ATTR_ROW_ARRAY_SIZE, NUMBER(3), 0));
    OK(SQLExecDirect(statement, NAME("SELECT generate_series(1, 7)")));
    OK(SQLBindCol(statement, 1, SQL_C_SLONG, numbers, 0, NULL));
    for (size_t i = 0; i < sizeof moves / sizeof *moves; i++) {
        numbers[0] = 0;
        assert_int_equal(SQLFetchScroll(statement, moves[i].direction, moves[i].offset), moves[i].status);
        assert_int_equal(numbers[0], moves[i].first);
    }
    FAILS(SQLFetchScroll(statement, SQL_FETCH_BOOKMARK, 0), "HY106");
}

static void test_a_bad_value_fails_only_its_row(void **state) {
    SQLINTEGER numbers[3], column;
    SQLUSMALLINT statuses[3];
    SQLULEN fetched;
    SQLLEN row;
    OK(SQLSetStmtAttr(statement, SQL_ROWSET_SIZE, NUMBER(3), 0));
    OK(SQLExecDirect(statement, NAME("VALUES (0, '1'), (0, 'x')")));
    OK(SQLBindCol(statement, 2, SQL_C_SLONG, numbers, 0, NULL));
    WARNS(SQLExtendedFetch(statement, SQL_FETCH_NEXT, 0, &fetched, statuses), "22018");
    assert_int_equal(fetched, 2);
    assert_memory_equal(statuses, ((SQLUSMALLINT[]){SQL_ROW_SUCCESS, SQL_ROW_ERROR, SQL_ROW_NOROW}), sizeof statuses);
    OK(SQLGetDiagField(SQL_HANDLE_STMT, statement, 1, SQL_DIAG_ROW_NUMBER, &row, 0, NULL));
    OK(SQLGetDiagField(SQL_HANDLE_STMT, statement, 1, SQL_DIAG_COLUMN_NUMBER, &column, 0, NULL));
    assert_true(row == 2 && column == 2);
    assert_int_equal(SQLGetDiagField(SQL_HANDLE_STMT, statement, 2, SQL_DIAG_NATIVE, &column, 0, NULL), SQL_NO_DATA);
}

static void test_descriptors(void **state) {
    SQLHDESC own, copy, columns = NUMBER(statement_attribute(SQL_ATTR_IMP_ROW_DESC));
    SQL_NUMERIC_STRUCT number;
    SQLSMALLINT type, subcode, precision, scale;
    OK(SQLAllocHandle(SQL_HANDLE_DESC, connection, &own));
    OK(SQLAllocHandle(SQL_HANDLE_DESC, connection, &copy));
    OK(SQLSetDescRec(own, 1, SQL_C_NUMERIC, 0, 0, 5, 2, &number, NULL, NULL));
    OK(SQLCopyDesc(own, copy));
    OK(SQLSetStmtAttr(statement, SQL_ATTR_APP_ROW_DESC, copy, 0));
    fetch_one("SELECT (-2.5)::numeric(4,1) AS n, timestamp '2024-02-29'");
    assert_true(number.sign == 0 && number.scale == 2 && number.val[0] == 250 && number.val[1] == 0);

    OK(SQLGetDescRec(columns, 1, (SQLCHAR *)text, sizeof text, NULL, &type, &subcode, NULL, &precision, &scale, NULL));
    assert_true(strcmp(text, "n") == 0 && type == SQL_NUMERIC && precision == 4 && scale == 1);
    OK(SQLGetDescRec(columns, 2, NULL, 0, NULL, &type, &subcode, NULL, NULL, NULL, NULL));
    assert_true(type == SQL_DATETIME && subcode == SQL_CODE_TIMESTAMP);
    assert_int_equal(SQLGetDescField(columns, 3, SQL_DESC_TYPE, &type, 0, NULL), SQL_NO_DATA);
    ENDS(SQL_HANDLE_DESC, columns, SQLSetDescField(columns, 1, SQL_DESC_SCALE, NULL, 0), SQL_ERROR, "HY016");
    ENDS(SQL_HANDLE_DESC, columns, SQLFreeHandle(SQL_HANDLE_DESC, columns), SQL_ERROR, "HY017");

    OK(SQLSetDescField(own, 1, SQL_DESC_TYPE, NUMBER(SQL_DATETIME), 0));
    OK(SQLSetDescField(own, 1, SQL_DESC_DATETIME_INTERVAL_CODE, NUMBER(SQL_CODE_TIME), 0));
    OK(SQLGetDescField(own, 1, SQL_DESC_CONCISE_TYPE, &type, 0, NULL));
    assert_int_equal(type, SQL_C_TYPE_TIME);

    OK(SQLFreeHandle(SQL_HANDLE_DESC, copy));
    OK(SQLGetDescField(NUMBER(statement_attribute(SQL_ATTR_APP_ROW_DESC)), 0, SQL_DESC_ALLOC_TYPE, &type, 0, NULL));
    assert_int_equal(type, SQL_DESC_ALLOC_AUTO);
}

static void test_a_column_knows_its_table(void **state) {
    OK(SQLPrepare(statement, NAME("SELECT name AS who FROM makers")));
    OK(SQLColAttribute(statement, 1, SQL_DESC_BASE_COLUMN_NAME, text, sizeof text, NULL, NULL));
    assert_string_equal(text, "name");
    OK(SQLColAttribute(statement, 1, SQL_DESC_SCHEMA_NAME, text, sizeof text, NULL, NULL));
    assert_string_equal(text, "lite");
    FAILS(SQLColAttribute(statement, 2, SQL_DESC_NAME, text, sizeof text, NULL, NULL), "07009");
}

static void bind_first(SQLSMALLINT c_type, SQLSMALLINT sql_type, void *data, SQLLEN *length) {
    OK(SQLBindParameter(statement, 1, SQL_PARAM_INPUT, c_type, sql_type, 0, 0, data, 0, length));
}

static void test_parameters_of_each_c_type(void **state) {
    bind_first(SQL_C_NUMERIC, SQL_NUMERIC, &(SQL_NUMERIC_STRUCT){5, 3, 0, {0x01, 0x01}}, NULL);
    ANSWERS("SELECT ?", "-0.257");
    bind_first(SQL_C_DOUBLE, SQL_INTEGER, &(double){-7.9}, NULL);
    ANSWERS("SELECT ?", "-7");
    bind_first(SQL_C_FLOAT, SQL_REAL, &(float){-INFINITY}, NULL);
    ANSWERS("SELECT ?", "-Infinity");
    bind_first(SQL_C_TYPE_TIME, SQL_TYPE_TIME, &(SQL_TIME_STRUCT){1, 2, 3}, NULL);
    ANSWERS("SELECT ?", "01:02:03");
    SQL_INTERVAL_STRUCT span = {SQL_IS_DAY_TO_SECOND, SQL_TRUE, {.day_second = {1, 2, 3, 4, 500000}}};
    bind_first(SQL_C_INTERVAL_DAY_TO_SECOND, SQL_INTERVAL_DAY_TO_SECOND, &span, NULL);
    ANSWERS("SELECT ?", "-1 days -02:03:04.5");
    bind_first(SQL_C_TYPE_DATE, SQL_TYPE_DATE, &(SQL_DATE_STRUCT){2023, 2, 29}, NULL);
    FAILS(SQLExecDirect(statement, NAME("SELECT ?")), "22007");
    bind_first(SQL_C_TYPE_TIMESTAMP, SQL_TYPE_DATE, &(SQL_TIMESTAMP_STRUCT){2024, 2, 29, 1}, NULL);
    FAILS(SQLExecDirect(statement, NAME("SELECT ?")), "22008");
    bind_first(SQL_C_TYPE_DATE, SQL_INTEGER, &(SQL_DATE_STRUCT){2024, 2, 29}, NULL);
    FAILS(SQLExecDirect(statement, NAME("SELECT ?")), "07006");
}

static void test_data_at_execution(void **state) {
    SQLPOINTER token;
    SQLLEN later = SQL_DATA_AT_EXEC;
    bind_first(SQL_C_CHAR, SQL_VARCHAR, &later, &later);
    assert_int_equal(SQLExecDirect(statement, NAME("SELECT ? || '!'")), SQL_NEED_DATA);
    FAILS(SQLPutData(statement, "a", 1), "HY010");
    assert_int_equal(SQLParamData(statement, &token), SQL_NEED_DATA);
    assert_ptr_equal(token, &later);
    OK(SQLPutData(statement, "ab", SQL_NTS));
    OK(SQLPutData(statement, "cde", 1));
    LISTS(SQLParamData(statement, &token), "abc!");

    assert_int_equal(SQLExecDirect(statement, NAME("SELECT ?")), SQL_NEED_DATA);
    assert_int_equal(SQLParamData(statement, &token), SQL_NEED_DATA);
    OK(SQLPutData(statement, "a", 1));
    FAILS(SQLPutData(statement, NULL, SQL_NULL_DATA), "HY020");
    assert_int_equal(SQLExecDirect(statement, NAME("SELECT ?")), SQL_NEED_DATA);
    OK(SQLCancel(statement));
    ANSWERS("SELECT 1", "1");
}

static void test_an_array_of_parameters(void **state) {
    SQLINTEGER ids[] = {5, 6, 7};
    SQLUSMALLINT operations[] = {SQL_PARAM_PROCEED, SQL_PARAM_IGNORE, SQL_PARAM_PROCEED}, statuses[3];
    SQLLEN count;
    OK(SQLSetStmtAttr(statement, SQL_ATTR_PARAMSET_SIZE, NUMBER(3), 0));
    OK(SQLSetStmtAttr(statement, SQL_ATTR_PARAM_OPERATION_PTR, operations, 0));
    OK(SQLSetStmtAttr(statement, SQL_ATTR_PARAM_STATUS_PTR, statuses, 0));
    bind_first(SQL_C_SLONG, SQL_INTEGER, ids, NULL);
    OK(SQLExecDirect(statement, NAME("INSERT INTO items (id) VALUES (?)")));
    OK(SQLGetDiagField(SQL_HANDLE_STMT, statement, 0, SQL_DIAG_ROW_COUNT, &count, 0, NULL));
    assert_true(count == 2 && statuses[1] == SQL_PARAM_UNUSED && statuses[2] == SQL_PARAM_SUCCESS);
    FAILS(SQLExecDirect(statement, NAME("SELECT ?")), "HYC00");
    ANSWERS("SELECT id FROM items ORDER BY id", "5;7");
}

static void test_results_in_each_c_type(void **state) {
    SQLGUID guid;
    SQL_TIME_STRUCT time;
    SQL_TIMESTAMP_STRUCT stamp;
    double real;
    fetch_one("SELECT uuid '01020304-0506-0708-090a-0b0c0d0e0f10', time '01:02:03.5', '2024-02-29 01:02:03.25+01',"
              " timestamptz '2024-02-29 01:00+01', bytea '\\x0aff', '-Infinity'");
    OK(SQLGetData(statement, 1, SQL_C_GUID, &guid, 0, NULL));
    assert_true(guid.Data1 == 0x01020304 && guid.Data2 == 0x0506 && guid.Data3 == 0x0708 && guid.Data4[7] == 0x10);
    WARNS(SQLGetData(statement, 2, SQL_C_TYPE_TIME, &time, 0, NULL), "01S07");
    assert_true(time.hour == 1 && time.minute == 2 && time.second == 3);
    OK(SQLGetData(statement, 3, SQL_C_TYPE_TIMESTAMP, &stamp, 0, NULL));
    assert_true(stamp.day == 29 && stamp.second == 3 && stamp.fraction == 250000000);
    OK(SQLGetData(statement, 4, SQL_C_CHAR, text, sizeof text, NULL));
    assert_string_equal(text, "2024-02-29 00:00:00");
    OK(SQLGetData(statement, 5, SQL_C_WCHAR, text, sizeof text, NULL));
    assert_memory_equal(text, u"0AFF", sizeof u"0AFF");
    OK(SQLGetData(statement, 6, SQL_C_DOUBLE, &real, 0, NULL));
    assert_true(isinf(real) && real < 0);
    FAILS(SQLGetData(statement, 7, SQL_C_CHAR, text, sizeof text, NULL), "07009");
}

static void test_markers_and_escapes_hide_in_quotes_and_comments(void **state) {
    ANSWERS("SELECT $a$?{;$a$ /* ? /* { */ ; */, E'\\'?', jsonb '{\"k\": 1}' ?\? 'k' -- ? {", "?{;,'?,1");
    ANSWERS("SELECT {interval -'2' day}, {fn greatest(1, 2)}", "-2 days,2");
    OK(SQLNativeSql(connection, NAME("SELECT {fn UCASE(?)}"), (SQLCHAR *)text, sizeof text, NULL));
    assert_string_equal(text, "SELECT  upper(?) ");
    OK(SQLExecDirect(statement, NAME("DELETE FROM items; SELECT 1; SELECT 2")));
    LISTS(SQLMoreResults(statement), "2");
}

static void test_catalog_functions(void **state) {
    const char *key = "weir,lite,makers,id,weir,lite,items,maker,1,3,0,items_maker_fkey,makers_pkey,7";
    LISTS(SQLForeignKeys(statement, NULL, 0, NULL, 0, NAME("makers"), NULL, 0, NULL, 0, NAME("")), key);
    LISTS(SQLForeignKeysW(statement, NULL, 0, NULL, 0, NULL, 0, NULL, 0, WIDE("lite"), WIDE("items")), key);
    LISTS(SQLStatistics(statement, NULL, 0, NULL, 0, NAME("items"), SQL_INDEX_ALL, SQL_QUICK),
          "weir,lite,items,0,,items_pkey,3,1,id,A,,,;weir,lite,items,1,,by_maker,3,1,maker,D,,,");
    LISTS(SQLSpecialColumns(statement, SQL_BEST_ROWID, NULL, 0, NULL, 0, NAME("items"), SQL_SCOPE_CURROW, SQL_NULLABLE),
          "2,id,-5,bigint,19,8,0,1");
    LISTS(SQLTables(statement, NAME(""), NAME(""), NAME(""), NAME(SQL_ALL_TABLE_TYPES)),
          ",,,LOCAL TEMPORARY,;,,,SYSTEM TABLE,;,,,TABLE,;,,,VIEW,");
    LISTS(SQLProcedures(statement, NULL, 0, NULL, 0, NAME("%")), "");
    LISTS(SQLTables(statement, NULL, 0, NAME("lite"), NAME("it_ms"), NULL, 0), "weir,lite,items,TABLE,");
    OK(SQLSetStmtAttr(statement, SQL_ATTR_METADATA_ID, NUMBER(SQL_TRUE), 0));
    LISTS(SQLTables(statement, NULL, 0, NAME("lite"), NAME("it_ms"), NULL, 0), "");
    LISTS(SQLTables(statement, NULL, 0, NAME("\"lite\""), NAME("ITEMS"), NULL, 0), "weir,lite,items,TABLE,");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_manual_commit),
        TEST(test_connection_attributes),
        TEST(test_statement_attributes),
        TEST(test_cursor_names),
        TEST(test_scrolling),
        TEST(test_a_bad_value_fails_only_its_row),
        TEST(test_descriptors),
        TEST(test_a_column_knows_its_table),
        TEST(test_parameters_of_each_c_type),
        TEST(test_data_at_execution),
        TEST(test_an_array_of_parameters),
        TEST(test_results_in_each_c_type),
        TEST(test_markers_and_escapes_hide_in_quotes_and_comments),
        TEST(test_catalog_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
