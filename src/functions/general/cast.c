/* functions/general/cast.c: casts through the text form, and between arrays. */
#include "functions/general/cast.h"

#include "functions/registry.h"
#include "types/container/array.h"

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

static bool between_arrays(const Call *call, const Value *args, Value *result, Error *error) {
    Array array = array_open(args[0].text);
    Call each = {
        .arg_count = 1, .result_type = call->result_type, .environment = call->environment, .arena = call->arena};
    each.result_type.id = type_element(call->result_type.id);
    TypeId from = type_stored_element(call->args[0].type);
    each.function = registry_find_cast(call->environment->functions, from, each.result_type.id, CAST_EXPLICIT);
    Value *elements = array_elements(&array, call->arena, error);
    TRY(elements);
    for (size_t i = 0; i < array.count; i++) TRY(function_run_once(&each, &from, &elements[i], &elements[i], error));
    return array_make(each.result_type.id, &array.bounds, elements, array.count, call->arena, result, error);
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
    unsigned flags = element_cast->flags;
    bool is_stable = (flags & FUNCTION_STABLE) != 0;
    if (flags & FUNCTION_IMPLICIT_CAST) return &implicit[is_stable];
    return flags & FUNCTION_ASSIGNMENT_CAST ? &assignment[is_stable] : &explicit_only[is_stable];
}
