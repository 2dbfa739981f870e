/* odbc/diagnostics.c: keeping diagnostic records, and handing them to the application. */
#include "odbc/diagnostics.h"

#include <stdio.h>

#include "odbc/odbc_strings.h"

enum { MAX_RECORDS = 1000 };

/* PostgreSQL's codes, or their classes, that ODBC names differently. The first match counts. */
static const struct {
    const char *postgres, *odbc;
} renamed_states[] = {
    {"42P01", "42S02"}, {"42P07", "42S01"}, {"42703", "42S22"}, {"42701", "42S21"}, {"42", "42000"},
    {"23", "23000"},    {"28", "28000"},    {"25P", "25000"},   {"22P02", "22018"}, {"40P01", "40001"},
    {"0A000", "HYC00"}, {"53200", "HY001"}, {"57014", "HY008"}, {"08006", "08S01"}, {"08P01", "08S01"},
};

static const char *odbc_state(const char *sqlstate) {
    for (size_t i = 0; i < COUNT_OF(renamed_states); i++)
        if (text_starts_with(text_of(sqlstate), renamed_states[i].postgres)) return renamed_states[i].odbc;
    return sqlstate;
}

static bool add_record(Handle *handle, const char *sqlstate, const char *message, const char *detail,
                       const char *hint) {
    Error error;
    Diagnostic *record = arena_alloc(&handle->arena, sizeof *record, &error);
    TRY(record);
    (void)snprintf(record->sqlstate, sizeof record->sqlstate, "%s", sqlstate);
    record->row = SQL_NO_ROW_NUMBER;
    record->column = SQL_NO_COLUMN_NUMBER;
    record->message = arena_printf(&handle->arena, &error, "[Weir]%s%s%s%s%s", message, *detail ? "\nDETAIL: " : "",
                                   detail, *hint ? "\nHINT: " : "", hint);
    return record->message != NULL && list_push(&handle->arena, &handle->diagnostics, record, &error);
}

void diagnostics_add(Handle *handle, const char *sqlstate, const char *message) {
    if (handle->diagnostics.count < MAX_RECORDS) (void)add_record(handle, sqlstate, message, "", "");
}

void diagnostics_add_error(Handle *handle, const Error *error) {
    const char *sqlstate = error_is(error, SQLSTATE_OUT_OF_MEMORY) ? odbc_state(error->sqlstate) : error->sqlstate;
    if (!add_record(handle, sqlstate, error->message, error->detail, error->hint)) return;
    void **records = handle->diagnostics.items;
    for (size_t i = handle->diagnostics.count - 1; i > 0; i--) {
        Diagnostic *earlier = records[i - 1];
        if (!text_starts_with(text_of(earlier->sqlstate), "01")) break;
        records[i - 1] = records[i];
        records[i] = earlier;
    }
}

void diagnostics_locate(Handle *handle, SQLLEN row, SQLINTEGER column) {
    LIST_EACH (Diagnostic, record, handle->diagnostics) {
        if (record->row != SQL_NO_ROW_NUMBER) continue;
        record->row = row;
        record->column = column;
    }
}

void diagnostics_read_failure(Connection *connection, Error *error) {
    weir_conn *weir = connection->weir;
    const Statement *statement = connection->running;
    const char *sqlstate = odbc_state(weir_sqlstate(weir)), *message = weir_errmsg(weir);
    if (string_equal(sqlstate, ODBC_CANCELLED) && statement != NULL && !statement->cancelled) {
        sqlstate = ODBC_TIMEOUT;
        if (statement->timed_out) message = "the query timeout expired";
    }
    error_write(error, 0, sqlstate, "%s", message);
    error_write_detail(error, "%s", weir_errdetail(weir));
    error_write_hint(error, "%s", weir_errhint(weir));
}

static SQLRETURN copy_out(const char *string, StringOut out) {
    if (out.data != NULL && out.capacity < 0) return SQL_ERROR;
    return odbc_string_copy(string, out) ? SQL_SUCCESS : SQL_SUCCESS_WITH_INFO;
}

static SQLRETURN get_record(SQLSMALLINT kind, SQLHANDLE pointer, SQLSMALLINT number, void *sqlstate, SQLINTEGER *native,
                            StringOut message) {
    Handle *handle = handle_check(kind, pointer);
    if (handle == NULL) return SQL_INVALID_HANDLE;
    if (number < 1) return SQL_ERROR;
    SQLRETURN outcome = SQL_NO_DATA;
    pthread_mutex_lock(handle->lock);
    if ((size_t)number <= handle->diagnostics.count) {
        const Diagnostic *record = handle->diagnostics.items[number - 1];
        odbc_string_copy(record->sqlstate, (StringOut){sqlstate, sizeof record->sqlstate, message.form});
        if (native != NULL) *native = 0;
        outcome = copy_out(record->message, message);
    }
    pthread_mutex_unlock(handle->lock);
    return outcome;
}

