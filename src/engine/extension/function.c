/* engine/extension/function.c: makes a WeirFunction one of the registry's. */
#include "dialect/spelling.h"
#include "engine/extension/api.h"
#include "sql/keyword.h"
#include "sql/parse.h"
#include "types/container/record.h"

typedef struct Injected {
    Function rows[2]; /* first, so that a call leads back here; the second ends the table */
    Hook hook;
    WeirFunction given; /* only its callbacks, its size and its data last */
    RecordShape shape;  /* of its result, which has one field unless it is a record */
    AggregateOps aggregate;
    TableOps table;
} Injected;

/* ---- Running ---- */

static const Injected *injected_of(const Call *call) { return (const Injected *)call->function; }

static Context start_call(const Call *call, Arena *state_arena, Value *results, Error *error) {
    const Injected *injected = injected_of(call);
    Context context = context_make(&injected->hook, STAGE_FUNCTION, state_arena, error);
    context.cancel = call->environment->cancel;
    context.row = (CurrentRow){call->args, NULL, call->arg_count};
    context.results = results;
    context.result_fields = injected->shape.fields;
    context.result_count = results != NULL ? injected->shape.count : 0;
    context.result_arena = call->arena;
    return context;
}

static bool run_scalar(const Call *call, Vector *result, Error *error) {
    const WeirFunction *given = &injected_of(call)->given;
    if (*call->site == NULL) TRY(*call->site = arena_alloc(call->site_arena, given->state_size, error));
    Value value = {0};
    Context context = start_call(call, call->site_arena, &value, error);
    CALL_EACH_ROW (row, call) {
        context.row.position = row;
        context_start_row(&context);
        given->scalar(&context.base, given->data, *call->site);
        if (context.has_failed) break;
        vector_set(result, row, &value);
    }
    return context_finish(&context);
}

static bool run_steps(const Call *call, void *const *states, Error *error) {
    const WeirFunction *given = &injected_of(call)->given;
    Context context = start_call(call, call->state_arena, NULL, error);
    CALL_EACH_ROW (row, call) {
        context.row.position = row;
        context_start_row(&context);
        given->step(&context.base, given->data, states[row]);
        if (context.has_failed) break;
    }
    return context_finish(&context);
}

static bool run_finish(const Call *call, void *state, Value *result, Error *error) {
    const WeirFunction *given = &injected_of(call)->given;
    Context context = start_call(call, call->state_arena, result, error);
    context.row.count = 0;
    context_start_row(&context);
    given->finish(&context.base, given->data, state);
    return context_finish(&context);
}

/* The state has room for a row's values after the extension's own part. */
static size_t own_state_size(const WeirFunction *given) {
    return (given->state_size + sizeof(max_align_t) - 1) / sizeof(max_align_t) * sizeof(max_align_t);
}

static bool run_rows(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    const Injected *injected = injected_of(call);
    Value *values = (void *)((char *)state + own_state_size(&injected->given));
    Context context = start_call(call, call->state_arena, values, error);
    context.row.values = args;
    context_start_row(&context);
    *done = !injected->given.rows(&context.base, injected->given.data, state);
    TRY(context_finish(&context));
    *result = values[0];
    return *done || injected->shape.count == 1 || record_make(&injected->shape, values, call->arena, result, error);
}

/* ---- Declaring ---- */

static bool resolve_type(Context *context, const AstType *ast, Type *out) {
    Builder builder = {context->arena, context->plain.functions, context->error};
    TRY(ast && binder_resolve_type(&(Binder){&builder, &context->plain}, ast, out));
    TypeId element = type_element(out->id);
    return (element != TYPE_UNKNOWN && element < TYPE_RECORD) ||
           error_set(context->error, SQLSTATE_NOT_SUPPORTED, "type %s is not supported", type_name(out->id));
}

static bool read_type(Context *context, const char *name, Type *out) {
    return resolve_type(context, sql_parse_type(context->arena, text_of(name), context->error), out);
}

