/* functions/container/array_search.c: the array functions that compare elements. */
#include "functions/container/tables.h"
#include "types/container/array.h"

static bool open_comparable(const Value *value, Array *array, Error *error) {
    *array = array_open(value->text);
    if (type_info(array->element)->ops->compare != NULL) return true;
    return error_set(error, SQLSTATE_UNDEFINED_FUNCTION, "could not identify an equality operator for type %s",
                     type_name(array->element));
}

/* The first index from `from` on that holds the value, or the count. NULL finds NULL. */
static size_t find_element(const Array *array, const Value *wanted, size_t from) {
    for (; from < array->count; from++) {
        Value element = array_get(array, from);
        if (value_compare(array->element, &element, wanted) == 0) return from;
    }
    return array->count;
}

typedef enum SetTest { SET_CONTAINS, SET_IS_CONTAINED, SET_OVERLAPS } SetTest;

static bool array_test_sets(const Call *call, const Value *args, Value *result, Error *error) {
    SetTest test = (SetTest)call->function->variant;
    Array whole, part = array_open(args[test != SET_IS_CONTAINED].text);
    TRY(open_comparable(&args[test == SET_IS_CONTAINED], &whole, error));
    bool needs_all = test != SET_OVERLAPS, answer = needs_all;
    for (size_t i = 0; i < part.count && answer == needs_all; i++) {
        if (i % 64 == 63) TRY(cancel_check(call->environment->cancel, error));
        Value element = array_get(&part, i);
        answer = !element.is_null && find_element(&whole, &element, 0) < whole.count;
    }
    result->integer = answer;
    return true;
}

static bool open_list(const Value *value, const char *action, Array *array, Error *error) {
    if (array_open(value->text).bounds.dimensions <= 1) return open_comparable(value, array, error);
    return error_set(error, SQLSTATE_NOT_SUPPORTED, "%s multidimensional arrays is not supported", action);
}

static bool array_position(const Call *call, const Value *args, Value *result, Error *error) {
    *result = value_null();
    if (args[0].is_null) return true;
    Array array;
    TRY(open_list(&args[0], "searching for elements in", &array, error));
    if (array.count == 0 || (args[1].is_null && !array.has_nulls)) return true;
    int64_t from = 0;
    if (call->arg_count > 2) {
        if (args[2].is_null) return error_set(error, SQLSTATE_NULL_NOT_ALLOWED, "initial position must not be null");
        from = MAX(args[2].integer - array.bounds.lower[0], 0);
    }
    size_t index = find_element(&array, &args[1], (size_t)from);
    if (index < array.count) *result = value_int(array.bounds.lower[0] + (int64_t)index);
    return true;
}

static bool array_positions(const Call *call, const Value *args, Value *result, Error *error) {
    result->is_null = args[0].is_null;
    if (result->is_null) return true;
    Array array;
    TRY(open_list(&args[0], "searching for elements in", &array, error));
    ArrayBuilder found = {0};
    for (size_t i = find_element(&array, &args[1], 0); i < array.count; i = find_element(&array, &args[1], i + 1)) {
        TRY(array_builder_add(&found, value_int(array.bounds.lower[0] + (int64_t)i), call->arena, error));
    }
    return array_make(TYPE_INT4, NULL, found.elements, found.count, call->arena, result, error);
}

/* Without a replacement, removes. */
static bool array_replace(const Call *call, const Value *args, Value *result, Error *error) {
    result->is_null = args[0].is_null;
    if (result->is_null) return true;
    bool removes = call->arg_count == 2;
    Array array;
    TRY(removes ? open_list(&args[0], "removing elements from", &array, error)
                : open_comparable(&args[0], &array, error));
    Value *elements = array_elements(&array, call->arena, error);
    TRY(elements);
    size_t kept = 0;
    for (size_t i = 0; i < array.count; i++) {
        if (value_compare(array.element, &elements[i], &args[1]) != 0) {
            elements[kept++] = elements[i];
        } else if (!removes) {
            elements[kept++] = args[2];
        }
    }
    if (removes) array.bounds.lengths[0] = (int32_t)kept;
    return array_make(array.element, &array.bounds, elements, kept, call->arena, result, error);
}

/* How many of the sorted thresholds the operand reaches. */
static bool array_width_bucket(const Call *call, const Value *args, Value *result, Error *error) {
    Array thresholds;
    TRY(open_comparable(&args[1], &thresholds, error));
    if (thresholds.bounds.dimensions > 1)
        return error_set(error, SQLSTATE_ARRAY_SUBSCRIPT_ERROR, "thresholds must be one-dimensional array");
    if (thresholds.has_nulls)
        return error_set(error, SQLSTATE_NULL_NOT_ALLOWED, "thresholds array must not contain NULLs");
    size_t low = 0, high = thresholds.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        Value threshold = array_get(&thresholds, middle);
        if (value_compare(thresholds.element, &args[0], &threshold) < 0) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    result->integer = (int64_t)low;
    return true;
}

#define ELEMENT TYPE_ANYCOMPATIBLE
#define ARRAY TYPE_ANYCOMPATIBLEARRAY

const Function array_search_functions[] = {
    {"@>", {TYPE_ANYARRAY, TYPE_ANYARRAY}, TYPE_BOOL, .row = array_test_sets, .variant = SET_CONTAINS},
    {"<@", {TYPE_ANYARRAY, TYPE_ANYARRAY}, TYPE_BOOL, .row = array_test_sets, .variant = SET_IS_CONTAINED},
    {"&&", {TYPE_ANYARRAY, TYPE_ANYARRAY}, TYPE_BOOL, .row = array_test_sets, .variant = SET_OVERLAPS},
    {"array_position", {ARRAY, ELEMENT}, TYPE_INT4, FUNCTION_TAKES_NULLS, .row = array_position},
    {"array_position", {ARRAY, ELEMENT, TYPE_INT4}, TYPE_INT4, FUNCTION_TAKES_NULLS, .row = array_position},
    {"array_positions", {ARRAY, ELEMENT}, ARRAY_OF(TYPE_INT4), FUNCTION_TAKES_NULLS, .row = array_positions},
    {"array_remove", {ARRAY, ELEMENT}, ARRAY, FUNCTION_TAKES_NULLS, .row = array_replace},
    {"array_replace", {ARRAY, ELEMENT, ELEMENT}, ARRAY, FUNCTION_TAKES_NULLS, .row = array_replace},
    {"width_bucket", {ELEMENT, ARRAY}, TYPE_INT4, .row = array_width_bucket},
    {0},
};
