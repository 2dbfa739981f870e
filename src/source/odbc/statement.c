#include "source/odbc/statement.h"

enum { FIRST_READ_BYTES = 1024, LONGEST_SHORT_PARAMETER = 4000 };

/* What the driver reads while the statement runs. */
typedef struct Bound {
    SQLSMALLINT c_type, sql_type;
    Value value;
    void *data;
    SQLLEN length;
} Bound;

/* Whatever has no exact C type goes in PostgreSQL's text form, for the dialect to cast. */
static bool encode(TypeId type, Arena *arena, Bound *bound, Error *error) {
    if (type == TYPE_BOOL || type_is_integer(type) || type_storage(type) == STORAGE_FLOAT) {
        bool is_float = type_storage(type) == STORAGE_FLOAT;
        bound->c_type = is_float ? SQL_C_DOUBLE : SQL_C_SBIGINT;
        bound->sql_type = (SQLSMALLINT)(is_float ? SQL_DOUBLE : type == TYPE_BOOL ? SQL_BIT : SQL_BIGINT);
        bound->data = &bound->value.integer;
        return true;
    }
    Buffer text = {0};
    Environment defaults = {0};
    bool ok = true;
    if (!bound->value.is_null && type == TYPE_BYTEA) buffer_append_text(&text, bound->value.text);
    if (!bound->value.is_null && type != TYPE_BYTEA) ok = value_format(&defaults, type, &bound->value, &text, error);
    environment_free(&defaults);
    if (!ok) buffer_free(&text);
    bound->length = (SQLLEN)text.length;
    bool is_long = bound->length > LONGEST_SHORT_PARAMETER;
    bound->c_type = type == TYPE_BYTEA ? SQL_C_BINARY : SQL_C_CHAR;
    bound->sql_type = (SQLSMALLINT)(type == TYPE_BYTEA ? (is_long ? SQL_LONGVARBINARY : SQL_VARBINARY)
                                                       : (is_long ? SQL_LONGVARCHAR : SQL_VARCHAR));
    return ok && (bound->data = buffer_finish_string(&text, arena, error)) != NULL;
}

static bool bind_all(OdbcConnection *connection, SQLHSTMT statement, OdbcParameters parameters, Arena *arena,
                     Error *error) {
    if (parameters.count > INT16_MAX) /* ODBC counts them in a SQLSMALLINT */
        return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "an ODBC statement can have at most %d parameters", INT16_MAX);
    for (size_t i = 0; i < parameters.count; i++) {
        Bound *bound = arena_copy(arena, &(Bound){.value = parameters.values[i]}, sizeof *bound, error);
        TRY(bound && encode(parameters.types[i], arena, bound, error));
        SQLLEN size = bound->length;
        if (bound->value.is_null) bound->length = SQL_NULL_DATA;
        SQLRETURN result = connection->manager.SQLBindParameter(statement, (SQLUSMALLINT)(i + 1), SQL_PARAM_INPUT,
                                                                bound->c_type, bound->sql_type, (SQLULEN)MAX(size, 1),
                                                                0, bound->data, size, &bound->length);
        TRY(odbc_check(connection, statement, result, error));
    }
    return true;
}

bool odbc_run(OdbcConnection *connection, SQLHSTMT statement, const char *sql, OdbcParameters parameters,
              Error *error) {
    const Manager *manager = &connection->manager;
    Arena arena = {0};
    bool ok = bind_all(connection, statement, parameters, &arena, error);
    if (ok) {
        odbc_watch(connection, statement);
        SQLRETURN result = (SQLRETURN)(sql != NULL ? manager->SQLExecDirect(statement, (SQLCHAR *)sql, SQL_NTS)
                                                   : manager->SQLExecute(statement));
        watch_end(&connection->watch);
        ok = odbc_check(connection, statement, result, error);
    }
    arena_free(&arena);
    return ok;
}

SQLHSTMT odbc_start(OdbcConnection *connection, const char *sql, OdbcParameters parameters, Error *error) {
    SQLHSTMT statement = odbc_statement_make(connection, error);
    if (statement == NULL || odbc_run(connection, statement, sql, parameters, error)) return statement;
    odbc_statement_free(connection, statement);
    return NULL;
}

bool odbc_execute(SourceConnection *base, const char *sql, Error *error) {
    SQLHSTMT statement = odbc_start((OdbcConnection *)base, sql, (OdbcParameters){0}, error);
    odbc_statement_free((OdbcConnection *)base, statement);
    return statement != NULL;
}

bool odbc_read(OdbcConnection *connection, SQLHSTMT statement, size_t column, SQLSMALLINT c_type, Buffer *out,
               bool *is_null, Error *error) {
    size_t terminator = c_type == SQL_C_CHAR;
    buffer_clear(out);
    *is_null = false;
    for (size_t wanted = FIRST_READ_BYTES;;) {
        char *room = buffer_reserve(out, wanted + terminator);
        if (room == NULL) return buffer_check(out, error);
        SQLLEN left = 0;
        SQLRETURN result = connection->manager.SQLGetData(statement, (SQLUSMALLINT)column, c_type, room,
                                                          (SQLLEN)(wanted + terminator), &left);
        TRY(odbc_check(connection, statement, result, error));
        if (result == SQL_NO_DATA) return true;
        *is_null = left == SQL_NULL_DATA;
        if (*is_null) return true;
        bool is_whole = left >= 0 && (size_t)left <= wanted;
        out->length += is_whole ? (size_t)left : wanted;
        if (is_whole) return true;
        wanted = left < 0 ? out->length : (size_t)left - wanted;
    }
}
