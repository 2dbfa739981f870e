/* odbc/fetch.c: moving through a result, and giving its values to the application. */
#include "odbc/diagnostics.h"
#include "odbc/escapes.h"
#include "odbc/statement.h"
#include "odbc/to_c.h"

/* A value of the row on which `row` stands. A boolean is 0 or 1. */
static bool read_value(Statement *statement, weir_stmt *row, int column, Text *out, Error *error) {
    *out = (Text){0};
    if (weir_column_is_null(row, column)) return true;
    if (statement->columns.records[column].kind == VALUE_BIT) {
        *out = (Text){weir_column_int64(row, column) != 0 ? "1" : "0", 1};
        return true;
    }
    out->data = weir_column_bytes(row, column, &out->length);
    return out->data != NULL || connection_failed(statement->connection, error);
}

/* Makes the values, which are in the result's arena, a row of it. */
static bool keep_row(Statement *statement, Text *values, Error *error) {
    Result *result = &statement->result;
    for (Text *value = values; value < values + statement->columns.count; value++)
        if (value->data != NULL) TRY(value->data = arena_string(&result->arena, *value, error));
    return list_push(&result->arena, &result->rows, values, error);
}

bool statement_store_values(Statement *statement, const Text *values, Error *error) {
    Text *copy = arena_copy(&statement->result.arena, values, (size_t)statement->columns.count * sizeof *values, error);
    return copy != NULL && keep_row(statement, copy, error);
}

bool statement_store_row(void *context, weir_stmt *row, Error *error) {
    Statement *statement = context;
    Text *values = arena_array(&statement->result.arena, (size_t)statement->columns.count + 1, sizeof *values, error);
    TRY(values);
    for (int i = 0; i < statement->columns.count; i++) TRY(read_value(statement, row, i, &values[i], error));
    return keep_row(statement, values, error);
}

bool statement_step(Statement *statement, bool *has_row, Error *error) {
    Result *result = &statement->result;
    const Part *part = statement->parts.items[statement->part];
    *has_row = false;
    if (result->ended) return true;
    if (statement->max_rows != 0 && (SQLULEN)result->received >= statement->max_rows && !part->changes_rows) {
        weir_reset(statement->prepared);
        result->ended = true;
        return true;
    }
    int status = result->row_ready ? WEIR_ROW : weir_step(statement->prepared);
    result->row_ready = false;
    *has_row = status == WEIR_ROW;
    result->ended = !*has_row;
    result->received += *has_row;
    return status != WEIR_ERROR || connection_failed(statement->connection, error);
}

/* Reads a column of the current row. */
static bool read_column(Statement *statement, int column, const Target *target, Error *error) {
    const Result *result = &statement->result;
    ValueKind kind = statement->columns.records[column].kind;
    Text value;
    if (result->stored) {
        value = ((const Text *)result->rows.items[result->current - 1])[column];
    } else if (to_c_directly(statement->prepared, column, kind, target)) {
        statement->piece.finished = true;
        return true;
    } else {
        TRY(read_value(statement, statement->prepared, column, &value, error));
    }
    return to_c_value(&statement->handle, value, kind, target, &statement->piece, error);
}

static void start_piece(Piece *piece, SQLUSMALLINT column, SQLSMALLINT c_type) {
    piece->column = column;
    piece->c_type = c_type;
    piece->offset = 0;
    piece->started = piece->finished = false;
}

/* All of a Target but its binding. */
static bool aim(const DescriptorRecord *column, const DescriptorRecord *wanted, Target *out, Error *error) {
    out->c_type = wanted->concise_type;
    if (out->c_type == SQL_C_DEFAULT) out->c_type = odbc_sql_type(column->concise_type)->default_c_type;
    out->type = odbc_c_type(out->c_type);
    out->precision = wanted->precision;
    out->scale = wanted->scale;
    out->leading_precision = wanted->interval_precision;
    out->capacity = wanted->octet_length;
    return out->type != NULL || error_set(error, ODBC_BAD_C_TYPE, "%d is no C type", out->c_type);
}

/* How a bound column is filled. It is worked out once for each rowset. */
typedef struct BoundColumn {
    int index;
    Target target;
    Binding first;
    BindingSteps steps;
} BoundColumn;

static bool aim_at_bindings(Statement *statement, Error *error) {
    const Descriptor *bindings = statement->bindings;
    buffer_clear(&statement->bound);
    int count = statement->retrieve_data != SQL_RD_OFF ? MIN(bindings->count, statement->columns.count) : 0;
    for (int i = 0; i < count; i++) {
        const DescriptorRecord *record = &bindings->records[i];
        if (record->data == NULL && record->indicator == NULL) continue;
        BoundColumn column = {.index = i};
        TRY(aim(&statement->columns.records[i], record, &column.target, error));
        column.first = descriptor_binding(bindings, record, column.target.c_type, 0);
        column.steps = descriptor_steps(bindings, record, column.target.type);
        buffer_append(&statement->bound, &column, sizeof column);
    }
    return buffer_check(&statement->bound, error);
}

