#include "source/odbc/rows.h"

#include <stdlib.h>

#include "base/utf8.h"

enum { MOST_PARAMETERS = 2 };

static bool read_rows(OdbcConnection *connection, SQLHSTMT statement, Buffer *field, Arena *arena, List *out,
                      Error *error) {
    SQLSMALLINT width = 0;
    TRY(odbc_check(connection, statement, connection->manager.SQLNumResultCols(statement, &width), error));
    for (SQLRETURN result = 0; width > 0 && (result = connection->manager.SQLFetch(statement)) != SQL_NO_DATA;) {
        TRY(odbc_check(connection, statement, result, error));
        List *row = arena_alloc(arena, sizeof *row, error);
        TRY(list_push_made(arena, out, row, error));
        for (size_t i = 1; i <= (size_t)width; i++) {
            bool is_null = false;
            TRY(odbc_read(connection, statement, i, SQL_C_CHAR, field, &is_null, error));
            TRY(utf8_validate(buffer_text(field), error));
            TRY(list_push_made(arena, row, arena_string(arena, buffer_text(field), error), error));
        }
    }
    return true;
}

bool rows_collect(OdbcConnection *connection, SQLHSTMT statement, SQLRETURN result, Arena *arena, List *out,
                  Error *error) {
    Buffer field = {0};
    bool ok =
        odbc_check(connection, statement, result, error) && read_rows(connection, statement, &field, arena, out, error);
    buffer_free(&field);
    odbc_statement_free(connection, statement);
    return ok;
}

bool rows_query(OdbcConnection *connection, const char *sql, const Value *parameters, size_t count, Arena *arena,
                List *out, Error *error) {
    static const TypeId types[MOST_PARAMETERS] = {TYPE_TEXT, TYPE_TEXT};
    SQLHSTMT statement =
        odbc_start(connection, sql, (OdbcParameters){types, parameters, MIN(count, MOST_PARAMETERS)}, error);
    return statement != NULL && rows_collect(connection, statement, SQL_SUCCESS, arena, out, error);
}

const char *rows_field(const List *row, size_t field) {
    const char *text = field <= row->count ? row->items[field - 1] : "";
    return *text != '\0' ? text : NULL;
}

int64_t rows_number(const List *row, size_t field, int64_t otherwise) {
    const char *text = rows_field(row, field);
    return text != NULL ? strtoll(text, NULL, 10) : otherwise;
}

bool rows_field_is(const List *row, size_t field, const char *text) {
    return rows_field(row, field) != NULL && string_equal(rows_field(row, field), text);
}
