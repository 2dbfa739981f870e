/* functions/container/array_build.c: makes arrays from elements and from other arrays. */
#include "functions/container/tables.h"
#include "types/container/array.h"

static bool make_result(const Call *call, const ArrayBounds *bounds, const Value *elements, size_t count, Value *result,
                        Error *error) {
    return array_make(type_element(call->result_type.id), bounds, elements, count, call->arena, result, error);
}

/* A NULL counts as an empty array. */
static Array open_or_empty(const Value *value) { return value->is_null ? (Array){0} : array_open(value->text); }

static bool add_elements(const Call *call, ArrayBuilder *builder, const Array *array, Error *error) {
    for (size_t i = 0; i < array->count; i++) TRY(array_builder_add(builder, array_get(array, i), call->arena, error));
    return true;
}

static bool stack_arrays(const Call *call, const Value *args, Value *result, Error *error) {
    ArrayBounds inner = open_or_empty(&args[0]).bounds, bounds;
    ArrayBuilder builder = {0};
    for (size_t i = 0; i < call->arg_count; i++) {
        Array array = open_or_empty(&args[i]);
        if (!array_bounds_equal(&array.bounds, &inner)) {
            return error_set(error, SQLSTATE_ARRAY_SUBSCRIPT_ERROR,
                             "multidimensional arrays must have array expressions with matching dimensions");
        }
        TRY(add_elements(call, &builder, &array, error));
    }
    TRY(array_bounds_stack(&inner, call->arg_count, &bounds, error));
    return make_result(call, &bounds, builder.elements, builder.count, result, error);
}

static bool array_construct(const Call *call, const Value *args, Value *result, Error *error) {
    if (call->arg_count > 0 && type_is_array(call->args[0].type)) return stack_arrays(call, args, result, error);
    return make_result(call, NULL, args, call->arg_count, result, error);
}

/* The variant says which argument is the array. Either way the lower bound stays. */
static bool array_extend(const Call *call, const Value *args, Value *result, Error *error) {
    bool prepends = call->function->variant == 1;
    Array array = open_or_empty(&args[prepends]);
    if (array.bounds.dimensions > 1)
        return error_set(error, SQLSTATE_DATA_EXCEPTION, "argument must be empty or one-dimensional array");
    Value *elements = arena_array(call->arena, array.count + 1, sizeof *elements, error);
    TRY(elements);
    for (size_t i = 0; i < array.count; i++) elements[i + prepends] = array_get(&array, i);
    elements[prepends ? 0 : array.count] = args[!prepends];
    ArrayBounds bounds = {1, {(int32_t)array.count + 1}, {array.count == 0 ? 1 : array.bounds.lower[0]}};
    return make_result(call, &bounds, elements, array.count + 1, result, error);
}

/* The bounds of one slice along the first dimension. */
static ArrayBounds inner_bounds(const ArrayBounds *bounds) {
    ArrayBounds inner = {.dimensions = bounds->dimensions - 1};
    for (int i = 0; i < inner.dimensions; i++) {
        inner.lengths[i] = bounds->lengths[i + 1];
        inner.lower[i] = bounds->lower[i + 1];
    }
    return inner;
}

static bool array_concatenate(const Call *call, const Value *args, Value *result, Error *error) {
    Array left = open_or_empty(&args[0]), right = open_or_empty(&args[1]);
    if (left.count == 0 || right.count == 0) {
        *result = args[left.count == 0 && !args[1].is_null];
        return true;
    }
    bool is_left_outer = left.bounds.dimensions >= right.bounds.dimensions;
    ArrayBounds bounds = is_left_outer ? left.bounds : right.bounds, added = is_left_outer ? right.bounds : left.bounds;
    bool is_level = bounds.dimensions == added.dimensions;
    bounds.lengths[0] += is_level ? added.lengths[0] : 1;
    ArrayBounds slice = inner_bounds(&bounds), added_slice = is_level ? inner_bounds(&added) : added;
    if (!array_bounds_equal(&slice, &added_slice)) {
        error_set(error, SQLSTATE_ARRAY_SUBSCRIPT_ERROR, "cannot concatenate incompatible arrays");
        return error_detail(error, "Arrays with differing dimensions are not compatible for concatenation.");
    }
    ArrayBuilder builder = {0};
    TRY(add_elements(call, &builder, &left, error) && add_elements(call, &builder, &right, error));
    return make_result(call, &bounds, builder.elements, builder.count, result, error);
}