/* Fills one row of the bound buffers, and returns its status. */
static SQLUSMALLINT fill_row(Statement *statement, size_t row) {
    Handle *handle = &statement->handle;
    SQLUSMALLINT status = SQL_ROW_SUCCESS;
    BoundColumn *columns = (BoundColumn *)(void *)statement->bound.data;
    for (size_t i = 0; i < statement->bound.length / sizeof *columns; i++) {
        BoundColumn *column = &columns[i];
        Error error;
        size_t known = handle->diagnostics.count;
        start_piece(&statement->piece, 0, 0);
        column->target.binding = binding_of_row(column->first, column->steps, row);
        if (!read_column(statement, column->index, &column->target, &error)) {
            diagnostics_add_error(handle, &error);
            status = SQL_ROW_ERROR;
        } else if (status == SQL_ROW_SUCCESS && (handle->diagnostics.count > known || !statement->piece.finished) &&
                   column->first.data != NULL) {
            status = SQL_ROW_SUCCESS_WITH_INFO;
        }
        if (handle->diagnostics.count > known) diagnostics_locate(handle, (SQLLEN)row + 1, column->index + 1);
    }
    return status;
}

typedef struct Rowset {
    SQLLEN size;
    SQLULEN *fetched;
    SQLUSMALLINT *status;
} Rowset;

/* Where the rowset starts, by the reference's rules for SQLFetchScroll. */
static SQLLEN scroll(Statement *statement, SQLSMALLINT direction, SQLLEN offset, SQLLEN size) {
    const Result *result = &statement->result;
    SQLLEN count = (SQLLEN)result->rows.count, from = result->start;
    offset = MAX(MIN(offset, INT32_MAX), -INT32_MAX);
    switch (direction) {
    case SQL_FETCH_NEXT: return from == 0 ? 1 : from + result->size;
    case SQL_FETCH_FIRST: return 1;
    case SQL_FETCH_LAST: return MAX(count - size + 1, 1);
    case SQL_FETCH_PRIOR: offset = -size; break;
    case SQL_FETCH_ABSOLUTE: from = offset < 0 ? count + 1 : 0; break;
    default: break;
    }
    if (from + offset >= 1) return from + offset;
    if (from <= 1 || -offset > size) return 0;
    diagnostics_add(&statement->handle, ODBC_BEFORE_FIRST_ROWSET, "the rowset would start before the result");
    return 1;
}

static bool check_fetch(const Statement *statement, SQLSMALLINT direction, Error *error) {
    if (!statement->result.open)
        return error_set(error, statement->executed ? ODBC_CURSOR_STATE : ODBC_SEQUENCE, "no cursor is open");
    bool scrolls =
        statement->cursor_type == SQL_CURSOR_STATIC && direction >= SQL_FETCH_FIRST && direction <= SQL_FETCH_RELATIVE;
    if (direction != SQL_FETCH_NEXT && !scrolls)
        return error_set(error, ODBC_BAD_FETCH_TYPE, "the cursor cannot move that way");
    for (int i = statement->columns.count; i < statement->bindings->count; i++)
        if (statement->bindings->records[i].data != NULL)
            return error_set(error, ODBC_BAD_INDEX, "column %d is bound, but the result has no such column", i + 1);
    return true;
}

static bool fetch(Statement *statement, SQLSMALLINT direction, SQLLEN offset, Rowset rowset, Error *error) {
    TRY(check_fetch(statement, direction, error) && aim_at_bindings(statement, error));
    Result *result = &statement->result;
    SQLLEN stored = (SQLLEN)result->rows.count, count = 0, failed = 0;
    result->start = result->stored ? scroll(statement, direction, offset, rowset.size) : result->received + 1;
    if (result->stored) result->start = MIN(result->start, stored + 1);
    result->size = rowset.size;
    bool ok = true;
    for (; count < rowset.size && result->start > 0; count++) {
        bool has_row = result->start + count <= stored;
        if (!result->stored) ok = statement_step(statement, &has_row, error);
        if (!has_row) break;
        result->current = result->start + count;
        SQLUSMALLINT status = fill_row(statement, (size_t)count);
        failed += status == SQL_ROW_ERROR;
        if (rowset.status != NULL) rowset.status[count] = status;
    }
    /* A stream has moved past the first row of a block, so SQLGetData cannot read it. */
    result->current = count > 0 && (result->stored || rowset.size == 1) ? result->start : 0;
    statement->piece.column = 0;
    if (rowset.fetched != NULL) *rowset.fetched = (SQLULEN)count;
    for (SQLLEN row = count; rowset.status != NULL && row < rowset.size; row++) rowset.status[row] = SQL_ROW_NOROW;
    TRY(ok);
    if (count == 0) return handle_ends_with(&statement->handle, SQL_NO_DATA);
    return failed < count || handle_ends_with(&statement->handle, SQL_ERROR);
}