static bool read_result(Context *context, const WeirFunction *given, Injected *injected) {
    List columns = {0};
    if (given->rows != NULL)
        TRY(sql_parse_typed_names(context->arena, text_of(given->result), &columns, context->error));
    RecordField *fields = arena_array(context->arena, MAX(columns.count, 1), sizeof *fields, context->error);
    TRY(fields && (given->rows != NULL || read_type(context, given->result, &fields[0].type)));
    LIST_EACH (const AstTypedName, column, columns) {
        fields[column_at].name = column->name;
        TRY(resolve_type(context, column->type, &fields[column_at].type));
    }
    injected->shape = (RecordShape){MAX(columns.count, 1), fields};
    injected->rows->result = columns.count > 1 ? TYPE_RECORD : fields[0].type.id;
    if (given->rows != NULL) injected->rows->shape = &injected->shape;
    return true;
}

/* Dialects and rules know built-in functions by their names alone, and so they do some of SQL's syntax. */
static bool check_name(Context *context, const char *name) {
    if (keyword_name_needs_quotes(text_of(name)) || strlen(name) > SQL_MAX_NAME_LENGTH)
        return error_set(context->error, SQLSTATE_INVALID_NAME, "the name must be in lower case, and need no quotes");
    bool is_taken = registry_overloads(context->plain.functions, name).count > 0 || type_from_name(name) != TYPE_NONE ||
                    string_equal(name, "is_null") || string_equal(name, "not_distinct");
    return !is_taken ||
           error_set(context->error, SQLSTATE_DUPLICATE_FUNCTION, "the name is that of a built-in function");
}

static bool read_callbacks(Context *context, const WeirFunction *given, Injected *injected) {
    Function *function = injected->rows;
    bool aggregates = given->step != NULL && given->finish != NULL;
    if ((given->scalar != NULL) + (given->rows != NULL) + (given->step != NULL || given->finish != NULL) != 1 ||
        aggregates != (given->step != NULL || given->finish != NULL) || given->result == NULL)
        return context_misuse(context, "it needs a result, and one of scalar, rows, or step with finish");
    injected->aggregate = (AggregateOps){MAX(given->state_size, 1), run_steps, run_finish};
    if (given->scalar != NULL) function->batch = run_scalar;
    if (given->rows != NULL) function->table = &injected->table;
    if (aggregates) function->aggregate = &injected->aggregate;
    function->flags = (given->flags & WEIR_TAKES_NULLS ? FUNCTION_TAKES_NULLS : 0) |
                      (given->flags & WEIR_STABLE ? FUNCTION_STABLE : 0) |
                      (given->flags & WEIR_VOLATILE ? FUNCTION_VOLATILE : 0);
    return true;
}

static bool read_spellings(Context *context, const char *const *given, Function *function) {
    Spellings *spellings = arena_alloc(context->arena, sizeof *spellings, context->error);
    TRY(function->spellings = spellings);
    for (int number = 1; given[0] != NULL; given += 2, number++) {
        if (given[1] == NULL) return context_misuse(context, "dialect %s has no template", given[0]);
        TRY(spellings_add(spellings, given[0], function, given[1], "spellings", number, context->arena,
                          context->error));
    }
    return true;
}

static bool declare(Context *context, const WeirFunction *given) {
    Extension *extension = context->hook->extension;
    Injected *injected = arena_alloc(context->arena, sizeof *injected, context->error);
    TRY(injected && check_name(context, given->name) && read_callbacks(context, given, injected));
    Function *function = injected->rows;
    TRY((function->name = arena_strdup(context->arena, given->name, context->error)) &&
        read_result(context, given, injected));
    for (size_t i = 0; i < COUNT_OF(given->arguments) && given->arguments[i] != NULL; i++) {
        Type type;
        TRY(read_type(context, given->arguments[i], &type));
        function->args[i] = type.id;
    }
    if (given->spellings != NULL) TRY(read_spellings(context, given->spellings, function));
    injected->hook = (Hook){extension, function->name};
    injected->given = *given;
    injected->table = (TableOps){own_state_size(given) + injected->shape.count * sizeof(Value), run_rows};
    return list_push(context->arena, &extension->functions, function, context->error);
}

void extension_inject_function(weir_context *c, int version, const WeirFunction *function) {
    Context *context = ENTER(STAGE_LOADING);
    if (context == NULL || !context_check_version(context, version) ||
        !context_check_text(context, function != NULL ? function->name : NULL, "inject_function"))
        return;
    Error *error = context->error;
    if (!context_check(context, declare(context, function)))
        error_write(error, 0, error->sqlstate, "function %s: %s", function->name, error->message);
}
