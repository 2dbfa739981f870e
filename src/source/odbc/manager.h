/* source/odbc/manager.h: unixODBC's driver manager, loaded at run time.
 *
 * Weir's own ODBC driver exports the same names, so calls bound by the linker would reach that driver instead. */
#pragma once

#include <sql.h>
#include <sqlext.h>

#include "base/error.h"

/* clang-format off */
#define MANAGER_FUNCTIONS(X) \
    X(SQLAllocHandle) X(SQLBindCol) X(SQLBindParameter) X(SQLCancel) X(SQLColumns) X(SQLDisconnect) \
    X(SQLDriverConnect) X(SQLEndTran) X(SQLExecDirect) X(SQLExecute) X(SQLFetch) X(SQLForeignKeys) \
    X(SQLFreeHandle) X(SQLFreeStmt) X(SQLGetConnectAttr) X(SQLGetData) X(SQLGetDiagRec) X(SQLGetInfo) \
    X(SQLNumResultCols) X(SQLPrepare) X(SQLPrimaryKeys) X(SQLRowCount) X(SQLSetConnectAttr) X(SQLSetEnvAttr) \
    X(SQLSetPos) X(SQLSetStmtAttr) X(SQLStatistics) X(SQLTables)
/* clang-format on */

typedef struct Manager {
#define MANAGER_MEMBER(name) __typeof__(name) *(name);
    MANAGER_FUNCTIONS(MANAGER_MEMBER)
#undef MANAGER_MEMBER
} Manager;

MUST_CHECK bool manager_load(Manager *out, Error *error);

/* ODBC passes an attribute's number in place of a pointer. */
static inline SQLPOINTER manager_number(uintptr_t number) {
    return (SQLPOINTER)number; /* NOLINT(performance-no-int-to-ptr) */
}
