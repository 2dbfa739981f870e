/* odbc/execute.c: running a statement: its parameters, arrays of them, data at execution, batches and cancelling. */
#include "odbc/async.h"
#include "odbc/connection.h"
#include "odbc/descriptor.h"
#include "odbc/diagnostics.h"
#include "odbc/escapes.h"
#include "odbc/from_c.h"
#include "odbc/statement.h"

/* Runs the prepared statement of the batch as far as its first row. */
static bool start(Statement *statement, size_t set, bool *has_row, Error *error) {
    Connection *connection = statement->connection;
    const Part *part = statement->parts.items[statement->part];
    weir_reset(statement->prepared);
    for (size_t i = 0; i < part->marker_count; i++) {
        const char *value = statement->arguments.values[set * statement->marker_count + part->first_marker + i];
        if (weir_bind_text(statement->prepared, (int)i + 1, value) != WEIR_OK)
            return connection_failed(connection, error);
    }
    int status = weir_step(statement->prepared);
    *has_row = status == WEIR_ROW;
    return status != WEIR_ERROR || connection_failed(connection, error);
}

static bool open_result(Statement *statement, bool has_row, Error *error) {
    Result *result = &statement->result;
    TRY(statement_read_columns(statement, error));
    *result = (Result){.open = true, .row_ready = has_row, .ended = !has_row};
    /* A write with RETURNING must finish even if its rows are never fetched. */
    const Part *part = statement->parts.items[statement->part];
    if (statement->cursor_type != SQL_CURSOR_STATIC && !part->changes_rows) return true;
    for (;;) {
        TRY(statement_step(statement, &has_row, error));
        if (!has_row) break;
        TRY(statement_store_row(statement, statement->prepared, error));
    }
    result->stored = true;
    statement->row_count = (SQLLEN)result->rows.count;
    return true;
}

static bool run_part(Statement *statement, size_t index, Error *error) {
    bool has_row;
    statement->row_count = -1;
    TRY(statement_prepare_part(statement, index, error) && start(statement, 0, &has_row, error));
    statement->executed = true;
    if (weir_returns_rows(statement->prepared)) return open_result(statement, has_row, error);
    statement->row_count = weir_rows_affected(statement->prepared);
    return true;
}

static bool is_ignored(const Statement *statement, size_t set) {
    return statement->inputs->status != NULL && statement->inputs->status[set] == SQL_PARAM_IGNORE;
}

static void report_set(Statement *statement, size_t set, SQLUSMALLINT status) {
    if (statement->parameters.status != NULL) statement->parameters.status[set] = status;
    if (statement->parameters.rows_processed != NULL) *statement->parameters.rows_processed = set + 1;
}

static bool run_sets(Statement *statement, Error *error) {
    statement->row_count = 0;
    for (size_t set = 0; set < statement->arguments.set_count; set++) {
        bool has_row;
        if (is_ignored(statement, set)) continue;
        bool ok = start(statement, set, &has_row, error);
        report_set(statement, set, ok ? SQL_PARAM_SUCCESS : SQL_PARAM_ERROR);
        TRY(ok);
        statement->row_count += MAX(weir_rows_affected(statement->prepared), 0);
    }
    statement->executed = true;
    return true;
}

/* An array is one transaction, so that a failure never leaves half of it behind. */
static bool run_array(Statement *statement, Error *error) {
    Connection *connection = statement->connection;
    TRY(statement_prepare_part(statement, 0, error));
    if (statement->parts.count > 1 || weir_returns_rows(statement->prepared))
        return error_set(error, ODBC_NOT_IMPLEMENTED,
                         "an array of parameters needs one statement that returns no rows");
    if (weir_transaction_status(connection->weir) != WEIR_IDLE) return run_sets(statement, error);
    TRY(connection_run(connection, "BEGIN", error));
    if (run_sets(statement, error)) return connection_run(connection, "COMMIT", error);
    weir_exec(connection->weir, "ROLLBACK");
    return false;
}

