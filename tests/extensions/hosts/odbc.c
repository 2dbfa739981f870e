/* odbc CONNECTION-STRING SQL: prints a query's values, or its SQLSTATE, through the driver manager. */
#include <sql.h>
#include <sqlext.h>
#include <stdio.h>

static void print_state(SQLSMALLINT kind, SQLHANDLE handle) {
    SQLCHAR state[SQL_SQLSTATE_SIZE + 1] = "", message[SQL_MAX_MESSAGE_LENGTH] = "";
    SQLGetDiagRec(kind, handle, 1, state, NULL, message, sizeof message, NULL);
    printf("%s %s\n", state, message);
}

static void print_rows(SQLHDBC connection, char *sql) {
    SQLHSTMT statement;
    char value[256];
    SQLAllocHandle(SQL_HANDLE_STMT, connection, &statement);
    if (!SQL_SUCCEEDED(SQLExecDirect(statement, (SQLCHAR *)sql, SQL_NTS))) print_state(SQL_HANDLE_STMT, statement);
    while (SQL_SUCCEEDED(SQLFetch(statement)) &&
           SQL_SUCCEEDED(SQLGetData(statement, 1, SQL_C_CHAR, value, sizeof value, NULL)))
        puts(value);
    SQLFreeHandle(SQL_HANDLE_STMT, statement);
}

int main(int argc, char **argv) {
    SQLHENV environment;
    SQLHDBC connection;
    if (argc != 3) return 2;
    SQLAllocHandle(SQL_HANDLE_ENV, NULL, &environment);
    SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0);
    SQLAllocHandle(SQL_HANDLE_DBC, environment, &connection);
    if (SQL_SUCCEEDED(
            SQLDriverConnect(connection, NULL, (SQLCHAR *)argv[1], SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT))) {
        print_rows(connection, argv[2]);
        SQLDisconnect(connection);
    } else {
        print_state(SQL_HANDLE_DBC, connection);
    }
    SQLFreeHandle(SQL_HANDLE_DBC, connection);
    SQLFreeHandle(SQL_HANDLE_ENV, environment);
    return 0;
}
