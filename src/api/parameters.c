/* api/parameters.c: the calls of weir.h that give a statement's parameters their values. */
#include "api/handles.h"

#include "base/utf8.h"
#include "types/float.h"
#include "types/integer.h"

bool api_make_parameters(weir_stmt *stmt, Error *error) {
    TRY(stmt->parameters = arena_array(&stmt->arena, stmt->parameter_types.count, sizeof *stmt->parameters, error));
    stmt->parameter_count = stmt->parameter_types.count;
    return true;
}

bool api_check_bound(const weir_stmt *stmt, Error *error) {
    for (size_t i = 0; i < stmt->parameter_count; i++) {
        if (stmt->parameters[i].kind == PARAMETER_UNBOUND)
            return error_set(error, SQLSTATE_UNDEFINED_PARAMETER, "no value was given for parameter $%zu", i + 1);
    }
    return true;
}

int weir_parameter_count(weir_stmt *stmt) { return stmt != NULL ? (int)stmt->parameter_count : 0; }

uint32_t weir_parameter_oid(weir_stmt *stmt, int n) {
    bool exists = api_is_open(stmt) && n >= 1 && (size_t)n <= stmt->parameter_count;
    return exists ? type_info(stmt->parameter_types.types[n - 1])->oid : 0;
}

/* Parameter $n, unbound; or NULL, with the failure reported. */
static Parameter *claim(weir_stmt *stmt, int n) {
    if (!api_is_open(stmt)) return NULL;
    if (n < 1 || (size_t)n > stmt->parameter_count) {
        api_misuse(stmt->owner, SQLSTATE_UNDEFINED_PARAMETER, "there is no parameter $%d", n);
        return NULL;
    }
    if (stmt->state != STEP_READY) {
        api_misuse(stmt->owner, SQLSTATE_WRONG_STATE, "the statement must be reset before its parameters change");
        return NULL;
    }
    Parameter *parameter = &stmt->parameters[n - 1];
    parameter->kind = PARAMETER_UNBOUND;
    buffer_clear(&parameter->text);
    return parameter;
}

static int accept_text(weir_stmt *stmt, Parameter *parameter) {
    Error *error = &stmt->owner->error;
    if (!buffer_check(&parameter->text, error) || !utf8_validate(buffer_text(&parameter->text), error))
        return api_fail(stmt->owner, NULL);
    parameter->kind = PARAMETER_TEXT;
    return WEIR_OK;
}

int weir_bind_null(weir_stmt *stmt, int n) {
    Parameter *parameter = claim(stmt, n);
    if (parameter == NULL) return WEIR_ERROR;
    parameter->kind = PARAMETER_NULL;
    return WEIR_OK;
}

int weir_bind_int64(weir_stmt *stmt, int n, int64_t value) {
    Parameter *parameter = claim(stmt, n);
    if (parameter == NULL) return WEIR_ERROR;
    TypeId type = stmt->parameter_types.types[n - 1];
    if (!type_is_integer(type) || !integer_fits(value, type)) {
        buffer_append_int(&parameter->text, value);
        return accept_text(stmt, parameter);
    }
    parameter->kind = PARAMETER_INTEGER;
    parameter->integer = value;
    return WEIR_OK;
}

int weir_bind_double(weir_stmt *stmt, int n, double value) {
    Parameter *parameter = claim(stmt, n);
    if (parameter == NULL) return WEIR_ERROR;
    float_format(value, TYPE_FLOAT8, &parameter->text);
    return accept_text(stmt, parameter);
}

int weir_bind_text(weir_stmt *stmt, int n, const char *value) {
    if (value == NULL) return weir_bind_null(stmt, n);
    Parameter *parameter = claim(stmt, n);
    if (parameter == NULL) return WEIR_ERROR;
    buffer_append_string(&parameter->text, value);
    return accept_text(stmt, parameter);
}

int weir_bind_bytes(weir_stmt *stmt, int n, const void *data, size_t size) {
    if (data == NULL) return weir_bind_null(stmt, n);
    Parameter *parameter = claim(stmt, n);
    if (parameter == NULL) return WEIR_ERROR;
    Value bytes = value_text((Text){data, size});
    if (stmt->parameter_types.types[n - 1] != TYPE_BYTEA)
        buffer_append_text(&parameter->text, bytes.text);
    else if (!value_format(&stmt->owner->connection->environment, TYPE_BYTEA, &bytes, &parameter->text,
                           &stmt->owner->error))
        return api_fail(stmt->owner, NULL);
    return accept_text(stmt, parameter);
}
