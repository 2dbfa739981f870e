/* functions/string/concat.c: joins strings, within a row and across rows. */
#include "functions/kept.h"
#include "functions/string/support.h"
#include "functions/string/tables.h"
#include "functions/variadic.h"

static bool concat_strings(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) {
        Text parts[] = {call->args[0].texts[row], call->args[1].texts[row]};
        TRY(string_join(call, parts, COUNT_OF(parts), &result->texts[row], error));
    }
    return true;
}

static bool concat_with_cast(const Call *call, const Value *args, Value *result, Error *error) {
    Text parts[2];
    for (size_t i = 0; i < COUNT_OF(parts); i++) TRY(string_cast(call, call->args[i].type, &args[i], &parts[i], error));
    return string_join(call, parts, COUNT_OF(parts), &result->text, error);
}

static bool append_values(const Variadic *values, Text separator, Buffer *out, Error *error) {
    bool is_first = true;
    for (size_t i = 0; i < values->count; i++) {
        Value value = variadic_get(values, i);
        if (value.is_null) continue;
        if (!is_first) buffer_append_text(out, separator);
        is_first = false;
        TRY(value_format(values->call->environment, variadic_type(values, i), &value, out, error));
    }
    return true;
}

static bool concat_values(const Call *call, const Value *args, Value *result, Error *error) {
    bool has_separator = call->function->variant;
    result->is_null = (has_separator && args[0].is_null) || (call->spreads_array && args[has_separator].is_null);
    if (result->is_null) return true;
    Variadic values = variadic_open(call, args, has_separator, call->spreads_array);
    Buffer out = {0};
    return buffer_finish_if(append_values(&values, has_separator ? args[0].text : (Text){0}, &out, error), &out,
                            call->arena, &result->text, error);
}

static bool string_agg_update(const Call *call, void *const *states, Error *error) {
    const Vector *values = &call->args[0], *separators = &call->args[1];
    CALL_EACH_ROW (row, call) {
        KeptText *joined = states[row];
        if (values->nulls[row]) continue;
        if (joined->data != NULL && !separators->nulls[row])
            TRY(kept_append(joined, separators->texts[row], call->state_arena, error));
        TRY(kept_append(joined, values->texts[row], call->state_arena, error));
    }
    return true;
}

static bool string_agg_finish(const Call *call, void *state, Value *result, Error *error) {
    const KeptText *joined = state;
    *result = joined->data == NULL ? value_null() : value_text((Text){joined->data, joined->length});
    return true;
}

static const AggregateOps string_agg_ops = {sizeof(KeptText), string_agg_update, string_agg_finish, NULL};

enum {
    CONCAT_FLAGS = FUNCTION_TAKES_NULLS | FUNCTION_VARIADIC | FUNCTION_STABLE,
    AGGREGATE_FLAGS = FUNCTION_TAKES_NULLS | FUNCTION_ORDER_MATTERS,
};

const Function string_concat_functions[] = {
    {"||", {TYPE_TEXT, TYPE_TEXT}, TYPE_TEXT, .batch = concat_strings},
    {"||", {TYPE_BYTEA, TYPE_BYTEA}, TYPE_BYTEA, .batch = concat_strings},
    {"||", {TYPE_VARBIT, TYPE_VARBIT}, TYPE_VARBIT, .batch = concat_strings},
    {"||", {TYPE_TEXT, TYPE_ANYNONARRAY}, TYPE_TEXT, FUNCTION_STABLE, .row = concat_with_cast},
    {"||", {TYPE_ANYNONARRAY, TYPE_TEXT}, TYPE_TEXT, FUNCTION_STABLE, .row = concat_with_cast},
    {"textcat", {TYPE_TEXT, TYPE_TEXT}, TYPE_TEXT, .batch = concat_strings},
    {"concat", {TYPE_ANY}, TYPE_TEXT, CONCAT_FLAGS, .row = concat_values},
    {"concat_ws", {TYPE_TEXT, TYPE_ANY}, TYPE_TEXT, CONCAT_FLAGS, .row = concat_values, .variant = true},
    {"string_agg", {TYPE_TEXT, TYPE_TEXT}, TYPE_TEXT, AGGREGATE_FLAGS, .aggregate = &string_agg_ops},
    {"string_agg", {TYPE_BYTEA, TYPE_BYTEA}, TYPE_BYTEA, AGGREGATE_FLAGS, .aggregate = &string_agg_ops},
    {0},
};
