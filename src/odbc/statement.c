/* odbc/statement.c: preparing a statement, and naming its cursor. */
#include "odbc/statement.h"

#include <stdio.h>

#include "base/memory.h"
#include "odbc/connection.h"
#include "odbc/descriptor.h"
#include "odbc/diagnostics.h"
#include "odbc/escapes.h"

bool statement_check_idle(const Statement *statement, Error *error) {
    if (statement->async.is_finished)
        return error_set(error, ODBC_SEQUENCE, "an asynchronous call has not been polled to its end");
    return !statement->arguments.needed ||
           error_set(error, ODBC_SEQUENCE, "the statement is waiting for parameter data");
}

bool statement_check_closed(const Statement *statement, Error *error) {
    TRY(statement_check_idle(statement, error));
    return !statement->result.open || error_set(error, ODBC_CURSOR_STATE, "the statement's cursor is still open");
}

void statement_close(Statement *statement) {
    if (statement->prepared != NULL) weir_reset(statement->prepared);
    arena_free(&statement->result.arena);
    statement->result = (Result){0};
    arena_free(&statement->arguments.arena);
    buffer_free(&statement->arguments.put);
    statement->arguments = (Arguments){0};
    statement->executed = false;
}

static void unprepare(Statement *statement) {
    weir_finalize(statement->prepared);
    statement->prepared = NULL;
    descriptor_clear(&statement->columns);
}

static void drop_translation(Statement *statement) {
    unprepare(statement);
    arena_free(&statement->sql_arena);
    statement->parts = (List){0};
    statement->casts = NULL;
}

void statement_discard(Statement *statement) {
    statement_close(statement);
    drop_translation(statement);
    free(statement->text);
    statement->text = NULL;
    statement->reusable = false;
    statement->marker_count = 0;
    statement->has_untyped_integers = false;
    statement->row_count = -1;
}

static const char *bound_cast(const Statement *statement, size_t index) {
    if (index >= (size_t)statement->parameters.count) return NULL;
    const SqlType *type = odbc_sql_type(statement->parameters.records[index].concise_type);
    if (type == NULL) return NULL;
    bool is_integer = odbc_c_type(type->default_c_type)->kind == VALUE_INTEGER;
    return is_integer && statement->has_untyped_integers ? NULL : type->cast;
}

bool statement_translate(Statement *statement, Error *error) {
    bool current = statement->parts.count > 0;
    for (size_t i = 0; current && i < statement->marker_count; i++)
        current = bound_cast(statement, i) == (statement->casts != NULL ? statement->casts[i] : NULL);
    if (current) return true;
    drop_translation(statement);
    Arena *arena = &statement->sql_arena;
    if (statement->marker_count > 0)
        TRY(statement->casts = arena_array(arena, statement->marker_count, sizeof *statement->casts, error));
    for (size_t i = 0; i < statement->marker_count; i++) statement->casts[i] = bound_cast(statement, i);
    List parts = {0};
    EscapeOptions options = {statement->casts, statement->marker_count, statement->no_scan == SQL_NOSCAN_ON};
    TRY(escapes_translate(arena, statement->text, options, &parts, error));
    statement->parts = parts;
    const Part *last = list_last(parts);
    statement->marker_count = last->first_marker + last->marker_count;
    return true;
}

bool statement_read_columns(Statement *statement, Error *error) {
    weir_stmt *prepared = statement->prepared;
    descriptor_clear(&statement->columns);
    for (int i = 0; i < weir_column_count(prepared); i++) {
        DescriptorRecord *record =
            descriptor_add_column(&statement->columns, text_of(weir_column_name(prepared, i)),
                                  weir_column_oid(prepared, i), weir_column_modifier(prepared, i), error);
        TRY(record);
        if (weir_column_not_null(prepared, i)) record->nullable = SQL_NO_NULLS;
        record->table_oid = weir_column_table(prepared, i);
        record->table_position = weir_column_position(prepared, i);
    }
    return true;
}

static bool prepare_part(Statement *statement, size_t index, Error *error) {
    unprepare(statement);
    statement->part = index;
    const Part *part = statement->parts.items[index];
    if (weir_prepare(statement->connection->weir, part->sql, &statement->prepared) != WEIR_OK)
        return connection_failed(statement->connection, error);
    return statement_read_columns(statement, error);
}

/* LibreOffice binds a boolean as an integer. So where the types clash, integers get a second chance as whatever the
 * statement implies; but not in a transaction, which the first error has failed. */
