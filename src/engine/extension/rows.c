/* engine/extension/rows.c: the calls of WeirApi that read and write values. */
#include "engine/extension/api.h"

enum { WITH_ROWS = STAGE_FUNCTION | STAGE_PRODUCER | STAGE_COMMAND };

const char *context_format(Context *context, TypeId type, const Value *value, Arena *arena) {
    if (type_is_string(type)) return context_made(context, arena_string(arena, value->text, context->error));
    Buffer text = {0};
    if (value_format(&context->plain, type, value, &text, context->error))
        return context_made(context, buffer_finish_string(&text, arena, context->error));
    buffer_free(&text);
    return context_made(context, NULL);
}

void context_start_row(Context *context) {
    for (size_t i = 0; i < context->result_count; i++) context->results[i] = value_null();
    if (context->scratch.size > 0) arena_reset(&context->scratch);
    if (context->row_texts.size > 0) arena_reset(&context->row_texts);
}

static bool convert(Context *context, TypeId from, TypeId to, Arena *arena, Value *value) {
    if (from == to) return true;
    const Function *cast = registry_find_cast(context->plain.functions, from, to, CAST_EXPLICIT);
    if (cast == NULL)
        return context_check(context, error_set(context->error, SQLSTATE_CANNOT_COERCE, "cannot cast type %s to %s",
                                                type_name(from), type_name(to)));
    Call call = {cast, .arg_count = 1, .result_type = type_of(to), .environment = &context->plain, .arena = arena};
    Value given = *value;
    return context_check(context, function_run_once(&call, &from, &given, value, context->error));
}

/* ---- Reading ---- */

/* False for a NULL too. */
static bool get(Context *context, int i, TypeId *type, Value *out) {
    TRY(context);
    const CurrentRow *row = &context->row;
    if (!is_index(i, row->count)) return context_misuse(context, "the current row has no value %d", i);
    *type = row->vectors[i].type;
    *out = row->values != NULL ? row->values[i] : vector_get(&row->vectors[i], row->position);
    return !out->is_null;
}

int extension_is_null(weir_context *c, int i) {
    TypeId type;
    Value value;
    return !get(ENTER(WITH_ROWS), i, &type, &value);
}

int64_t extension_get_int64(weir_context *c, int i) {
    Context *context = ENTER(WITH_ROWS);
    TypeId type;
    Value value;
    TRY(get(context, i, &type, &value));
    TRY(type_is_integer(type) || type == TYPE_BOOL || convert(context, type, TYPE_INT8, &context->row_texts, &value));
    return value.integer;
}

double extension_get_double(weir_context *c, int i) {
    Context *context = ENTER(WITH_ROWS);
    TypeId type;
    Value value;
    TRY(get(context, i, &type, &value));
    if (type_is_integer(type) || type == TYPE_BOOL) return (double)value.integer;
    TRY(convert(context, type, TYPE_FLOAT8, &context->row_texts, &value));
    return value.real;
}

const char *extension_get_text(weir_context *c, int i) {
    Context *context = ENTER(WITH_ROWS);
    TypeId type;
    Value value;
    TRY(get(context, i, &type, &value));
    return context_format(context, type, &value, &context->row_texts);
}

int extension_read(weir_context *c, int input) {
    Context *context = ENTER(STAGE_PRODUCER | STAGE_COMMAND);
    TRY(context);
    if (!is_index(input, context->reader_count))
        return context_misuse(context, "there is no input %d to read", input) != NULL;
    RowReader *reader = &context->readers[input];
    context->row = (CurrentRow){0};
    if (context->row_texts.size > 0) arena_reset(&context->row_texts);
    if (reader->next == reader->batch.row_count && !reader->has_ended) {
        TRY(context_check(context, context->pull(context, (size_t)input, &reader->batch)));
        reader->next = 0;
        reader->has_ended = reader->batch.row_count == 0;
    }
    if (reader->has_ended) return 0;
    context->row =
        (CurrentRow){reader->batch.columns, NULL, reader->batch.column_count, reader->batch.rows[reader->next++]};
    return 1;
}

/* ---- Writing ---- */

static const Type *result_type(Context *context, int i) {
    TRY(context);
    if (!is_index(i, context->result_count)) return context_misuse(context, "the result has no column %d", i);
    return &context->result_fields[i].type;
}

static void set(Context *context, int i, TypeId from, Value value) {
    Type type = context->result_fields[i].type;
    if (convert(context, from, type.id, context->result_arena, &value) &&
        context_check(context, value_modify(type, false, context->result_arena, &value, context->error)))
        context->results[i] = value;
}

void extension_set_int64(weir_context *c, int i, int64_t value) {
    Context *context = ENTER(WITH_ROWS);
    const Type *type = result_type(context, i);
    if (type == NULL) return;
    if (type->id == TYPE_BOOL)
        context->results[i] = value_int(value != 0);
    else
        set(context, i, type->id == TYPE_INT4 && value == (int32_t)value ? TYPE_INT4 : TYPE_INT8, value_int(value));
}

void extension_set_double(weir_context *c, int i, double value) {
    Context *context = ENTER(WITH_ROWS);
    if (result_type(context, i) != NULL) set(context, i, TYPE_FLOAT8, value_float(value));
}

void extension_set_text(weir_context *c, int i, const char *value) {
    Context *context = ENTER(WITH_ROWS);
    const Type *type = result_type(context, i);
    if (type == NULL) return;
    context->results[i] = value_null();
    if (value == NULL || !context_check_text(context, value, "set_text")) return;
    Text kept;
    Value parsed = {0};
    if (context_check(context,
                      arena_copy_text(context->result_arena, text_of(value), &kept, context->error) &&
                          value_parse(&context->plain, *type, kept, context->result_arena, &parsed, context->error)))
        context->results[i] = parsed;
}
