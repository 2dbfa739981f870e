/* functions/aggregate/ranking.c: mode, and the rank that a hypothetical row would have. Their rows arrive sorted, so
 * one pass with no memory of them is enough. */
#include "functions/aggregate/tables.h"
#include "functions/kept.h"

typedef struct Mode {
    KeptValue current, best;
    int64_t current_count, best_count;
} Mode;

static bool mode_update(const Call *call, void *const *states, Error *error) {
    const Vector *in = &call->args[0];
    CALL_EACH_ROW (row, call) {
        Mode *state = states[row];
        Value value = vector_get(in, row);
        if (state->current_count == 0 || value_compare(in->type, &value, &state->current.value) != 0) {
            TRY(kept_replace(&state->current, in->storage, value, call->state_arena, error));
            state->current_count = 0;
        }
        if (++state->current_count <= state->best_count) continue;
        state->best_count = state->current_count;
        TRY(kept_replace(&state->best, in->storage, state->current.value, call->state_arena, error));
    }
    return true;
}

static bool mode_finish(const Call *call, void *opaque, Value *result, Error *error) {
    const Mode *state = opaque;
    *result = state->best_count > 0 ? state->best.value : value_null();
    return true;
}

/* The first half of the arguments is the hypothetical row. The variant is a WindowFunction. */
typedef struct Ranking {
    int64_t rows, before, peers;
    int64_t distinct_before;
    KeptValue *previous; /* for dense_rank: the keys of the last row before */
} Ranking;

/* Negative if the row sorts before the hypothetical one. */
static int order_of(const Call *call, size_t row) {
    size_t keys = call->arg_count / 2;
    for (size_t i = 0; i < keys; i++) {
        Value wanted = vector_get(&call->args[i], row), value = vector_get(&call->args[keys + i], row);
        int order = value_compare(call->args[keys + i].type, &value, &wanted);
        if (order == 0) continue;
        bool is_reversed =
            value.is_null || wanted.is_null ? call->directions[i].nulls_first : call->directions[i].descending;
        return (order < 0) != is_reversed ? -1 : 1;
    }
    return 0;
}

static bool count_distinct(const Call *call, Ranking *state, size_t row, Error *error) {
    size_t keys = call->arg_count / 2;
    bool is_new = state->previous == NULL;
    if (is_new) TRY(state->previous = arena_array(call->state_arena, keys, sizeof *state->previous, error));
    for (size_t i = 0; i < keys; i++) {
        const Vector *in = &call->args[keys + i];
        Value value = vector_get(in, row);
        is_new = is_new || value_compare(in->type, &value, &state->previous[i].value) != 0;
        if (is_new) TRY(kept_replace(&state->previous[i], in->storage, value, call->state_arena, error));
    }
    state->distinct_before += is_new;
    return true;
}

static bool ranking_update(const Call *call, void *const *states, Error *error) {
    CALL_EACH_ROW (row, call) {
        Ranking *state = states[row];
        int order = order_of(call, row);
        state->rows++;
        state->before += order < 0;
        state->peers += order == 0;
        if (order < 0 && call->function->variant == WINDOW_DENSE_RANK) TRY(count_distinct(call, state, row, error));
    }
    return true;
}

static bool ranking_finish(const Call *call, void *opaque, Value *result, Error *error) {
    const Ranking *state = opaque;
    switch (call->function->variant) {
    case WINDOW_RANK: *result = value_int(state->before + 1); break;
    case WINDOW_DENSE_RANK: *result = value_int(state->distinct_before + 1); break;
    case WINDOW_PERCENT_RANK: *result = value_float((double)state->before / (double)MAX(state->rows, 1)); break;
    default: *result = value_float((double)(state->before + state->peers + 1) / (double)(state->rows + 1));
    }
    return true;
}

static const AggregateOps mode = {sizeof(Mode), mode_update, mode_finish};
static const AggregateOps ranking = {sizeof(Ranking), ranking_update, ranking_finish};

enum { HYPOTHETICAL = FUNCTION_ORDERED_SET | FUNCTION_VARIADIC | FUNCTION_TAKES_NULLS };

const Function ranking_functions[] = {
    {"mode", {TYPE_ANYELEMENT}, TYPE_ANYELEMENT, FUNCTION_ORDERED_SET, .aggregate = &mode},
    {"rank", {TYPE_ANY}, TYPE_INT8, HYPOTHETICAL, .aggregate = &ranking, .variant = WINDOW_RANK},
    {"dense_rank", {TYPE_ANY}, TYPE_INT8, HYPOTHETICAL, .aggregate = &ranking, .variant = WINDOW_DENSE_RANK},
    {"percent_rank", {TYPE_ANY}, TYPE_FLOAT8, HYPOTHETICAL, .aggregate = &ranking, .variant = WINDOW_PERCENT_RANK},
    {"cume_dist", {TYPE_ANY}, TYPE_FLOAT8, HYPOTHETICAL, .aggregate = &ranking, .variant = WINDOW_CUME_DIST},
    {0},
};