bool statement_prepare_part(Statement *statement, size_t index, Error *error) {
    if ((statement->prepared != NULL && statement->part == index) || prepare_part(statement, index, error)) return true;
    weir_conn *weir = statement->connection->weir;
    const char *state = weir_sqlstate(weir);
    TRY(string_equal(state, SQLSTATE_DATATYPE_MISMATCH) || string_equal(state, SQLSTATE_UNDEFINED_FUNCTION));
    TRY(statement->marker_count > 0 && !statement->has_untyped_integers && weir_transaction_status(weir) == WEIR_IDLE);
    Error ignored;
    statement->has_untyped_integers = true;
    if (statement_translate(statement, &ignored) && prepare_part(statement, index, &ignored)) return true;
    statement->has_untyped_integers = false;
    return false;
}

bool statement_describe(Statement *statement, Error *error) {
    TRY(statement_check_idle(statement, error));
    if (statement->executed) return true;
    if (statement->text == NULL) return error_set(error, ODBC_SEQUENCE, "no statement has been prepared or executed");
    if (statement->prepared == NULL) TRY(statement_translate(statement, error));
    return statement_prepare_part(statement, 0, error);
}

bool statement_set_text(Statement *statement, StringIn in, Error *error) {
    TRY(statement_check_closed(statement, error));
    if (in.data == NULL) return error_set(error, ODBC_NULL_POINTER, "the statement's text is a null pointer");
    statement_discard(statement);
    const char *text;
    TRY(odbc_string_read(&statement->sql_arena, in, &text, error));
    TRY(statement->text = memory_strdup(text, error));
    return statement_translate(statement, error);
}

static bool prepare(Statement *statement, StringIn text, Error *error) {
    TRY(statement_set_text(statement, text, error));
    if (statement->marker_count == 0) TRY(statement_prepare_part(statement, 0, error));
    statement->reusable = true;
    return true;
}

SQLRETURN SQLPrepare(SQLHSTMT handle, SQLCHAR *text, SQLINTEGER length) {
    ON_STATEMENT(handle, prepare(statement, NARROW_IN(text, length), error));
}

SQLRETURN SQLPrepareW(SQLHSTMT handle, SQLWCHAR *text, SQLINTEGER length) {
    ON_STATEMENT(handle, prepare(statement, WIDE_IN(text, length), error));
}

static bool set_cursor_name(Statement *statement, StringIn in, Error *error) {
    Arena arena = {0};
    const char *name;
    bool ok = statement_check_closed(statement, error) && odbc_string_read(&arena, in, &name, error);
    if (ok && (name == NULL || *name == '\0' || strlen(name) >= sizeof statement->cursor_name ||
               text_starts_with(text_of(name), "SQL_CUR") || text_starts_with(text_of(name), "SQLCUR")))
        ok = error_set(error, ODBC_BAD_CURSOR_NAME, "invalid cursor name");
    if (ok) memcpy(statement->cursor_name, name, strlen(name) + 1);
    arena_free(&arena);
    return ok;
}

SQLRETURN SQLSetCursorName(SQLHSTMT handle, SQLCHAR *name, SQLSMALLINT length) {
    ON_STATEMENT(handle, set_cursor_name(statement, NARROW_IN(name, length), error));
}

SQLRETURN SQLSetCursorNameW(SQLHSTMT handle, SQLWCHAR *name, SQLSMALLINT length) {
    ON_STATEMENT(handle, set_cursor_name(statement, WIDE_IN(name, length), error));
}

static bool get_cursor_name(Statement *statement, StringOut out, Error *error) {
    if (statement->cursor_name[0] == '\0')
        (void)snprintf(statement->cursor_name, sizeof statement->cursor_name, "SQL_CUR%zX", (size_t)statement);
    return odbc_string_write(&statement->handle, statement->cursor_name, out, error);
}

SQLRETURN SQLGetCursorName(SQLHSTMT handle, SQLCHAR *name, SQLSMALLINT capacity, SQLSMALLINT *length) {
    ON_STATEMENT(handle, get_cursor_name(statement, (StringOut){name, capacity, STRING_NARROW, length}, error));
}

SQLRETURN SQLGetCursorNameW(SQLHSTMT handle, SQLWCHAR *name, SQLSMALLINT capacity, SQLSMALLINT *length) {
    ON_STATEMENT(handle, get_cursor_name(statement, (StringOut){name, capacity, STRING_WIDE, length}, error));
}
