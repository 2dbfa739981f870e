/* functions/string/split.c: cuts text at a delimiter. */
#include "functions/string/support.h"
#include "functions/string/tables.h"
#include "types/string/character.h"

typedef struct Splitter {
    size_t at;
    bool is_done;
} Splitter;

/* False after the last field. An empty delimiter cuts nowhere, and a NULL one after each character. */
static bool split_next(Splitter *splitter, Text text, const Value *delimiter, Text *field) {
    if (splitter->is_done || text.length == 0) return false;
    if (delimiter->is_null) {
        *field = text_character_at(text, splitter->at);
        splitter->at += field->length;
        splitter->is_done = splitter->at == text.length;
        return true;
    }
    size_t end = delimiter->text.length == 0 ? STRING_NOT_FOUND : string_find(text, delimiter->text, splitter->at);
    splitter->is_done = end == STRING_NOT_FOUND;
    *field = text_slice(text, splitter->at, splitter->is_done ? text.length : end);
    splitter->at += field->length + delimiter->text.length;
    return true;
}

static bool split_part(const Call *call, const Value *args, Value *result, Error *error) {
    int64_t position = args[2].integer;
    if (position == 0) return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "field position must not be zero");
    Text field;
    if (position < 0) {
        position++;
        for (Splitter counter = {0}; split_next(&counter, args[0].text, &args[1], &field);) position++;
    }
    result->text = text_of("");
    for (Splitter splitter = {0}; position > 0 && split_next(&splitter, args[0].text, &args[1], &field);) {
        if (--position == 0) result->text = field;
    }
    return true;
}

static bool split_to_table_next(const Call *call, const Value *args, void *state, Value *result, bool *done,
                                Error *error) {
    *done = args[0].is_null || !split_next(state, args[0].text, &args[1], &result->text);
    result->is_null = !*done && call->arg_count > 2 && !args[2].is_null && text_equal(result->text, args[2].text);
    return true;
}

static const TableOps split_ops = {sizeof(Splitter), split_to_table_next};

static bool split_to_array(const Call *call, const Value *args, Value *result, Error *error) {
    result->is_null = args[0].is_null;
    if (result->is_null) return true;
    Splitter splitter = {0};
    return string_gather_rows(call, args, &split_ops, &splitter, result, error);
}

const Function string_split_functions[] = {
    {"split_part", {TYPE_TEXT, TYPE_TEXT, TYPE_INT4}, TYPE_TEXT, .row = split_part},
    {"string_to_array", {TYPE_TEXT, TYPE_TEXT}, ARRAY_OF(TYPE_TEXT), FUNCTION_TAKES_NULLS, .row = split_to_array},
    {"string_to_array",
     {TYPE_TEXT, TYPE_TEXT, TYPE_TEXT},
     ARRAY_OF(TYPE_TEXT),
     FUNCTION_TAKES_NULLS,
     .row = split_to_array},
    {"string_to_table", {TYPE_TEXT, TYPE_TEXT}, TYPE_TEXT, FUNCTION_TAKES_NULLS, .table = &split_ops},
    {"string_to_table", {TYPE_TEXT, TYPE_TEXT, TYPE_TEXT}, TYPE_TEXT, FUNCTION_TAKES_NULLS, .table = &split_ops},
    {0},
};