SQLRETURN SQLGetDiagRec(SQLSMALLINT kind, SQLHANDLE handle, SQLSMALLINT number, SQLCHAR *sqlstate, SQLINTEGER *native,
                        SQLCHAR *message, SQLSMALLINT capacity, SQLSMALLINT *length) {
    return get_record(kind, handle, number, sqlstate, native, (StringOut){message, capacity, STRING_NARROW, length});
}

SQLRETURN SQLGetDiagRecW(SQLSMALLINT kind, SQLHANDLE handle, SQLSMALLINT number, SQLWCHAR *sqlstate, SQLINTEGER *native,
                         SQLWCHAR *message, SQLSMALLINT capacity, SQLSMALLINT *length) {
    return get_record(kind, handle, number, sqlstate, native, (StringOut){message, capacity, STRING_WIDE, length});
}

static SQLRETURN number_out(StringOut out, size_t size, int64_t value) {
    odbc_write_integer(out.data, size, value);
    return SQL_SUCCESS;
}

static SQLRETURN statement_field(Handle *handle, SQLSMALLINT field, StringOut out) {
    const Statement *statement = (Statement *)handle_check(SQL_HANDLE_STMT, handle);
    if (statement == NULL) return SQL_ERROR;
    switch (field) {
    case SQL_DIAG_ROW_COUNT: return number_out(out, sizeof(SQLLEN), statement->row_count);
    case SQL_DIAG_CURSOR_ROW_COUNT: return number_out(out, sizeof(SQLLEN), (int64_t)statement->result.rows.count);
    case SQL_DIAG_DYNAMIC_FUNCTION: return copy_out("", out);
    default: return number_out(out, sizeof(SQLINTEGER), SQL_DIAG_UNKNOWN_STATEMENT);
    }
}

static SQLRETURN read_field(Handle *handle, SQLSMALLINT number, SQLSMALLINT field, StringOut out) {
    switch (field) {
    case SQL_DIAG_NUMBER: return number_out(out, sizeof(SQLINTEGER), (int64_t)handle->diagnostics.count);
    case SQL_DIAG_RETURNCODE: return number_out(out, sizeof(SQLRETURN), handle->outcome);
    case SQL_DIAG_ROW_COUNT:
    case SQL_DIAG_CURSOR_ROW_COUNT:
    case SQL_DIAG_DYNAMIC_FUNCTION:
    case SQL_DIAG_DYNAMIC_FUNCTION_CODE: return statement_field(handle, field, out);
    default: break;
    }
    if (number < 1) return SQL_ERROR;
    if ((size_t)number > handle->diagnostics.count) return SQL_NO_DATA;
    const Diagnostic *record = handle->diagnostics.items[number - 1];
    bool odbc_subclass = record->sqlstate[2] == 'S' || record->sqlstate[2] == 'T';
    switch (field) {
    case SQL_DIAG_SQLSTATE: return copy_out(record->sqlstate, out);
    case SQL_DIAG_MESSAGE_TEXT: return copy_out(record->message, out);
    case SQL_DIAG_NATIVE: return number_out(out, sizeof(SQLINTEGER), 0);
    case SQL_DIAG_ROW_NUMBER: return number_out(out, sizeof(SQLLEN), record->row);
    case SQL_DIAG_COLUMN_NUMBER: return number_out(out, sizeof(SQLINTEGER), record->column);
    case SQL_DIAG_CLASS_ORIGIN: return copy_out("ISO 9075", out);
    case SQL_DIAG_SUBCLASS_ORIGIN: return copy_out(odbc_subclass ? "ODBC 3.0" : "ISO 9075", out);
    case SQL_DIAG_CONNECTION_NAME:
    case SQL_DIAG_SERVER_NAME: return copy_out("", out);
    default: return SQL_ERROR;
    }
}

static SQLRETURN get_field(SQLSMALLINT kind, SQLHANDLE pointer, SQLSMALLINT number, SQLSMALLINT field, StringOut out) {
    Handle *handle = handle_check(kind, pointer);
    if (handle == NULL) return SQL_INVALID_HANDLE;
    pthread_mutex_lock(handle->lock);
    SQLRETURN outcome = read_field(handle, number, field, out);
    pthread_mutex_unlock(handle->lock);
    return outcome;
}

SQLRETURN SQLGetDiagField(SQLSMALLINT kind, SQLHANDLE handle, SQLSMALLINT number, SQLSMALLINT field, SQLPOINTER value,
                          SQLSMALLINT capacity, SQLSMALLINT *length) {
    return get_field(kind, handle, number, field, (StringOut){value, capacity, STRING_NARROW, length});
}

SQLRETURN SQLGetDiagFieldW(SQLSMALLINT kind, SQLHANDLE handle, SQLSMALLINT number, SQLSMALLINT field, SQLPOINTER value,
                           SQLSMALLINT capacity, SQLSMALLINT *length) {
    return get_field(kind, handle, number, field, (StringOut){value, capacity, STRING_WIDE_BYTES, length});
}