static bool begin_if_manual(Connection *connection, Error *error) {
    if (connection->autocommit || weir_transaction_status(connection->weir) != WEIR_IDLE) return true;
    return connection_run(connection, "BEGIN", error);
}

/* Runs on to a batch's next query, since few applications ask for more results after a command. */
static bool run_ahead(Statement *statement, Error *error) {
    while (!statement->result.open && statement->part + 1 < statement->parts.count)
        TRY(begin_if_manual(statement->connection, error) && run_part(statement, statement->part + 1, error));
    return true;
}

static bool run(Statement *statement, Error *error) {
    Connection *connection = statement->connection;
    TRY(begin_if_manual(connection, error));
    if (statement->arguments.set_count > 1) return run_array(statement, error);
    bool ok = run_part(statement, 0, error) && run_ahead(statement, error);
    if (statement->marker_count > 0) report_set(statement, 0, ok ? SQL_PARAM_SUCCESS : SQL_PARAM_ERROR);
    TRY(ok);
    if (statement->row_count != 0 || statement->parts.count > 1 || connection->types.version2) return true;
    Text tag = text_of(weir_command_tag(statement->prepared));
    bool searched = text_starts_with(tag, "UPDATE") || text_starts_with(tag, "DELETE");
    return !searched || statement->result.open || handle_ends_with(&statement->handle, SQL_NO_DATA);
}

/* The value that `arguments.next` stands for. */
typedef struct Argument {
    CValue value;
    Binding binding;
    size_t set;
} Argument;

static bool next_argument(const Statement *statement, Argument *out, Error *error) {
    size_t index = statement->arguments.next % statement->marker_count;
    if (index >= (size_t)MIN(statement->inputs->count, statement->parameters.count))
        return error_set(error, ODBC_UNBOUND_PARAMETER, "parameter %zu is not bound", index + 1);
    const DescriptorRecord *input = &statement->inputs->records[index];
    const SqlType *target = odbc_sql_type(statement->parameters.records[index].concise_type);
    if (target == NULL) target = odbc_sql_type(SQL_VARCHAR);
    SQLSMALLINT c_type =
        (SQLSMALLINT)(input->concise_type == SQL_C_DEFAULT ? target->default_c_type : input->concise_type);
    if (odbc_c_type(c_type) == NULL) return error_set(error, ODBC_BAD_C_TYPE, "%d is no C type", c_type);
    out->set = statement->arguments.next / statement->marker_count;
    out->binding = descriptor_binding(statement->inputs, input, c_type, out->set);
    out->value = (CValue){c_type, out->binding.data, SQL_NTS, input->precision, input->scale, target};
    if (out->binding.length != NULL)
        out->value.length = odbc_read_integer(out->binding.length, sizeof(SQLLEN));
    else if (c_type == SQL_C_BINARY)
        out->value.length = input->octet_length;
    return true;
}

static bool keep_argument(Statement *statement, const Argument *argument, Error *error) {
    Arguments *arguments = &statement->arguments;
    if (argument->value.data == NULL)
        return error_set(error, ODBC_UNBOUND_PARAMETER, "parameter %zu has no value",
                         arguments->next % statement->marker_count + 1);
    arguments->values[arguments->next] = from_c_text(&arguments->arena, argument->value, error);
    if (arguments->values[arguments->next] != NULL) return true;
    report_set(statement, argument->set, SQL_PARAM_ERROR);
    return false;
}

/* Reads the bound values up to one that comes at execution. Once it has them all, runs the statement. */
static bool gather_and_run(Statement *statement, Error *error) {
    Arguments *arguments = &statement->arguments;
    for (; arguments->next < arguments->set_count * statement->marker_count; arguments->next++) {
        Argument argument;
        TRY(next_argument(statement, &argument, error));
        const SQLLEN *indicator = argument.binding.indicator;
        if (arguments->set_count > 1 && is_ignored(statement, argument.set)) continue;
        if (indicator != NULL && odbc_read_integer(indicator, sizeof *indicator) == SQL_NULL_DATA) continue;
        if (argument.value.length == SQL_DATA_AT_EXEC || argument.value.length <= SQL_LEN_DATA_AT_EXEC_OFFSET) {
            arguments->needed = true;
            if (statement->parameters.rows_processed != NULL) *statement->parameters.rows_processed = argument.set + 1;
            return handle_ends_with(&statement->handle, SQL_NEED_DATA);
        }
        TRY(keep_argument(statement, &argument, error));
    }
    arguments->needed = false;
    return run(statement, error);
}

