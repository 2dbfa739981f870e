/* binder/polymorphism.c: the real types behind anyelement, anyarray, anycompatible and their kin. */
#include "binder/overload.h"

static bool wants_array(TypeId declared) { return declared == TYPE_ANYARRAY || declared == TYPE_ANYCOMPATIBLEARRAY; }

static bool is_compatible_family(TypeId declared) {
    return declared == TYPE_ANYCOMPATIBLE || declared == TYPE_ANYCOMPATIBLEARRAY;
}

/* What an argument says of its family's type: TYPE_UNKNOWN for nothing, TYPE_NONE if it does not fit. */
static TypeId family_type(TypeId declared, TypeId actual) {
    if (!type_is_polymorphic(declared) || declared == TYPE_ANY || actual == TYPE_UNKNOWN) return TYPE_UNKNOWN;
    TypeId array = coerce_array_type(actual);
    if (wants_array(declared)) return type_element(array);
    return declared == TYPE_ANYNONARRAY && array != TYPE_NONE ? TYPE_NONE : actual;
}

bool polymorphism_infer(const Scope *scope, const TypeId *declared, List args, Polymorphism *out) {
    *out = (Polymorphism){type_of(TYPE_UNKNOWN), type_of(TYPE_UNKNOWN)};
    LIST_EACH (const Expr, arg, args) {
        TypeId id = family_type(declared[arg_at], arg->type.id);
        if (id == TYPE_NONE) return false;
        if (id == TYPE_UNKNOWN) continue;
        Type *family = is_compatible_family(declared[arg_at]) ? &out->compatible : &out->element;
        if (family == &out->element && family->id != TYPE_UNKNOWN && family->id != id) return false;
        TRY(common_type_add(scope, &family->id, id));
        if (family->shape == NULL) family->shape = arg->type.shape;
    }
    if (out->compatible.id == TYPE_UNKNOWN) out->compatible.id = TYPE_TEXT;
    LIST_EACH (const Expr, arg, args) {
        if (is_compatible_family(declared[arg_at]))
            TRY(coerce_is_possible(scope, family_type(declared[arg_at], arg->type.id), out->compatible.id,
                                   CAST_IMPLICIT));
    }
    return true;
}

static bool apply_to_shape(const Scope *scope, const Polymorphism *polymorphism, Type *type) {
    size_t count = type->shape->count;
    RecordField *fields = scope_copy(scope, type->shape->fields, count * sizeof *fields);
    TRY(fields);
    for (size_t i = 0; i < count; i++) {
        fields[i].type = type_of(fields[i].type.id);
        TRY(polymorphism_apply(scope, polymorphism, &fields[i].type));
    }
    return (type->shape = scope_copy(scope, &(RecordShape){count, fields}, sizeof(RecordShape))) != NULL;
}

bool polymorphism_apply(const Scope *scope, const Polymorphism *polymorphism, Type *type) {
    TypeId declared = type->id;
    if (type->shape != NULL) return apply_to_shape(scope, polymorphism, type);
    if (!type_is_polymorphic(declared) || declared == TYPE_ANY) return true;
    *type = is_compatible_family(declared) ? polymorphism->compatible : polymorphism->element;
    if (type->id == TYPE_UNKNOWN)
        return scope_fail(scope, 0, SQLSTATE_DATATYPE_MISMATCH,
                          "could not determine polymorphic type because input has type unknown");
    if (!wants_array(declared)) return true;
    if (type_is_array(type->id) || type->id == TYPE_VOID)
        return scope_fail(scope, 0, SQLSTATE_UNDEFINED_OBJECT, "could not find array type for data type %s",
                          type_name(type->id));
    type->id = ARRAY_OF(type->id);
    return true;
}
