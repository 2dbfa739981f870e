/* functions/aggregate/percentile.c: percentile_cont and percentile_disc. Their rows arrive sorted. */
#include <math.h>

#include "functions/aggregate/tables.h"
#include "functions/registry.h"
#include "types/container/array.h"

enum { FRACTIONS, SORTED };    /* the arguments */
enum { DISCRETE, CONTINUOUS }; /* the variants */

/* Values that are not NULL, as a vector holds them. They never move, as there may be more than fit in memory. */
typedef struct Segment {
    const struct Segment *earlier;
    size_t first; /* the index of its first value */
    char values[];
} Segment;

typedef struct Percentiles {
    Value fractions; /* one, or an array */
    bool has_fractions;
    Segment *last;
    size_t count, capacity;
} Percentiles;

static size_t value_width(const Call *call) { return storage_width(type_storage(call->args[SORTED].type)); }

static bool append(const Call *call, Percentiles *state, size_t width, Value value, Error *error) {
    if (state->count == state->capacity) {
        size_t capacity = MAX(state->capacity * 2, 4);
        Segment *segment = arena_alloc(call->state_arena, sizeof *segment + (capacity - state->count) * width, error);
        TRY(segment);
        *segment = (Segment){state->last, state->count};
        state->last = segment;
        state->capacity = capacity;
    }
    TRY(value_keep(call->args[SORTED].type, call->state_arena, &value, error));
    memcpy(state->last->values + (state->count++ - state->last->first) * width, &value, width);
    return true;
}

static bool percentile_update(const Call *call, void *const *states, Error *error) {
    size_t width = value_width(call);
    CALL_EACH_ROW (row, call) {
        Percentiles *state = states[row];
        if (!state->has_fractions) {
            state->has_fractions = true;
            state->fractions = vector_get(&call->args[FRACTIONS], row);
            TRY(value_keep(call->args[FRACTIONS].type, call->state_arena, &state->fractions, error));
        }
        if (!call->args[SORTED].nulls[row])
            TRY(append(call, state, width, vector_get(&call->args[SORTED], row), error));
    }
    return true;
}

static Value value_at(const Call *call, const Percentiles *state, double index) {
    Value value = {0};
    const Segment *segment = state->last;
    while (segment->first > (size_t)index) segment = segment->earlier;
    memcpy(&value, segment->values + ((size_t)index - segment->first) * value_width(call), value_width(call));
    return value;
}

static bool interval_operator(const Call *call, const char *name, Value left, TypeId right_type, Value right,
                              Value *result, Error *error) {
    TypeId types[] = {TYPE_INTERVAL, right_type};
    Call step = {.function = registry_find(call->environment->functions, name, types, 2),
                 .arg_count = 2,
                 .result_type = type_of(TYPE_INTERVAL),
                 .environment = call->environment,
                 .arena = call->arena};
    return function_run_once(&step, types, (Value[]){left, right}, result, error);
}

static bool interpolate(const Call *call, Value low, Value high, double part, Value *result, Error *error) {
    if (call->args[SORTED].type == TYPE_FLOAT8) {
        *result = value_float(low.real + part * (high.real - low.real));
        return true;
    }
    return interval_operator(call, "-", high, TYPE_INTERVAL, low, result, error) &&
           interval_operator(call, "*", *result, TYPE_FLOAT8, value_float(part), result, error) &&
           interval_operator(call, "+", *result, TYPE_INTERVAL, low, result, error);
}

static bool percentile_at(const Call *call, const Percentiles *state, Value fraction, Value *result, Error *error) {
    *result = value_null();
    if (fraction.is_null) return true;
    if (!(fraction.real >= 0 && fraction.real <= 1)) {
        return error_set(error, SQLSTATE_OUT_OF_RANGE, "percentile value is not between 0 and 1");
    }
    if (state->count == 0) return true;
    double count = (double)state->count;
    double position =
        call->function->variant == DISCRETE ? fmax(ceil(fraction.real * count) - 1, 0) : fraction.real * (count - 1);
    *result = value_at(call, state, floor(position));
    if (position == floor(position)) return true;
    return interpolate(call, *result, value_at(call, state, ceil(position)), position - floor(position), result, error);
}

static bool percentile_finish(const Call *call, void *opaque, Value *result, Error *error) {
    const Percentiles *state = opaque;
    if (!type_is_array(call->args[FRACTIONS].type)) return percentile_at(call, state, state->fractions, result, error);
    *result = value_null();
    if (state->count == 0 || state->fractions.is_null) return true;
    Array fractions = array_open(state->fractions.text);
    Value *elements = arena_array(call->arena, fractions.count, sizeof *elements, error);
    TRY(elements);
    for (size_t i = 0; i < fractions.count; i++)
        TRY(percentile_at(call, state, array_get(&fractions, i), &elements[i], error));
    return array_make(call->args[SORTED].type, &fractions.bounds, elements, fractions.count, call->arena, result,
                      error);
}

static const AggregateOps percentile = {sizeof(Percentiles), percentile_update, percentile_finish};

#define PERCENTILE(kind) FUNCTION_ORDERED_SET | FUNCTION_TAKES_NULLS, .aggregate = &percentile, .variant = (kind)

const Function percentile_functions[] = {
    {"percentile_disc", {TYPE_FLOAT8, TYPE_ANYELEMENT}, TYPE_ANYELEMENT, PERCENTILE(DISCRETE)},
    {"percentile_disc", {ARRAY_OF(TYPE_FLOAT8), TYPE_ANYELEMENT}, TYPE_ANYARRAY, PERCENTILE(DISCRETE)},
    {"percentile_cont", {TYPE_FLOAT8, TYPE_FLOAT8}, TYPE_FLOAT8, PERCENTILE(CONTINUOUS)},
    {"percentile_cont", {TYPE_FLOAT8, TYPE_INTERVAL}, TYPE_INTERVAL, PERCENTILE(CONTINUOUS)},
    {"percentile_cont", {ARRAY_OF(TYPE_FLOAT8), TYPE_FLOAT8}, ARRAY_OF(TYPE_FLOAT8), PERCENTILE(CONTINUOUS)},
    {"percentile_cont", {ARRAY_OF(TYPE_FLOAT8), TYPE_INTERVAL}, ARRAY_OF(TYPE_INTERVAL), PERCENTILE(CONTINUOUS)},
    {0},
};
