/* optimizer/cut/sample.c: TABLESAMPLE for a source that cannot take the sample itself. SYSTEM too picks row by row. */
#include <math.h>

#include "base/hash.h"
#include "optimizer/cut/piece.h"

/* A repeatable sample depends only on the seed and on how many rows came before. */
static bool is_sampled(const Call *call, const Value *args, Value *result, Error *error) {
    bool has_seed = call->arg_count == 2;
    if (args[0].is_null)
        return error_set(error, SQLSTATE_INVALID_SAMPLE_ARGUMENT, "TABLESAMPLE parameter cannot be null");
    if (has_seed && args[1].is_null) {
        return error_set(error, SQLSTATE_INVALID_SAMPLE_REPEAT, "TABLESAMPLE REPEATABLE parameter cannot be null");
    }
    if (!(args[0].real >= 0 && args[0].real <= 100)) {
        return error_set(error, SQLSTATE_INVALID_SAMPLE_ARGUMENT, "sample percentage must be between 0 and 100");
    }
    uint64_t *state = *call->site;
    if (state == NULL) {
        TRY(state = *call->site = arena_array(call->site_arena, 2, sizeof *state, error));
        state[0] = has_seed ? value_hash(TYPE_FLOAT8, &args[1]) : environment_random(call->environment);
    }
    state[1]++;
    uint64_t draw = hash_text((Text){(const char *)state, 2 * sizeof *state});
    result->integer = ldexp((double)(draw >> 11), -53) * 100 < args[0].real;
    return true;
}

static const Function sample_function = {
    "tablesample", {TYPE_FLOAT4, TYPE_FLOAT8}, TYPE_BOOL, FUNCTION_TAKES_NULLS | FUNCTION_VOLATILE, .row = is_sampled};

const Expr *sample_condition(Builder *builder, const Sample *sample) {
    List args = {0};
    TRY(builder_push(builder, &args, sample->percent) &&
        (sample->seed == NULL || builder_push(builder, &args, sample->seed)));
    return expr_call(builder, &sample_function, type_of(TYPE_BOOL), args);
}
