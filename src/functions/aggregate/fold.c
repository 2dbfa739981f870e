/* functions/aggregate/fold.c: aggregates whose state is one value: min, max, the logical and bitwise ones, and the
 * first value. */
#include "functions/aggregate/tables.h"
#include "functions/kept.h"
#include "types/float.h"
#include "types/numeric.h"

/* The variants. */
typedef enum Fold { FOLD_MIN, FOLD_MAX, FOLD_AND, FOLD_OR, FOLD_XOR, FOLD_FIRST } Fold;

typedef struct IntFold {
    int64_t value;
    bool has_rows;
} IntFold;

ALWAYS_INLINE void int_add(IntFold *state, Fold fold, int64_t next) {
    int64_t value = state->value;
    switch (fold) {
    case FOLD_MIN: value = MIN(value, next); break;
    case FOLD_MAX: value = MAX(value, next); break;
    case FOLD_AND: value &= next; break;
    case FOLD_OR: value |= next; break;
    default: value ^= next;
    }
    state->value = state->has_rows ? value : next;
    state->has_rows = true;
}

static bool int_update(const Call *call, void *const *states, Error *error) {
    const int64_t *in = call->args[0].ints;
    Fold fold = (Fold)call->function->variant;
    switch (fold) {
    case FOLD_MIN:
        CALL_EACH_ROW (row, call) int_add(states[row], FOLD_MIN, in[row]);
        break;
    case FOLD_MAX:
        CALL_EACH_ROW (row, call) int_add(states[row], FOLD_MAX, in[row]);
        break;
    default: CALL_EACH_ROW (row, call) int_add(states[row], fold, in[row]);
    }
    return true;
}

static bool int_finish(const Call *call, void *opaque, Value *result, Error *error) {
    const IntFold *state = opaque;
    *result = state->has_rows ? value_int(state->value) : value_null();
    return true;
}

static bool int_combine(const Call *call, void *state, const void *later, Error *error) {
    const IntFold *more = later;
    if (more->has_rows) int_add(state, (Fold)call->function->variant, more->value);
    return true;
}

typedef struct ValueFold {
    KeptValue kept;
    bool has_rows;
} ValueFold;

/* Equal values can look different, as 1.0 and 1.00 do. PostgreSQL keeps the last of them, but the first char(n). */
static inline bool replaces(const Call *call, int order) {
    if (order == 0) return call->args[0].type != TYPE_BPCHAR && call->args[0].type != TYPE_TEXT;
    return (order > 0) == (call->function->variant == FOLD_MAX);
}

static bool value_keep_next(const Call *call, ValueFold *state, Value next, Error *error) {
    state->has_rows = true;
    return kept_replace(&state->kept, type_storage(call->args[0].type), next, call->state_arena, error);
}

static bool value_add(const Call *call, ValueFold *state, Value next, Error *error) {
    if (state->has_rows && (call->function->variant == FOLD_FIRST ||
                            !replaces(call, value_compare(call->args[0].type, &next, &state->kept.value)))) {
        return true;
    }
    return value_keep_next(call, state, next, error);
}

static bool value_update(const Call *call, void *const *states, Error *error) {
    CALL_EACH_ROW (row, call) TRY(value_add(call, states[row], vector_get(&call->args[0], row), error));
    return true;
}

ALWAYS_INLINE bool extreme_loop(const Call *call, void *const *states, Storage storage, Error *error) {
    const Vector *in = &call->args[0];
    CALL_EACH_ROW (row, call) {
        ValueFold *state = states[row];
        const Value *best = &state->kept.value;
        int order = storage == STORAGE_FLOAT     ? float_compare(in->floats[row], best->real)
                    : storage == STORAGE_NUMERIC ? numeric_compare(&in->numerics[row], &best->numeric)
                                                 : text_compare(in->texts[row], best->text);
        if (!state->has_rows || replaces(call, order)) TRY(value_keep_next(call, state, vector_get(in, row), error));
    }
    return true;
}

