/* functions/function.c: runs a scalar function, whichever form it is written in. */
#include "functions/function.h"

size_t function_parameter_count(const Function *function) {
    size_t count = 0;
    while (function->args[count] != TYPE_NONE) count++;
    return count;
}

bool function_is_operator(const Function *function) {
    return function->name[0] != '\0' && strchr("+-*/<>=~!@#%^&|`?", function->name[0]) != NULL;
}

static bool run_each_row(const Call *call, Value *args, Vector *result, Error *error) {
    RowFunction *compute = call->function->row;
    CALL_EACH_ROW (row, call) {
        for (size_t i = 0; i < call->arg_count; i++) args[i] = vector_get(&call->args[i], row);
        Value value = {0};
        TRY(compute(call, args, &value, error));
        vector_set(result, row, &value);
    }
    return true;
}

bool function_run(const Call *call, Vector *result, Error *error) {
    const Function *function = call->function;
    if (function->batch != NULL) return function->batch(call, result, error);
    if (function->row == NULL) {
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "function %s cannot be used here", function->name);
    }
    /* Syntax such as ARRAY[...] has no limit on its arguments. */
    Value few[FUNCTION_MAX_PARAMETERS];
    Value *args =
        call->arg_count <= COUNT_OF(few) ? few : arena_array(call->arena, call->arg_count, sizeof *args, error);
    return args != NULL && run_each_row(call, args, result, error);
}

/* A Value is laid out like the first row of a vector. */
static Vector vector_over(Value *value, TypeId type) {
    return (Vector){.data = value, .nulls = &value->is_null, .type = type, .storage = (uint8_t)type_storage(type)};
}

bool function_run_once(const Call *call, const TypeId *types, const Value *args, Value *result, Error *error) {
    Vector few[FUNCTION_MAX_PARAMETERS];
    Vector *vectors =
        call->arg_count <= COUNT_OF(few) ? few : arena_array(call->arena, call->arg_count, sizeof *vectors, error);
    TRY(vectors);
    for (size_t i = 0; i < call->arg_count; i++) {
        if (args[i].is_null && function_is_strict(call->function)) {
            *result = value_null();
            return true;
        }
        vectors[i] = vector_over((Value *)&args[i], types[i]);
    }
    Call once = *call;
    once.args = vectors;
    once.rows = batch_all_rows;
    once.row_count = 1;
    void *site = NULL;
    if (once.site == NULL) {
        once.site = &site;
        once.site_arena = call->arena;
    }
    Value value = {0};
    Vector out = vector_over(&value, call->result_type.id);
    TRY(function_run(&once, &out, error));
    *result = value;
    return true;
}

bool function_relabel(const Call *call, Vector *result, Error *error) {
    const Vector *in = &call->args[0];
    if (in->storage <= STORAGE_FLOAT) {
        CALL_EACH_ROW (row, call) memcpy(&result->ints[row], &in->ints[row], sizeof(int64_t));
    } else {
        CALL_EACH_ROW (row, call) memcpy(&result->texts[row], &in->texts[row], sizeof(Text));
    }
    return true;
}
