/* functions/general/cast.c: casts through the text form, between arrays and between records. */
#include "functions/general/cast.h"

#include "base/stack.h"
#include "functions/registry.h"
#include "types/container/array.h"
#include "types/container/record.h"

static bool convert_text(const Call *call, Buffer *scratch, size_t row, Vector *result, Error *error) {
    const Vector *in = &call->args[0];
    Value value = vector_get(in, row);
    Text text = value.text;
    if (!type_is_string(in->type) && in->type != TYPE_UNKNOWN) {
        buffer_clear(scratch);
        TRY(value_format(call->environment, in->type, &value, scratch, error));
        TRY(arena_copy_text(call->arena, buffer_text(scratch), &text, error));
    }
    Type target = call->result_type;
    target.modifier = -1;
    TRY(value_parse(call->environment, target, text, call->arena, &value, error));
    vector_set(result, row, &value);
    return true;
}

static bool through_text(const Call *call, Vector *result, Error *error) {
    Buffer scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < call->row_count; i++) ok = convert_text(call, &scratch, call->rows[i], result, error);
    buffer_free(&scratch);
    return ok;
}

/* Casts an element or a field in place. */
static bool cast_part(const Call *call, TypeId from, Type to, Value *value, Error *error) {
    if (from == to.id && to.shape == NULL) return true;
    TRY(stack_check(error));
    const Function *cast = registry_find_cast(call->environment->functions, from, to.id, CAST_EXPLICIT);
    if (cast == NULL) {
        return error_set(error, SQLSTATE_CANNOT_COERCE, "cannot cast type %s to %s", type_name(from), type_name(to.id));
    }
    Call part = {
        .function = cast, .arg_count = 1, .result_type = to, .environment = call->environment, .arena = call->arena};
    return function_run_once(&part, &from, value, value, error);
}

static bool between_arrays(const Call *call, const Value *args, Value *result, Error *error) {
    Array array = array_open(args[0].text);
    Type element = call->result_type;
    element.id = type_element(element.id);
    Value *elements = array_elements(&array, call->arena, error);
    TRY(elements);
    for (size_t i = 0; i < array.count; i++) TRY(cast_part(call, array.element, element, &elements[i], error));
    return array_make(element.id, &array.bounds, elements, array.count, call->arena, result, error);
}

static bool between_records(const Call *call, const Value *args, Value *result, Error *error) {
    const RecordShape *shape = call->result_type.shape;
    Text record = args[0].text;
    if (shape == NULL) {
        *result = args[0];
        return true;
    }
    if (record_count(record) != shape->count) {
        return error_set(error, SQLSTATE_CANNOT_COERCE, "cannot cast a record of %zu columns to one of %zu",
                         record_count(record), shape->count);
    }
    Value *fields = arena_array(call->arena, shape->count, sizeof *fields, error);
    TRY(fields);
    for (size_t i = 0; i < shape->count; i++) {
        fields[i] = record_get(record, i);
        TRY(cast_part(call, record_type(record, i), shape->fields[i].type, &fields[i], error));
    }
    return record_make(shape, fields, call->arena, result, error);
}

/* Whether the text form can depend on a setting or on the catalog. */
static bool text_form_varies(TypeId type) {
    type = type_element(type);
    return (type >= TYPE_DATE && type <= TYPE_INTERVAL) || (type >= TYPE_REGCLASS && type <= TYPE_REGROLE) ||
           type == TYPE_RECORD;
}

/* A cast, and the same as a stable function. */
#define CAST_PAIR(type, flags, ...)                                                                              \
    {                                                                                                            \
        {"::", {type}, type, flags, __VA_ARGS__}, { "::", {type}, type, (flags) | FUNCTION_STABLE, __VA_ARGS__ } \
    }

const Function *cast_through_text(TypeId from, TypeId to) {
    static const Function from_unknown[] = CAST_PAIR(TYPE_ANY, FUNCTION_IMPLICIT_CAST, .batch = through_text);
    static const Function to_string[] = CAST_PAIR(TYPE_ANY, FUNCTION_ASSIGNMENT_CAST, .batch = through_text);
    static const Function from_string[] = CAST_PAIR(TYPE_ANY, FUNCTION_EXPLICIT_CAST, .batch = through_text);
    bool is_stable = text_form_varies(from) || text_form_varies(to);
    if (type_is_polymorphic(to)) return NULL;
    if (from == TYPE_UNKNOWN) return &from_unknown[is_stable];
    if (type_is_string(to)) return &to_string[is_stable];
    return type_is_string(from) ? &from_string[is_stable] : NULL;
}

const Function *cast_between_arrays(const Function *element_cast) {
    static const Function implicit[] = CAST_PAIR(TYPE_ANYARRAY, FUNCTION_IMPLICIT_CAST, .row = between_arrays);
    static const Function assignment[] = CAST_PAIR(TYPE_ANYARRAY, FUNCTION_ASSIGNMENT_CAST, .row = between_arrays);
    static const Function explicit_only[] = CAST_PAIR(TYPE_ANYARRAY, FUNCTION_EXPLICIT_CAST, .row = between_arrays);
    unsigned flags = element_cast != NULL ? element_cast->flags : FUNCTION_IMPLICIT_CAST;
    bool is_stable = (flags & FUNCTION_STABLE) != 0;
    if (flags & FUNCTION_IMPLICIT_CAST) return &implicit[is_stable];
    return flags & FUNCTION_ASSIGNMENT_CAST ? &assignment[is_stable] : &explicit_only[is_stable];
}

const Function *cast_between_records(void) {
    static const Function cast = {
        "::", {TYPE_RECORD}, TYPE_RECORD, FUNCTION_IMPLICIT_CAST | FUNCTION_STABLE, .row = between_records};
    return &cast;
}