static bool extreme_update(const Call *call, void *const *states, Error *error) {
    TypeId type = call->args[0].type;
    switch (type) {
    case TYPE_FLOAT4:
    case TYPE_FLOAT8: return extreme_loop(call, states, STORAGE_FLOAT, error);
    case TYPE_NUMERIC: return extreme_loop(call, states, STORAGE_NUMERIC, error);
    case TYPE_TEXT: return extreme_loop(call, states, STORAGE_TEXT, error);
    default:
        return type_is_comparable(type_of(type)) ? value_update(call, states, error) : type_lacks_order(type, error);
    }
}

static bool value_finish(const Call *call, void *opaque, Value *result, Error *error) {
    const ValueFold *state = opaque;
    *result = state->has_rows ? state->kept.value : value_null();
    /* A window goes on updating the state, which overwrites what it keeps. */
    return call->function->variant == FOLD_FIRST || value_keep(call->args[0].type, call->arena, result, error);
}

static bool value_combine(const Call *call, void *state, const void *later, Error *error) {
    const ValueFold *more = later;
    return !more->has_rows || value_add(call, state, more->kept.value, error);
}

static const AggregateOps int_fold = {sizeof(IntFold), int_update, int_finish, int_combine};
static const AggregateOps extreme = {sizeof(ValueFold), extreme_update, value_finish, value_combine};
static const AggregateOps first_value = {sizeof(ValueFold), value_update, value_finish, value_combine};

/* clang-format off */
#define FOLD(name, type, ops, fold) {name, {type}, type, FUNCTION_NEVER_FAILS, .aggregate = &(ops), .variant = (fold)}
/* clang-format on */
#define EXTREMES(type, ops) FOLD("min", type, ops, FOLD_MIN), FOLD("max", type, ops, FOLD_MAX)
#define BITWISE(type)                                                                   \
    FOLD("bit_and", type, int_fold, FOLD_AND), FOLD("bit_or", type, int_fold, FOLD_OR), \
        FOLD("bit_xor", type, int_fold, FOLD_XOR)

const Function fold_functions[] = {
    EXTREMES(TYPE_INT2, int_fold),
    EXTREMES(TYPE_INT4, int_fold),
    EXTREMES(TYPE_INT8, int_fold),
    EXTREMES(TYPE_OID, int_fold),
    EXTREMES(TYPE_DATE, int_fold),
    EXTREMES(TYPE_TIME, int_fold),
    EXTREMES(TYPE_TIMESTAMP, int_fold),
    EXTREMES(TYPE_TIMESTAMPTZ, int_fold),
    EXTREMES(TYPE_FLOAT4, extreme),
    EXTREMES(TYPE_FLOAT8, extreme),
    EXTREMES(TYPE_NUMERIC, extreme),
    EXTREMES(TYPE_TEXT, extreme),
    EXTREMES(TYPE_BPCHAR, extreme),
    EXTREMES(TYPE_TIMETZ, extreme),
    EXTREMES(TYPE_INTERVAL, extreme),
    {"min", {TYPE_ANYARRAY}, TYPE_ANYARRAY, .aggregate = &extreme, .variant = FOLD_MIN},
    {"max", {TYPE_ANYARRAY}, TYPE_ANYARRAY, .aggregate = &extreme, .variant = FOLD_MAX},
    FOLD("bool_and", TYPE_BOOL, int_fold, FOLD_AND),
    FOLD("every", TYPE_BOOL, int_fold, FOLD_AND),
    FOLD("bool_or", TYPE_BOOL, int_fold, FOLD_OR),
    BITWISE(TYPE_INT2),
    BITWISE(TYPE_INT4),
    BITWISE(TYPE_INT8),
    {"$any_value",
     {TYPE_ANY},
     TYPE_ANY,
     FUNCTION_TAKES_NULLS | FUNCTION_NEVER_FAILS,
     .aggregate = &first_value,
     .variant = FOLD_FIRST},
    {0},
};
