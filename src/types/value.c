/* types/value.c: hands each operation on a value to its type. */
#include "types/value.h"

#include "base/hash.h"
#include "types/numeric.h"

static bool lacks_form(TypeId type, const char *form, Error *error) {
    return error_set(error, SQLSTATE_NOT_SUPPORTED, "%s of type %s is not supported", form, type_name(type));
}

bool value_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    const TypeOps *ops = type_info(type.id)->ops;
    if (ops->parse == NULL) return lacks_form(type.id, "text input", error);
    out->is_null = false;
    TRY(ops->parse(environment, type, text, arena, out, error));
    return value_modify(type, false, arena, out, error);
}

bool value_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    const TypeOps *ops = type_info(type.id)->ops;
    if (ops->receive == NULL) return lacks_form(type.id, "binary input", error);
    out->is_null = false;
    TRY(ops->receive(environment, type, bytes, arena, out, error));
    return value_modify(type, false, arena, out, error);
}

bool value_format(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    const TypeOps *ops = type_info(type)->ops;
    if (ops->format == NULL) return lacks_form(type, "text output", error);
    return ops->format(environment, type, value, out, error) && buffer_check(out, error);
}

bool value_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    const TypeOps *ops = type_info(type)->ops;
    if (ops->send == NULL) return lacks_form(type, "binary output", error);
    return ops->send(environment, type, value, out, error) && buffer_check(out, error);
}

bool value_modify(Type type, bool is_explicit, Arena *arena, Value *value, Error *error) {
    if (type.modifier < 0 || value->is_null) return true;
    const TypeOps *ops = type_info(type.id)->ops;
    return ops->modify == NULL || ops->modify(type, is_explicit, arena, value, error);
}

/* A type without equality can still turn up inside a record whose shape was not known. Its bytes then decide. */
int value_compare(TypeId type, const Value *a, const Value *b) {
    if (a->is_null || b->is_null) return a->is_null - b->is_null;
    const TypeInfo *info = type_info(type);
    if (info->ops->compare != NULL) return info->ops->compare(a, b);
    return info->storage == STORAGE_TEXT ? value_compare_bytes(a, b) : value_compare_ints(a, b);
}

uint64_t value_hash(TypeId type, const Value *value) {
    if (value->is_null) return hash_int(UINT64_C(0x6e756c6c));
    const TypeInfo *info = type_info(type);
    if (info->ops->hash != NULL) return info->ops->hash(value);
    return info->storage == STORAGE_TEXT ? value_hash_bytes(value) : value_hash_int(value);
}

bool value_identical(TypeId type, const Value *a, const Value *b) {
    if (a->is_null || b->is_null) return a->is_null == b->is_null;
    switch (type_storage(type)) {
    case STORAGE_NUMERIC: return a->numeric.scale == b->numeric.scale && numeric_compare(&a->numeric, &b->numeric) == 0;
    case STORAGE_INTERVAL:
        return a->interval.micros == b->interval.micros && a->interval.days == b->interval.days &&
               a->interval.months == b->interval.months;
    case STORAGE_TEXT: return text_equal(a->text, b->text);
    default: return a->integer == b->integer;
    }
}

bool value_keep(TypeId type, Arena *arena, Value *value, Error *error) {
    if (value->is_null) return true;
    Storage storage = type_storage(type);
    if (storage == STORAGE_TEXT) return arena_copy_text(arena, value->text, &value->text, error);
    if (storage != STORAGE_NUMERIC || value->numeric.kind != NUMERIC_BIG) return true;
    Text limbs = {value->numeric.limbs, numeric_limb_bytes(&value->numeric)};
    TRY(arena_copy_text(arena, limbs, &limbs, error));
    value->numeric.limbs = limbs.data;
    return true;
}

int value_compare_ints(const Value *a, const Value *b) { return (a->integer > b->integer) - (a->integer < b->integer); }
uint64_t value_hash_int(const Value *value) { return hash_int((uint64_t)value->integer); }
int value_compare_bytes(const Value *a, const Value *b) { return text_compare(a->text, b->text); }
uint64_t value_hash_bytes(const Value *value) { return hash_text(value->text); }
