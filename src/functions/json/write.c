#include "functions/json/write.h"

#include "base/stack.h"
#include "types/container/array.h"
#include "types/container/record.h"
#include "types/datetime/print.h"
#include "types/json/json.h"

bool json_type_is_container(TypeId type) { return type == TYPE_RECORD || type_stored_element(type) != TYPE_NONE; }

static bool write_dimension(Environment *environment, const Array *array, int dimension, size_t *next, bool is_pretty,
                            Buffer *out, Error *error) {
    buffer_append_char(out, '[');
    for (int32_t i = 0; array->count > 0 && i < array->bounds.lengths[dimension]; i++) {
        if (i > 0) buffer_append_string(out, is_pretty ? ",\n " : ",");
        if (dimension + 1 < array->bounds.dimensions) {
            TRY(write_dimension(environment, array, dimension + 1, next, false, out, error));
        } else {
            Value element = array_get(array, (*next)++);
            TRY(json_write_value(environment, array->element, &element, false, out, error));
        }
    }
    buffer_append_char(out, ']');
    return true;
}

static bool write_record(Environment *environment, Text record, bool is_pretty, Buffer *out, Error *error) {
    buffer_append_char(out, '{');
    for (size_t i = 0; i < record_count(record); i++) {
        if (i > 0) buffer_append_string(out, is_pretty ? ",\n " : ",");
        json_write_string(record_name(record, i), out);
        buffer_append_char(out, ':');
        Value field = record_get(record, i);
        TRY(json_write_value(environment, record_type(record, i), &field, false, out, error));
    }
    buffer_append_char(out, '}');
    return true;
}

static bool write_scalar(Environment *environment, TypeId type, const Value *value, bool is_key, Buffer *out,
                         Error *error) {
    if (type == TYPE_TEXT || type == TYPE_VARCHAR) {
        json_write_string(value->text, out);
        return true;
    }
    Buffer form = {0};
    bool ok = true;
    if (type == TYPE_BOOL) {
        buffer_append_string(&form, value->integer ? "true" : "false");
    } else if (type == TYPE_DATE || type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ) {
        print_xsd(&form, environment->zone, type, value->integer);
    } else {
        ok = value_format(environment, type, value, &form, error);
    }
    ok = ok && buffer_check(&form, error);
    /* NaN and Infinity are no JSON numbers. */
    bool is_number = ok && type >= TYPE_INT2 && type <= TYPE_NUMERIC && ascii_is_digit(form.data[form.length - 1]);
    if (!is_key && (is_number || type == TYPE_BOOL)) {
        buffer_append_text(out, buffer_text(&form));
    } else {
        json_write_string(buffer_text(&form), out);
    }
    buffer_free(&form);
    return ok;
}

bool json_write_value(Environment *environment, TypeId type, const Value *value, bool is_pretty, Buffer *out,
                      Error *error) {
    if (value->is_null) {
        buffer_append_string(out, "null");
        return true;
    }
    if (type == TYPE_JSON || type == TYPE_JSONB) return value_format(environment, type, value, out, error);
    if (!json_type_is_container(type)) return write_scalar(environment, type, value, false, out, error);
    TRY(stack_check(error));
    if (type == TYPE_RECORD) return write_record(environment, value->text, is_pretty, out, error);
    Array array = array_open(value->text);
    return write_dimension(environment, &array, 0, &(size_t){0}, is_pretty, out, error);
}

bool json_write_key(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    if (value->is_null) return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "object key must not be null");
    if (json_type_is_container(type) || type == TYPE_JSON || type == TYPE_JSONB) {
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "key value must be scalar, not array, composite, or json");
    }
    return write_scalar(environment, type, value, true, out, error);
}
