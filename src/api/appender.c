/* api/appender.c: a statement whose parameters are the columns of a relation, and which collects rows for it. */
#include "api/registration.h"
#include "sql/parse.h"

static bool describe(weir_stmt *stmt, const char *columns, Error *error) {
    Binder *binder = binding_scratch(stmt->owner->connection, &stmt->scratch, error);
    List definitions = {0};
    TRY(binder && sql_parse_typed_names(&stmt->scratch, text_of(columns), &definitions, error));
    TypeId *types = arena_array(&stmt->arena, definitions.count, sizeof *types, error);
    TRY(types);
    LIST_EACH (const AstTypedName, definition, definitions) {
        Type type;
        TRY(binder_resolve_type(binder, definition->type, &type));
        types[definition_at] = type.id;
    }
    stmt->parameter_types = (ParameterTypes){types, definitions.count};
    return api_make_parameters(stmt, error);
}

int weir_append_begin(weir_conn *conn, const char *name, const char *columns, weir_stmt **out) {
    if (out != NULL) *out = NULL;
    if (!api_start(conn)) return WEIR_ERROR;
    if (name == NULL || columns == NULL || out == NULL)
        return api_misuse(conn, SQLSTATE_NULL_NOT_ALLOWED, "an argument of weir_append_begin is NULL");
    weir_stmt *stmt = api_make_statement(conn, &conn->error);
    if (stmt == NULL) return api_fail(conn, NULL);
    bool is_described = describe(stmt, columns, &conn->error);
    arena_reset(&stmt->scratch);
    if (is_described) stmt->appended = registration_start(name, columns, "csv", &stmt->scratch, &conn->error);
    if (stmt->appended == NULL) {
        weir_finalize(stmt);
        return api_fail(conn, columns);
    }
    *out = stmt;
    return WEIR_OK;
}

static bool is_appending(weir_stmt *stmt) {
    if (!api_is_open(stmt)) return false;
    stmt->owner->failed = false;
    if (stmt->appended == NULL) api_misuse(stmt->owner, SQLSTATE_WRONG_STATE, "the statement is not taking rows");
    return stmt->appended != NULL;
}

static int end_appending(weir_stmt *stmt, int status) {
    stmt->appended = NULL;
    arena_free(&stmt->scratch);
    return status;
}

int weir_append_row(weir_stmt *stmt) {
    if (!is_appending(stmt)) return WEIR_ERROR;
    Error *error = &stmt->owner->error;
    if (!api_check_bound(stmt, error)) return api_fail(stmt->owner, NULL);
    Buffer *data = &stmt->appended->data;
    for (size_t i = 0; i < stmt->parameter_count; i++) {
        const Parameter *parameter = &stmt->parameters[i];
        if (i > 0) buffer_append_char(data, ',');
        if (parameter->kind == PARAMETER_INTEGER) buffer_append_int(data, parameter->integer);
        if (parameter->kind == PARAMETER_TEXT) buffer_append_quoted(data, buffer_text(&parameter->text), '"');
    }
    buffer_append_char(data, '\n');
    return registration_end_row(stmt->appended, error) ? WEIR_OK : end_appending(stmt, api_fail(stmt->owner, NULL));
}

int weir_append_end(weir_stmt *stmt) {
    if (!is_appending(stmt)) return WEIR_ERROR;
    return end_appending(stmt, registration_finish(stmt->owner, stmt->appended, &stmt->scratch));
}
