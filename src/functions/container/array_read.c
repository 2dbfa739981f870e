/* functions/container/array_read.c: an array's bounds, elements and slices, as values and as rows. */
#include "functions/container/tables.h"
#include "types/container/array.h"
#include "types/container/record.h"

typedef enum BoundKind { BOUND_LENGTH, BOUND_LOWER, BOUND_UPPER } BoundKind;

static bool array_bound(const Call *call, const Value *args, Value *result, Error *error) {
    ArrayBounds bounds = array_open(args[0].text).bounds;
    result->is_null = args[1].integer < 1 || args[1].integer > bounds.dimensions;
    if (result->is_null) return true;
    int i = (int)args[1].integer - 1, kind = call->function->variant;
    result->integer = kind == BOUND_LENGTH  ? bounds.lengths[i]
                      : kind == BOUND_LOWER ? bounds.lower[i]
                                            : array_upper_bound(&bounds, i);
    return true;
}

static bool array_ndims(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = array_open(args[0].text).bounds.dimensions;
    result->is_null = result->integer == 0;
    return true;
}

static bool array_dims(const Call *call, const Value *args, Value *result, Error *error) {
    ArrayBounds bounds = array_open(args[0].text).bounds;
    Buffer out = {0};
    array_bounds_format(&bounds, &out);
    result->is_null = bounds.dimensions == 0;
    return buffer_finish(&out, call->arena, &result->text, error);
}

static bool array_cardinality(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = (int64_t)array_open(args[0].text).count;
    return true;
}

static bool array_subscript(const Call *call, const Value *args, Value *result, Error *error) {
    Array array = array_open(args[0].text);
    *result = value_null();
    if ((size_t)array.bounds.dimensions != call->arg_count - 1) return true;
    int64_t index = 0;
    for (int i = 0; i < array.bounds.dimensions; i++) {
        int64_t offset = args[i + 1].integer - array.bounds.lower[i];
        if (offset < 0 || offset >= array.bounds.lengths[i]) return true;
        index = index * array.bounds.lengths[i] + offset;
    }
    *result = array_get(&array, (size_t)index);
    return true;
}

/* `ranges` has a first and a last position for each of `range_count` dimensions; the others are kept whole. */
static bool take_slice(const Call *call, const Array *array, const Value *ranges, size_t range_count, Value *result,
                       Error *error) {
    const ArrayBounds *whole = &array->bounds;
    ArrayBounds part = {.dimensions = whole->dimensions};
    size_t skipped[ARRAY_MAX_DIMENSIONS] = {0}, count = range_count <= (size_t)whole->dimensions;
    for (int i = 0; i < whole->dimensions; i++) {
        int64_t first = whole->lower[i], last = array_upper_bound(whole, i);
        if ((size_t)i < range_count) {
            first = MAX(first, ranges[2 * (size_t)i].integer);
            last = MIN(last, ranges[2 * (size_t)i + 1].integer);
        }
        skipped[i] = (size_t)(first - whole->lower[i]);
        part.lower[i] = 1;
        part.lengths[i] = (int32_t)MAX(last - first + 1, 0);
        count *= (size_t)part.lengths[i];
    }
    Value *elements = arena_array(call->arena, count + 1, sizeof *elements, error);
    TRY(elements);
    for (size_t at = 0; at < count; at++) {
        size_t index = 0, stride = 1, rest = at;
        for (int i = whole->dimensions - 1; i >= 0; i--) {
            index += (skipped[i] + rest % (size_t)part.lengths[i]) * stride;
            rest /= (size_t)part.lengths[i];
            stride *= (size_t)whole->lengths[i];
        }
        elements[at] = array_get(array, index);
    }
    return array_make(array->element, &part, elements, count, call->arena, result, error);
}

static bool array_slice(const Call *call, const Value *args, Value *result, Error *error) {
    Array array = array_open(args[0].text);
    return take_slice(call, &array, args + 1, call->arg_count / 2, result, error);
}

static bool array_trim(const Call *call, const Value *args, Value *result, Error *error) {
    Array array = array_open(args[0].text);
    if (args[1].integer < 0 || args[1].integer > array.bounds.lengths[0]) {
        return error_set(error, SQLSTATE_ARRAY_SUBSCRIPT_ERROR, "number of elements to trim must be between 0 and %d",
                         array.bounds.lengths[0]);
    }
    Value range[] = {value_int(INT32_MIN), value_int(array_upper_bound(&array.bounds, 0) - args[1].integer)};
    return take_slice(call, &array, range, 1, result, error);
}

static bool join_elements(const Call *call, const Value *args, Buffer *out, Error *error) {
    Array array = array_open(args[0].text);
    bool shows_nulls = call->arg_count > 2 && !args[2].is_null, is_first = true;
    for (size_t i = 0; i < array.count; i++) {
        Value element = array_get(&array, i);
        if (element.is_null && !shows_nulls) continue;
        if (!is_first) buffer_append_text(out, args[1].text);
        is_first = false;
        if (element.is_null) {
            buffer_append_text(out, args[2].text);
        } else {
            TRY(value_format(call->environment, array.element, &element, out, error));
        }
    }
    return true;
}