/* A failure leaves the statement ready to run again. */
static bool close_unless(bool ok, Statement *statement) {
    if (!ok) statement_close(statement);
    return ok;
}

static bool execute(Statement *statement, Error *error) {
    Arguments *arguments = &statement->arguments;
    statement_close(statement);
    TRY(statement_translate(statement, error));
    arguments->set_count = statement->marker_count > 0 ? statement->inputs->array_size : 1;
    if (statement->marker_count > 0) {
        TRY(arguments->values = arena_array(&arguments->arena, arguments->set_count * statement->marker_count,
                                            sizeof *arguments->values, error));
        for (size_t set = 0; statement->parameters.status != NULL && set < arguments->set_count; set++)
            statement->parameters.status[set] = SQL_PARAM_UNUSED;
    }
    return close_unless(gather_and_run(statement, error), statement);
}

static bool execute_prepared(Statement *statement, Error *error) {
    if (!statement->reusable) return error_set(error, ODBC_SEQUENCE, "no statement has been prepared");
    return statement_check_closed(statement, error) && execute(statement, error);
}

SQLRETURN SQLExecute(SQLHSTMT handle) { return async_call(handle, execute_prepared); }

static SQLRETURN take_text(SQLHSTMT handle, StringIn text) {
    ON_STATEMENT(handle, statement_set_text(statement, text, error));
}

/* A driver manager's copy of the text lasts only for the first call, so no other thread may read it. */
static SQLRETURN execute_directly(SQLHSTMT handle, StringIn text) {
    const Statement *target = (Statement *)handle_check(SQL_HANDLE_STMT, handle);
    if (target == NULL || !target->async.is_enabled) {
        ON_STATEMENT(handle, statement_set_text(statement, text, error) && execute(statement, error));
    }
    if (target->async.work == NULL && take_text(handle, text) == SQL_ERROR) return SQL_ERROR;
    return async_call(handle, execute);
}

SQLRETURN SQLExecDirect(SQLHSTMT handle, SQLCHAR *text, SQLINTEGER length) {
    return execute_directly(handle, NARROW_IN(text, length));
}

SQLRETURN SQLExecDirectW(SQLHSTMT handle, SQLWCHAR *text, SQLINTEGER length) {
    return execute_directly(handle, WIDE_IN(text, length));
}

static bool finish_put(Statement *statement, Error *error) {
    Arguments *arguments = &statement->arguments;
    Argument argument;
    TRY(next_argument(statement, &argument, error));
    TRY(argument.value.data = buffer_string(&arguments->put, error));
    argument.value.length = (SQLLEN)arguments->put.length;
    if (arguments->put.length < odbc_c_type(argument.value.c_type)->size) arguments->put_null = true;
    if (!arguments->put_null) TRY(keep_argument(statement, &argument, error));
    arguments->next++;
    return gather_and_run(statement, error);
}

static bool ask_for_data(Statement *statement, SQLPOINTER *token, Error *error) {
    Arguments *arguments = &statement->arguments;
    if (!arguments->needed) return error_set(error, ODBC_SEQUENCE, "the statement needs no parameter data");
    if (arguments->putting) TRY(close_unless(finish_put(statement, error), statement));
    if (!arguments->needed) return true;
    Argument argument;
    TRY(next_argument(statement, &argument, error));
    if (token != NULL) *token = argument.binding.data;
    buffer_clear(&arguments->put);
    arguments->putting = true;
    arguments->put_any = arguments->put_null = false;
    return handle_ends_with(&statement->handle, SQL_NEED_DATA);
}

