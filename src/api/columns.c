/* api/columns.c: the calls of weir.h that describe a result's columns and read the current row. */
#include "api/handles.h"

int weir_returns_rows(weir_stmt *stmt) { return api_is_open(stmt) && stmt->statement->binding->returns_rows; }

int weir_column_count(weir_stmt *stmt) { return api_is_open(stmt) ? (int)stmt->statement->binding->outputs.count : 0; }

static bool has_column(weir_stmt *stmt, int i) {
    if (!api_is_open(stmt)) return false;
    if (i >= 0 && (size_t)i < stmt->statement->binding->outputs.count) return true;
    api_misuse(stmt->owner, SQLSTATE_UNDEFINED_COLUMN, "the result has no column %d", i);
    return false;
}

static const Output *output_at(const weir_stmt *stmt, int i) { return stmt->statement->binding->outputs.items[i]; }

const char *weir_column_name(weir_stmt *stmt, int i) { return has_column(stmt, i) ? output_at(stmt, i)->name : NULL; }

const char *weir_column_type(weir_stmt *stmt, int i) {
    return has_column(stmt, i) ? type_name(output_at(stmt, i)->type.id) : NULL;
}

/* False for a NULL, and for a misuse, which it reports. */
static bool read_value(weir_stmt *stmt, int i, Value *out) {
    TRY(has_column(stmt, i));
    if (UNLIKELY(stmt->state != STEP_ON_ROW)) {
        api_misuse(stmt->owner, SQLSTATE_INVALID_CURSOR_STATE, "the statement is not on a row");
        return false;
    }
    *out = vector_get(&stmt->batch.columns[i], stmt->batch.rows[stmt->batch_position]);
    return !out->is_null;
}

int weir_column_is_null(weir_stmt *stmt, int i) {
    Value value;
    return !read_value(stmt, i, &value);
}

const char *weir_column_text(weir_stmt *stmt, int i) {
    Value value;
    TRY(read_value(stmt, i, &value));
    weir_conn *conn = stmt->owner;
    Buffer *text = &stmt->texts[i];
    buffer_clear(text);
    if (value_format(&conn->connection->environment, output_at(stmt, i)->type.id, &value, text, &conn->error) &&
        buffer_string(text, &conn->error))
        return text->data;
    api_fail(conn, NULL);
    return NULL;
}

static bool convert(weir_stmt *stmt, TypeId from, TypeId to, Value *value, Error *error) {
    Connection *connection = stmt->owner->connection;
    const Function *cast = registry_find_cast(connection->engine->functions, from, to, CAST_EXPLICIT);
    if (cast == NULL)
        return error_set(error, SQLSTATE_CANNOT_COERCE, "cannot cast type %s to %s", type_name(from), type_name(to));
    void *site = NULL;
    Call call = {.function = cast,
                 .arg_count = 1,
                 .result_type = type_of(to),
                 .environment = &connection->environment,
                 .arena = &stmt->scratch,
                 .site_arena = &stmt->scratch,
                 .site = &site};
    Value given = *value;
    arena_reset(&stmt->scratch);
    return function_run_once(&call, &from, &given, value, error);
}

/* `type` is bigint or double precision. */
static bool read_number(weir_stmt *stmt, int i, TypeId type, Value *out) {
    TRY(read_value(stmt, i, out));
    TypeId from = output_at(stmt, i)->type.id;
    if (from == type || (type == TYPE_INT8 && (type_is_integer(from) || from == TYPE_BOOL))) return true;
    if (convert(stmt, from, type, out, &stmt->owner->error)) return !out->is_null;
    api_fail(stmt->owner, NULL);
    return false;
}

int64_t weir_column_int64(weir_stmt *stmt, int i) {
    Value value;
    return read_number(stmt, i, TYPE_INT8, &value) ? value.integer : 0;
}

double weir_column_double(weir_stmt *stmt, int i) {
    Value value;
    return read_number(stmt, i, TYPE_FLOAT8, &value) ? value.real : 0;
}
