/* functions/container/array_aggregate.c: gathers rows into an array. Rows that are arrays add a dimension. */
#include "functions/container/tables.h"
#include "types/container/array.h"

typedef struct Gathered {
    ArrayBuilder builder;
    size_t row_count;
    ArrayBounds *row_bounds; /* when the rows are arrays */
} Gathered;

/* A vector of the catalogs is stored as an array, but is gathered as one element. */
static bool gathers_arrays(const Call *call) { return type_is_array(call->args[0].type); }

static bool gather_array(const Call *call, Gathered *gathered, const Value *value, Error *error) {
    if (value->is_null) return error_set(error, SQLSTATE_NULL_NOT_ALLOWED, "cannot accumulate null arrays");
    Array array = array_open(value->text);
    if (gathered->row_bounds == NULL) {
        if (array.count == 0) return error_set(error, SQLSTATE_ARRAY_SUBSCRIPT_ERROR, "cannot accumulate empty arrays");
        gathered->row_bounds = arena_copy(call->state_arena, &array.bounds, sizeof array.bounds, error);
        TRY(gathered->row_bounds);
    } else if (!array_bounds_equal(gathered->row_bounds, &array.bounds)) {
        return error_set(error, SQLSTATE_ARRAY_SUBSCRIPT_ERROR, "cannot accumulate arrays of different dimensionality");
    }
    for (size_t i = 0; i < array.count; i++)
        TRY(array_builder_add(&gathered->builder, array_get(&array, i), call->state_arena, error));
    return true;
}

static bool gather_update(const Call *call, void *const *states, Error *error) {
    CALL_EACH_ROW (row, call) {
        Gathered *gathered = states[row];
        Value value = vector_get(&call->args[0], row);
        TRY(value_keep(call->args[0].type, call->state_arena, &value, error));
        TRY(gathers_arrays(call) ? gather_array(call, gathered, &value, error)
                                 : array_builder_add(&gathered->builder, value, call->state_arena, error));
        gathered->row_count++;
    }
    return true;
}

static bool gather_finish(const Call *call, void *state, Value *result, Error *error) {
    const Gathered *gathered = state;
    *result = value_null();
    bool is_empty_without_rows = call->function->variant;
    if (gathered->row_count == 0 && !is_empty_without_rows) return true;
    ArrayBounds bounds;
    TRY(array_bounds_stack(gathered->row_bounds ? gathered->row_bounds : &(ArrayBounds){0}, gathered->row_count,
                           &bounds, error));
    return array_make(type_element(call->args[0].type), &bounds, gathered->builder.elements, gathered->builder.count,
                      call->arena, result, error);
}

static const AggregateOps gather_ops = {sizeof(Gathered), gather_update, gather_finish, NULL};

enum { GATHER_FLAGS = FUNCTION_TAKES_NULLS | FUNCTION_ORDER_MATTERS };

const Function array_aggregate_functions[] = {
    {"array_agg", {TYPE_ANYNONARRAY}, TYPE_ANYARRAY, GATHER_FLAGS, .aggregate = &gather_ops},
    {"array_agg", {TYPE_ANYARRAY}, TYPE_ANYARRAY, GATHER_FLAGS, .aggregate = &gather_ops},
    {"$array_of_rows", {TYPE_ANY}, TYPE_ANY, GATHER_FLAGS, .aggregate = &gather_ops, .variant = true},
    {0},
};
