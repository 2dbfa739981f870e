#include "dialect/signature.h"

#include "dialect/file/reader.h"
#include "types/integer.h"

enum { MOST_NAME_BYTES = 64 };

static bool has_length(TypeId type) { return type == TYPE_VARCHAR || type == TYPE_BPCHAR; }

void signature_write_type(Type type, Buffer *out) {
    TypeId element = type_element(type.id);
    buffer_append_string(out, type_info(type.id)->name);
    if (type.modifier < 0) return;
    if (element == TYPE_NUMERIC) {
        buffer_printf(out, "(%d,%d)", numeric_modifier_precision(type.modifier), numeric_modifier_scale(type.modifier));
    } else {
        buffer_printf(out, "(%d)", type.modifier - (has_length(element) ? length_modifier(0) : 0));
    }
}

static bool copy_name(Text text, char name[static MOST_NAME_BYTES]) {
    if (text.length >= MOST_NAME_BYTES) return false;
    bytes_copy(name, text.data, text.length);
    name[text.length] = '\0';
    return true;
}

bool signature_read_type(Text text, Type *out, Error *error) {
    Text rest = text;
    char name[MOST_NAME_BYTES];
    *out = type_of(copy_name(take_until(&rest, "("), name) ? type_from_name(name) : TYPE_NONE);
    if (out->id == TYPE_NONE) {
        return error_set(error, SQLSTATE_UNDEFINED_OBJECT, "type \"%.*s\" does not exist", TEXT_ARGS(text));
    }
    if (rest.data == NULL) return true;
    int32_t numbers[2];
    size_t count = 0;
    for (rest = take_until(&rest, ")"); count == 0 || (rest.data != NULL && count < COUNT_OF(numbers)); count++) {
        int64_t number = 0;
        TRY(integer_parse(take_until(&rest, ","), TYPE_INT4, &number, error));
        numbers[count] = (int32_t)number;
    }
    if (type_element(out->id) != TYPE_INTERVAL)
        return type_make_modifier(out->id, numbers, count, &out->modifier, error);
    out->modifier = numbers[0];
    return true;
}

bool signature_read(const FunctionRegistry *registry, Text text, Signature *out, Error *error) {
    Text result = text, name = take_until(&result, "("), args = take_until(&result, ")");
    *out = (Signature){0};
    while (args.length > 0 && out->arg_count < FUNCTION_MAX_ARGUMENTS) {
        Type type;
        TRY(signature_read_type(take_until(&args, ","), &type, error));
        out->args[out->arg_count++] = type.id;
    }
    TRY(signature_read_type(result, &out->result, error));
    char terminated[MOST_NAME_BYTES];
    if (text_is(name, "::") && out->arg_count == 1) {
        out->function = registry_find_cast(registry, out->args[0], out->result.id, CAST_EXPLICIT);
    } else if (copy_name(name, terminated)) {
        out->function = registry_find(registry, terminated, out->args, out->arg_count);
    }
    return out->function != NULL ||
           error_set(error, SQLSTATE_UNDEFINED_FUNCTION, "function %.*s does not exist", TEXT_ARGS(text));
}