static bool read_fill_bounds(const Value *list, int32_t *numbers, int *count, Error *error) {
    Array array = array_open(list->text);
    if (array.bounds.dimensions > 1)
        return error_set(error, SQLSTATE_ARRAY_SUBSCRIPT_ERROR, "wrong number of array subscripts");
    if (array.has_nulls) return error_set(error, SQLSTATE_NULL_NOT_ALLOWED, "dimension values cannot be null");
    TRY(array_check_dimensions((int64_t)array.count, error));
    for (size_t i = 0; i < array.count; i++) numbers[i] = (int32_t)array_get(&array, i).integer;
    *count = (int)array.count;
    return true;
}

static bool array_fill(const Call *call, const Value *args, Value *result, Error *error) {
    if (args[1].is_null || args[call->arg_count - 1].is_null) {
        return error_set(error, SQLSTATE_NULL_NOT_ALLOWED, "dimension array or low bound array cannot be null");
    }
    ArrayBounds bounds = {.lower = {1, 1, 1, 1, 1, 1}};
    TRY(read_fill_bounds(&args[1], bounds.lengths, &bounds.dimensions, error));
    int lower_count = bounds.dimensions;
    if (call->arg_count > 2) TRY(read_fill_bounds(&args[2], bounds.lower, &lower_count, error));
    if (lower_count != bounds.dimensions)
        return error_set(error, SQLSTATE_ARRAY_SUBSCRIPT_ERROR, "wrong number of array subscripts");
    size_t count;
    TRY(array_bounds_count(&bounds, &count, error));
    Value *elements = arena_array(call->arena, count + 1, sizeof *elements, error);
    TRY(elements);
    for (size_t i = 0; i < count; i++) elements[i] = args[0];
    return make_result(call, &bounds, elements, count, result, error);
}

#define ELEMENT TYPE_ANYCOMPATIBLE
#define ARRAY TYPE_ANYCOMPATIBLEARRAY

const Function array_build_functions[] = {
    {"$array", {TYPE_ANY}, TYPE_ANY, FUNCTION_TAKES_NULLS | FUNCTION_VARIADIC, .row = array_construct},
    {"$array", {0}, TYPE_ANY, FUNCTION_TAKES_NULLS, .row = array_construct},
    {"array_append", {ARRAY, ELEMENT}, ARRAY, FUNCTION_TAKES_NULLS, .row = array_extend},
    {"||", {ARRAY, ELEMENT}, ARRAY, FUNCTION_TAKES_NULLS, .row = array_extend},
    {"array_prepend", {ELEMENT, ARRAY}, ARRAY, FUNCTION_TAKES_NULLS, .row = array_extend, .variant = 1},
    {"||", {ELEMENT, ARRAY}, ARRAY, FUNCTION_TAKES_NULLS, .row = array_extend, .variant = 1},
    {"array_cat", {ARRAY, ARRAY}, ARRAY, FUNCTION_TAKES_NULLS, .row = array_concatenate},
    {"||", {ARRAY, ARRAY}, ARRAY, FUNCTION_TAKES_NULLS, .row = array_concatenate},
    {"array_fill", {TYPE_ANYELEMENT, ARRAY_OF(TYPE_INT4)}, TYPE_ANYARRAY, FUNCTION_TAKES_NULLS, .row = array_fill},
    {"array_fill",
     {TYPE_ANYELEMENT, ARRAY_OF(TYPE_INT4), ARRAY_OF(TYPE_INT4)},
     TYPE_ANYARRAY,
     FUNCTION_TAKES_NULLS,
     .row = array_fill},
    {"::",
     {TYPE_INT2VECTOR},
     ARRAY_OF(TYPE_INT2),
     FUNCTION_IMPLICIT_CAST | FUNCTION_NEVER_FAILS,
     .batch = function_relabel},
    {"::",
     {TYPE_OIDVECTOR},
     ARRAY_OF(TYPE_OID),
     FUNCTION_IMPLICIT_CAST | FUNCTION_NEVER_FAILS,
     .batch = function_relabel},
    {0},
};