static Rowset bound_rowset(const Statement *statement) {
    return (Rowset){(SQLLEN)statement->bindings->array_size, statement->columns.rows_processed,
                    statement->columns.status};
}

SQLRETURN SQLFetch(SQLHSTMT handle) {
    ON_STATEMENT(handle, fetch(statement, SQL_FETCH_NEXT, 0, bound_rowset(statement), error));
}

SQLRETURN SQLFetchScroll(SQLHSTMT handle, SQLSMALLINT direction, SQLLEN offset) {
    ON_STATEMENT(handle, fetch(statement, direction, offset, bound_rowset(statement), error));
}

SQLRETURN SQLExtendedFetch(SQLHSTMT handle, SQLUSMALLINT direction, SQLLEN offset, SQLULEN *fetched,
                           SQLUSMALLINT *status) {
    ON_STATEMENT(handle, fetch(statement, (SQLSMALLINT)direction, offset,
                               (Rowset){(SQLLEN)statement->rowset_size, fetched, status}, error));
}

/* Fills the bound buffers again, for one row of the rowset or, if `row` is 0, for all. */
static bool refresh(Statement *statement, SQLLEN row, Error *error) {
    Result *result = &statement->result;
    TRY(aim_at_bindings(statement, error));
    SQLLEN first = MAX(row - 1, 0), failed = 0;
    SQLLEN end = row > 0 ? row : MIN(result->size, (SQLLEN)result->rows.count - result->start + 1);
    for (SQLLEN at = first; at < end; at++) {
        result->current = result->start + at;
        SQLUSMALLINT status = fill_row(statement, (size_t)at);
        failed += status == SQL_ROW_ERROR;
        if (statement->columns.status != NULL) statement->columns.status[at] = status;
    }
    return failed < end - first || handle_ends_with(&statement->handle, SQL_ERROR);
}

static bool set_position(Statement *statement, SQLSETPOSIROW row, SQLUSMALLINT operation, Error *error) {
    Result *result = &statement->result;
    bool refreshes = operation == SQL_REFRESH;
    if (operation != SQL_POSITION && !refreshes) return error_set(error, ODBC_NOT_IMPLEMENTED, "cursors are read-only");
    if (!result->open || result->start == 0 || (result->stored && (size_t)result->start > result->rows.count))
        return error_set(error, ODBC_CURSOR_STATE, "no rowset has been fetched");
    if (refreshes ? !result->stored : row == 0 || (!result->stored && result->current == 0))
        return error_set(error, ODBC_BAD_POSITION, "the cursor cannot be placed on that row");
    if (row > (SQLULEN)result->size || (result->stored && (size_t)result->start + row - 1 > result->rows.count))
        return error_set(error, ODBC_BAD_ROW, "the rowset has no such row");
    if (refreshes) TRY(check_fetch(statement, SQL_FETCH_NEXT, error) && refresh(statement, (SQLLEN)row, error));
    result->current = result->start + MAX((SQLLEN)row - 1, 0);
    statement->piece.column = 0;
    return true;
}

SQLRETURN SQLSetPos(SQLHSTMT handle, SQLSETPOSIROW row, SQLUSMALLINT operation, SQLUSMALLINT lock) {
    ON_STATEMENT(handle, set_position(statement, row, operation, error));
}

static bool get_data(Statement *statement, SQLUSMALLINT number, SQLSMALLINT c_type, Binding binding, SQLLEN capacity,
                     Error *error) {
    Piece *piece = &statement->piece;
    if (statement->result.current == 0) return error_set(error, ODBC_CURSOR_STATE, "the cursor is not on a single row");
    if (number < 1 || number > statement->columns.count)
        return error_set(error, ODBC_BAD_INDEX, "there is no column %u", number);
    if (capacity < 0) return error_set(error, ODBC_BAD_LENGTH, "invalid buffer length");
    DescriptorRecord wanted = {
        .concise_type = c_type, .precision = c_type == SQL_C_NUMERIC ? 38 : 6, .interval_precision = 2};
    if (c_type == SQL_ARD_TYPE) {
        if (number > statement->bindings->count)
            return error_set(error, ODBC_BAD_INDEX, "column %u has no type in the descriptor", number);
        wanted = statement->bindings->records[number - 1];
    }
    Target target;
    TRY(aim(&statement->columns.records[number - 1], &wanted, &target, error));
    target.capacity = capacity;
    target.binding = binding;
    if (piece->column != number || piece->c_type != target.c_type) start_piece(piece, number, target.c_type);
    if (piece->finished) return handle_ends_with(&statement->handle, SQL_NO_DATA);
    if (read_column(statement, number - 1, &target, error)) return true;
    piece->column = 0;
    return false;
}

SQLRETURN SQLGetData(SQLHSTMT handle, SQLUSMALLINT number, SQLSMALLINT c_type, SQLPOINTER data, SQLLEN capacity,
                     SQLLEN *length) {
    ON_STATEMENT(handle, get_data(statement, number, c_type, (Binding){data, length, length}, capacity, error));
}