static bool array_to_string(const Call *call, const Value *args, Value *result, Error *error) {
    result->is_null = args[0].is_null || args[1].is_null;
    if (result->is_null) return true;
    Buffer out = {0};
    return buffer_finish_if(join_elements(call, args, &out, error), &out, call->arena, &result->text, error);
}

typedef struct ArrayWalk {
    Array array;
    size_t given; /* rows so far */
} ArrayWalk;

static ArrayWalk *walk_resume(void *state, const Value *array) {
    ArrayWalk *walk = state;
    if (walk->given == 0) walk->array = array_open(array->text);
    return walk;
}

static bool unnest_next(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    ArrayWalk *walk = walk_resume(state, &args[0]);
    *done = walk->given == walk->array.count;
    if (!*done) *result = array_get(&walk->array, walk->given++);
    return true;
}

static bool subscripts_next(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    ArrayWalk *walk = walk_resume(state, &args[0]);
    const ArrayBounds *bounds = &walk->array.bounds;
    int dimension = (int)MAX(args[1].integer, 0) - 1;
    *done = dimension < 0 || dimension >= bounds->dimensions || walk->given == (size_t)bounds->lengths[dimension];
    if (*done) return true;
    int64_t step = (int64_t)walk->given++;
    bool is_reversed = call->arg_count > 2 && args[2].integer;
    *result = value_int(is_reversed ? array_upper_bound(bounds, dimension) - step : bounds->lower[dimension] + step);
    return true;
}

static const RecordField expanded_fields[] = {{"x", {TYPE_ANYELEMENT, -1}}, {"n", {TYPE_INT4, -1}}};
static const RecordShape expanded_shape = {COUNT_OF(expanded_fields), expanded_fields};

static bool expand_next(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    ArrayWalk *walk = walk_resume(state, &args[0]);
    *done = walk->given == (size_t)walk->array.bounds.lengths[0];
    if (*done) return true;
    Value element = walk->array.bounds.dimensions == 1 ? array_get(&walk->array, walk->given) : value_null();
    Value values[] = {element, value_int((int64_t)++walk->given)};
    RecordField fields[] = {{expanded_fields[0].name, type_of(walk->array.element)}, expanded_fields[1]};
    return record_make(&(RecordShape){COUNT_OF(fields), fields}, values, call->arena, result, error);
}

static const TableOps unnest_ops = {sizeof(ArrayWalk), unnest_next};
static const TableOps subscripts_ops = {sizeof(ArrayWalk), subscripts_next};
static const TableOps expand_ops = {sizeof(ArrayWalk), expand_next};

const Function array_read_functions[] = {
    {"$subscript", {TYPE_ANY, TYPE_INT4}, TYPE_ANY, FUNCTION_VARIADIC | FUNCTION_NEVER_FAILS, .row = array_subscript},
    {"$slice", {TYPE_ANY, TYPE_INT4}, TYPE_ANY, FUNCTION_VARIADIC, .row = array_slice},
    {"array_length",
     {TYPE_ANYARRAY, TYPE_INT4},
     TYPE_INT4,
     FUNCTION_NEVER_FAILS,
     .row = array_bound,
     .variant = BOUND_LENGTH},
    {"array_lower",
     {TYPE_ANYARRAY, TYPE_INT4},
     TYPE_INT4,
     FUNCTION_NEVER_FAILS,
     .row = array_bound,
     .variant = BOUND_LOWER},
    {"array_upper",
     {TYPE_ANYARRAY, TYPE_INT4},
     TYPE_INT4,
     FUNCTION_NEVER_FAILS,
     .row = array_bound,
     .variant = BOUND_UPPER},
    {"array_ndims", {TYPE_ANYARRAY}, TYPE_INT4, FUNCTION_NEVER_FAILS, .row = array_ndims},
    {"array_dims", {TYPE_ANYARRAY}, TYPE_TEXT, .row = array_dims},
    {"cardinality", {TYPE_ANYARRAY}, TYPE_INT4, FUNCTION_NEVER_FAILS, .row = array_cardinality},
    {"trim_array", {TYPE_ANYARRAY, TYPE_INT4}, TYPE_ANYARRAY, .row = array_trim},
    {"array_to_string", {TYPE_ANYARRAY, TYPE_TEXT}, TYPE_TEXT, FUNCTION_STABLE, .row = array_to_string},
    {"array_to_string",
     {TYPE_ANYARRAY, TYPE_TEXT, TYPE_TEXT},
     TYPE_TEXT,
     FUNCTION_STABLE | FUNCTION_TAKES_NULLS,
     .row = array_to_string},
    {"unnest", {TYPE_ANYARRAY}, TYPE_ANYELEMENT, .table = &unnest_ops},
    {"generate_subscripts", {TYPE_ANYARRAY, TYPE_INT4}, TYPE_INT4, .table = &subscripts_ops},
    {"generate_subscripts", {TYPE_ANYARRAY, TYPE_INT4, TYPE_BOOL}, TYPE_INT4, .table = &subscripts_ops},
    {"_pg_expandarray", {TYPE_ANYARRAY}, TYPE_RECORD, .table = &expand_ops, .shape = &expanded_shape},
    {0},
};
