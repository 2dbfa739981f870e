/* types/container/array_ops.c: the forms, order and hash of arrays, and of the catalogs' int2vector and oidvector. */
#include "base/hash.h"
#include "types/container/array.h"
#include "types/container/array_parse.h"
#include "types/container/cell.h"
#include "types/container/ops.h"

static bool format_level(Environment *environment, const Array *array, int level, size_t *next, Buffer *out,
                         Error *error) {
    buffer_append_char(out, '{');
    for (int32_t i = 0; i < array->bounds.lengths[level]; i++) {
        if (i > 0) buffer_append_char(out, ',');
        if (level + 1 < array->bounds.dimensions) {
            TRY(format_level(environment, array, level + 1, next, out, error));
        } else {
            Value element = array_get(array, (*next)++);
            TRY(cell_format(environment, array->element, &element, CELL_IN_ARRAY, out, error));
        }
    }
    buffer_append_char(out, '}');
    return true;
}

static bool array_format(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    Array array = array_open(value->text);
    bool states_bounds = false;
    for (int i = 0; i < array.bounds.dimensions; i++) states_bounds |= array.bounds.lower[i] != 1;
    if (states_bounds) {
        array_bounds_format(&array.bounds, out);
        buffer_append_char(out, '=');
    }
    size_t next = 0;
    return format_level(environment, &array, 0, &next, out, error);
}

static bool array_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    type.id = type_stored_element(type.id);
    int32_t dimensions, flags;
    TRY(cell_receive_int32(&bytes, &dimensions, error) && cell_receive_int32(&bytes, &flags, error));
    if (dimensions < 0)
        return error_set(error, SQLSTATE_INVALID_BINARY, "invalid number of dimensions: %d", dimensions);
    TRY(array_check_dimensions(dimensions, error));
    if (flags != 0 && flags != 1) return error_set(error, SQLSTATE_INVALID_BINARY, "invalid array flags");
    TRY(cell_receive_type(&bytes, type.id, error));
    ArrayBounds bounds = {.dimensions = dimensions};
    for (int i = 0; i < dimensions; i++) {
        TRY(cell_receive_int32(&bytes, &bounds.lengths[i], error) &&
            cell_receive_int32(&bytes, &bounds.lower[i], error));
    }
    size_t count;
    TRY(array_bounds_count(&bounds, &count, error));
    ArrayBuilder builder = {0}; /* grows with the bytes that are there, not with the count that they claim */
    while (builder.count < count) {
        Value element;
        TRY(cell_receive(environment, type, &bytes, arena, &element, error) &&
            array_builder_add(&builder, element, arena, error));
    }
    return cell_receive_end(bytes, error) && array_make(type.id, &bounds, builder.elements, count, arena, out, error);
}

static bool array_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    Array array = array_open(value->text);
    if (!type_is_array(type) && array.count == 0) array.bounds.dimensions = 1; /* an empty vector keeps its dimension */
    buffer_append_big_endian(out, (uint64_t)array.bounds.dimensions, 4);
    buffer_append_big_endian(out, array.has_nulls, 4);
    buffer_append_big_endian(out, type_info(type_stored_element(type))->oid, 4);
    for (int i = 0; i < array.bounds.dimensions; i++) {
        buffer_append_big_endian(out, (uint32_t)array.bounds.lengths[i], 4);
        buffer_append_big_endian(out, (uint32_t)array.bounds.lower[i], 4);
    }
    for (size_t i = 0; i < array.count; i++) {
        Value element = array_get(&array, i);
        TRY(cell_send(environment, array.element, &element, out, error));
    }
    return true;
}

static bool array_modify(Type type, bool is_explicit, Arena *arena, Value *value, Error *error) {
    Array array = array_open(value->text);
    Value *elements = array_elements(&array, arena, error);
    TRY(elements);
    type.id = type_element(type.id);
    for (size_t i = 0; i < array.count; i++) TRY(value_modify(type, is_explicit, arena, &elements[i], error));
    return array_make(type.id, &array.bounds, elements, array.count, arena, value, error);
}

static int compare_numbers(const int32_t *a, const int32_t *b, int count) {
    for (int i = 0; i < count; i++) {
        if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
    }
    return 0;
}

/* The elements decide; the bounds only break a tie. */
static int array_compare(const Value *a, const Value *b) {
    Array left = array_open(a->text), right = array_open(b->text);
    for (size_t i = 0; i < MIN(left.count, right.count); i++) {
        Value x = array_get(&left, i), y = array_get(&right, i);
        int order = value_compare(left.element, &x, &y);
        if (order != 0) return order;
    }
    if (left.count != right.count) return left.count < right.count ? -1 : 1;
    int dimensions = left.bounds.dimensions;
    if (dimensions != right.bounds.dimensions) return dimensions < right.bounds.dimensions ? -1 : 1;
    int order = compare_numbers(left.bounds.lengths, right.bounds.lengths, dimensions);
    return order != 0 ? order : compare_numbers(left.bounds.lower, right.bounds.lower, dimensions);
}

static uint64_t array_hash(const Value *value) {
    Array array = array_open(value->text);
    uint64_t hash = hash_int(array.count);
    for (size_t i = 0; i < array.count; i++) {
        Value element = array_get(&array, i);
        hash = hash_combine(hash, value_hash(array.element, &element));
    }
    return hash;
}

static bool vector_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    Type element_type = type_of(type_stored_element(type.id));
    ArrayBuilder builder = {0};
    for (text = text_trim(text); text.length > 0;) {
        size_t end = 0;
        while (end < text.length && !ascii_is_space(text.data[end])) end++;
        Value element;
        TRY(value_parse(environment, element_type, text_slice(text, 0, end), arena, &element, error));
        TRY(array_builder_add(&builder, element, arena, error));
        text = text_trim(text_slice(text, end, text.length));
    }
    ArrayBounds bounds = {1, {(int32_t)builder.count}, {0}};
    return array_make(element_type.id, &bounds, builder.elements, builder.count, arena, out, error);
}

static bool vector_format(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    Array array = array_open(value->text);
    for (size_t i = 0; i < array.count; i++) {
        if (i > 0) buffer_append_char(out, ' ');
        buffer_append_int(out, array_get(&array, i).integer);
    }
    return true;
}

static bool vector_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    TRY(array_receive(environment, type, bytes, arena, out, error));
    Array array = array_open(out->text);
    if (array.bounds.dimensions <= 1 && array.bounds.lower[0] == 0 && !array.has_nulls) return true;
    return error_set(error, SQLSTATE_INVALID_BINARY, "invalid %s data", type_name(type.id));
}

static int oidvector_compare(const Value *a, const Value *b) {
    size_t left = array_open(a->text).count, right = array_open(b->text).count;
    return left == right ? array_compare(a, b) : left < right ? -1 : 1;
}

const TypeOps array_ops = {array_parse,  array_format,  array_receive, array_send,
                           array_modify, array_compare, array_hash};
const TypeOps int2vector_ops = {vector_parse, vector_format, vector_receive, array_send,
                                NULL,         array_compare, array_hash};
const TypeOps oidvector_ops = {vector_parse, vector_format,     vector_receive, array_send,
                               NULL,         oidvector_compare, array_hash};