SQLRETURN SQLParamData(SQLHSTMT handle, SQLPOINTER *token) {
    ON_STATEMENT(handle, ask_for_data(statement, token, error));
}

static bool put_piece(Statement *statement, const char *data, SQLLEN length, Error *error) {
    Arguments *arguments = &statement->arguments;
    Argument argument;
    TRY(next_argument(statement, &argument, error));
    const CType *type = odbc_c_type(argument.value.c_type);
    if (arguments->put_any && (arguments->put_null || length == SQL_NULL_DATA))
        return error_set(error, ODBC_NULL_IN_PIECES, "NULL cannot be one piece of a value");
    if (arguments->put_any && type->size != 0)
        return error_set(error, ODBC_NOT_IN_PIECES, "only text and binary values can come in pieces");
    arguments->put_any = true;
    arguments->put_null = length == SQL_NULL_DATA;
    if (arguments->put_null) return true;
    if (type->size != 0) length = type->size;
    if (data == NULL && length != 0) return error_set(error, ODBC_NULL_POINTER, "the data is a null pointer");
    if (length == SQL_NTS && type->kind == VALUE_TEXT) {
        size_t unit = type->code == SQL_C_WCHAR ? sizeof(SQLWCHAR) : 1;
        for (length = 0; odbc_read_integer(data + length, unit) != 0;) length += (SQLLEN)unit;
    }
    if (length < 0) return error_set(error, ODBC_BAD_LENGTH, "invalid data length");
    buffer_append(&arguments->put, data, (size_t)length);
    return buffer_check(&arguments->put, error);
}

static bool put_data(Statement *statement, const char *data, SQLLEN length, Error *error) {
    if (!statement->arguments.needed || !statement->arguments.putting)
        return error_set(error, ODBC_SEQUENCE, "SQLParamData has asked for no data");
    return close_unless(put_piece(statement, data, length, error), statement);
}

SQLRETURN SQLPutData(SQLHSTMT handle, SQLPOINTER data, SQLLEN length) {
    ON_STATEMENT(handle, put_data(statement, data, length, error));
}

static bool next_result(Statement *statement, Error *error) {
    TRY(statement_check_idle(statement, error));
    if (!statement->executed || statement->part + 1 >= statement->parts.count) {
        statement_close(statement);
        return handle_ends_with(&statement->handle, SQL_NO_DATA);
    }
    arena_free(&statement->result.arena);
    statement->result = (Result){0};
    return close_unless(run_ahead(statement, error), statement);
}

/* Never asynchronous: polling it fails under unixODBC 2.3. */
SQLRETURN SQLMoreResults(SQLHSTMT handle) { ON_STATEMENT(handle, next_result(statement, error)); }

static bool count_rows(const Statement *statement, SQLLEN *count) {
    if (count != NULL) *count = statement->row_count;
    return true;
}

SQLRETURN SQLRowCount(SQLHSTMT handle, SQLLEN *count) { ON_STATEMENT(handle, count_rows(statement, count)); }

static bool close_cursor(Statement *statement, Error *error) {
    if (!statement->result.open) return error_set(error, ODBC_CURSOR_STATE, "no cursor is open");
    statement_close(statement);
    return true;
}

SQLRETURN SQLCloseCursor(SQLHSTMT handle) { ON_STATEMENT(handle, close_cursor(statement, error)); }

SQLRETURN SQLCancel(SQLHSTMT handle) {
    Statement *statement = (Statement *)handle_check(SQL_HANDLE_STMT, handle);
    if (statement == NULL) return SQL_INVALID_HANDLE;
    Connection *connection = statement->connection;
    if (connection->running == statement) {
        statement->cancelled = true;
        weir_cancel(connection->weir);
    } else if (pthread_mutex_trylock(&connection->lock) == 0) {
        if (statement->arguments.needed) statement_close(statement);
        pthread_mutex_unlock(&connection->lock);
    }
    return SQL_SUCCESS;
}
