/* odbc/connection.c: the driver's own SQL on a connection, and transactions. */
#include "odbc/connection.h"

#include <stdio.h>

#include "odbc/diagnostics.h"
#include "odbc/statement.h"

bool connection_check_open(const Connection *connection, Error *error) {
    return connection->weir != NULL || error_set(error, ODBC_NOT_CONNECTED, "the connection is not open");
}

bool connection_run(Connection *connection, const char *sql, Error *error) {
    return weir_exec(connection->weir, sql) == WEIR_OK || connection_failed(connection, error);
}

static bool read_rows(Connection *connection, weir_stmt *query, const char *const *arguments, RowReceiver *receive,
                      void *context, Error *error) {
    for (int i = 0; i < weir_parameter_count(query); i++)
        if (weir_bind_text(query, i + 1, arguments[i]) != WEIR_OK) return connection_failed(connection, error);
    int status;
    while ((status = weir_step(query)) == WEIR_ROW)
        if (receive != NULL) TRY(receive(context, query, error));
    return status == WEIR_DONE || connection_failed(connection, error);
}

bool connection_query(Connection *connection, const char *sql, const char *const *arguments, RowReceiver *receive,
                      void *context, Error *error) {
    weir_stmt *query;
    if (weir_prepare(connection->weir, sql, &query) != WEIR_OK) return connection_failed(connection, error);
    bool ok = read_rows(connection, query, arguments, receive, context, error);
    weir_finalize(query);
    return ok;
}

static const char *isolation_name(SQLUINTEGER isolation) {
    switch (isolation) {
    case SQL_TXN_READ_UNCOMMITTED: return "READ UNCOMMITTED";
    case SQL_TXN_REPEATABLE_READ: return "REPEATABLE READ";
    case SQL_TXN_SERIALIZABLE: return "SERIALIZABLE";
    default: return "READ COMMITTED";
    }
}

bool connection_apply_characteristics(Connection *connection, Error *error) {
    char sql[128];
    (void)snprintf(sql, sizeof sql, "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL %s, READ %s",
                   isolation_name(connection->isolation), connection->read_only ? "ONLY" : "WRITE");
    return connection_run(connection, sql, error);
}

bool connection_end_transaction(Connection *connection, bool commit, Error *error) {
    TRY(connection_check_open(connection, error));
    int status = weir_transaction_status(connection->weir);
    if (status == WEIR_IDLE) return true;
    for (Handle *child = connection->children; child != NULL; child = child->next)
        if (handle_check(SQL_HANDLE_STMT, child) != NULL) statement_close((Statement *)child);
    TRY(connection_run(connection, commit ? "COMMIT" : "ROLLBACK", error));
    if (commit && status == WEIR_IN_FAILED_TRANSACTION)
        return error_set(error, ODBC_ROLLED_BACK, "the transaction was rolled back, because a statement in it failed");
    return true;
}

static bool end_transaction(Connection *connection, SQLSMALLINT completion, Error *error) {
    if (completion != SQL_COMMIT && completion != SQL_ROLLBACK)
        return error_set(error, ODBC_BAD_COMPLETION, "a transaction ends with SQL_COMMIT or SQL_ROLLBACK");
    return connection_end_transaction(connection, completion == SQL_COMMIT, error);
}

/* For an environment, the driver manager calls this with each of its connections. */
SQLRETURN SQLEndTran(SQLSMALLINT kind, SQLHANDLE handle, SQLSMALLINT completion) {
    if (kind == SQL_HANDLE_ENV) {
        ON_ENVIRONMENT(handle, error_set(error, ODBC_NOT_IMPLEMENTED, "end each connection's transaction by itself"));
    }
    ON_CONNECTION(handle, end_transaction(connection, completion, error));
}
