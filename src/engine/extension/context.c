/* engine/extension/context.c: the table of calls, and those of them that serve anywhere. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "engine/access.h"
#include "engine/extension/api.h"
#include "engine/names.h"

#define ENTRY(name) .name = extension_##name

/* clang-format off */
static const WeirApi api = {
    WEIR_EXTENSION_VERSION, ENTRY(inject_hook), ENTRY(inject_function),
    ENTRY(fail), ENTRY(failed), ENTRY(alloc), ENTRY(defer), ENTRY(print), ENTRY(quote), ENTRY(statement), ENTRY(notice),
    ENTRY(accept), ENTRY(expect), ENTRY(take), ENTRY(command),
    ENTRY(plan_kind), ENTRY(plan_input), ENTRY(plan_column), ENTRY(plan_expr), ENTRY(plan_table), ENTRY(is_needed),
    ENTRY(expr_kind), ENTRY(expr_name), ENTRY(expr_type), ENTRY(expr_arg), ENTRY(expr_value), ENTRY(expr_equal),
    ENTRY(expr_reads), ENTRY(expr_is_volatile), ENTRY(expr_compare), ENTRY(expr_make), ENTRY(expr_with_arg),
    ENTRY(plan_with_expr), ENTRY(plan_with_input), ENTRY(plan_scan), ENTRY(plan_filter), ENTRY(plan_limit),
    ENTRY(plan_join), ENTRY(plan_compute), ENTRY(plan_produce), ENTRY(plan_sieve),
    ENTRY(is_null), ENTRY(get_int64), ENTRY(get_double), ENTRY(get_text), ENTRY(set_int64), ENTRY(set_double),
    ENTRY(set_text), ENTRY(read), ENTRY(query), ENTRY(files), ENTRY(query_file),
    ENTRY(store_get), ENTRY(store_list), ENTRY(store_put),
};
/* clang-format on */

Context context_make(const Hook *hook, Stage stage, Arena *arena, Error *error) {
    return (Context){{&api}, hook, stage, arena, error, .plain.functions = hook->extension->engine->functions};
}

Context context_for_binding(const Hook *hook, Stage stage, Binding *binding) {
    Context context = context_make(hook, stage, &binding->arena, binding->builder.error);
    context.connection = binding->connection;
    context.cancel = &binding->connection->cancel;
    context.binding = binding;
    context.builder = &binding->builder;
    return context;
}

/* A command's failures are mostly about what the user wrote, and so are a parser's and those of an input's rows. */
static bool is_to_blame(const Context *context) {
    const Error *error = context->error;
    if (context->has_refused || error_is(error, "53") || error_is(error, "57")) return false;
    return error_is(error, SQLSTATE_EXTENSION_FAULT) ||
           !(context->stage & (STAGE_COMMAND | STAGE_PARSER | STAGE_PRODUCER));
}

bool context_finish(Context *context) {
    environment_free(&context->plain);
    arena_free(&context->scratch);
    arena_free(&context->row_texts);
    if (!context->has_failed) return true;
    Error *error = context->error;
    if (context->stage != STAGE_PARSER) error->position = 0;
    if (context->stage == STAGE_LOADING || !is_to_blame(context)) return false;
    char message[sizeof error->message];
    if (snprintf(message, sizeof message, "%s \"%s\": %s", context->stage == STAGE_FUNCTION ? "function" : "rule",
                 context->hook->name, error->message) > 0) {
        message[utf8_valid_length(text_of(message))] = '\0';
        memcpy(error->message, message, sizeof message);
    }
    return false;
}

Context *context_enter(weir_context *base, unsigned stages, const char *call) {
    Context *context = (Context *)base;
    if (context->has_failed) return NULL;
    return context->stage & stages ? context : context_misuse(context, "weir_%s cannot be called here", call);
}

bool context_check_text(Context *context, const char *text, const char *call) {
    if (text == NULL) return context_misuse(context, "weir_%s was given NULL for a string", call);
    return context_check(context, utf8_validate(text_of(text), context->error));
}

Arena *context_strings(Context *context) {
    return context->stage & (STAGE_FUNCTION | STAGE_PRODUCER | STAGE_SIEVE) ? &context->scratch : context->arena;
}

const char *context_table_name(Context *context, QualifiedName table) {
    Buffer name = {0};
    names_append_quoted(&name, table.schema);
    buffer_append_char(&name, '.');
    names_append_quoted(&name, table.name);
    return context_made(context, buffer_finish_string(&name, context->arena, context->error));
}

/* ---- Loading ---- */

bool context_check_version(Context *context, int version) {
    if (version <= WEIR_EXTENSION_VERSION) return true;
    error_write(context->error, 0, SQLSTATE_NOT_SUPPORTED,
                "it needs version %d of the extension API, but this Weir has version %d", version,
                WEIR_EXTENSION_VERSION);
    return context_check(context, error_hint(context->error, "Use a newer Weir, or build it with this one's header."));
}

void extension_inject_hook(weir_context *c, int version, int kind, const char *name, WeirCallback *hook, void *data) {
    Context *context = ENTER(STAGE_LOADING);
    if (context == NULL || !context_check_version(context, version) || !context_check_text(context, name, "inject_*"))
        return;
    if (hook == NULL || !is_index(kind, WEIR_HOOK_KINDS)) {
        context_misuse(context, "hook \"%s\" has no callback", name);
        return;
    }
    Extension *extension = context->hook->extension;
    Arena *arena = &extension->arena;
    Hook made = {extension, arena_printf(arena, context->error, "%s.%s", extension->name, name), hook, data};
    context_check(context, made.name != NULL &&
                               list_push_made(arena, &extension->hooks[kind],
                                              arena_copy(arena, &made, sizeof made, context->error), context->error));
}

/* ---- Anywhere ---- */

static char *print_list(Context *context, const char *format, va_list arguments) {
    char *heap = NULL;
    if (vasprintf(&heap, format, arguments) < 0)
        return context_check(context, error_out_of_memory(context->error)), NULL;
    char *text = arena_strdup(context_strings(context), heap, context->error);
    free(heap);
    return context_made(context, text);
}

static bool is_sqlstate(const char *code) {
    return code != NULL && strlen(code) == 5 && strspn(code, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == 5 &&
           !text_starts_with(text_of(code), "00");
}

void extension_fail(weir_context *c, const char *sqlstate, const char *format, ...) {
    Context *context = ENTER(ANYWHERE);
    if (context == NULL) return;
    va_list arguments;
    va_start(arguments, format);
    char *rest = print_list(context, format, arguments);
    va_end(arguments);
    if (rest == NULL) return;
    rest[utf8_valid_length(text_of(rest))] = '\0';
    const char *message = strsep(&rest, "\n");
    error_write(context->error, 0, is_sqlstate(sqlstate) ? sqlstate : SQLSTATE_EXTENSION_FAULT, "%s", message);
    if (rest != NULL) error_write_hint(context->error, "%s", rest);
    context->has_failed = context->has_refused = true;
}

int extension_failed(weir_context *c) {
    Context *context = ENTER(ANYWHERE);
    return context == NULL || !context_check(context, cancel_check(context->cancel, context->error));
}

void *extension_alloc(weir_context *c, size_t size) {
    Context *context = ENTER(ANYWHERE);
    return context != NULL ? context_made(context, arena_alloc(context->arena, size, context->error)) : NULL;
}

/* What it is given must be released even after a failure. */
void extension_defer(weir_context *c, void (*release)(void *object), void *object) {
    Context *context = (Context *)c;
    if (context->has_failed)
        release(object);
    else
        context_check(context, arena_defer(context->arena, release, object, context->error));
}

const char *extension_print(weir_context *c, const char *format, ...) {
    Context *context = ENTER(ANYWHERE);
    TRY(context);
    va_list arguments;
    va_start(arguments, format);
    const char *text = print_list(context, format, arguments);
    va_end(arguments);
    return text;
}

const char *extension_quote(weir_context *c, const char *text, char mark) {
    Context *context = ENTER(ANYWHERE);
    TRY(context && context_check_text(context, text, "quote"));
    Buffer quoted = {0};
    if (mark == '"')
        names_append_quoted(&quoted, text);
    else
        buffer_append_quoted(&quoted, text_of(text), '\'');
    return context_made(context, buffer_finish_string(&quoted, context_strings(context), context->error));
}

/* ---- In a hook or a command ---- */

/* It answers also after a failure, so that a caller need not test it. */
const WeirStatement *extension_statement(weir_context *c) {
    Context *context = (Context *)c;
    WeirStatement *statement = &context->statement;
    if (statement->command == NULL) statement->command = "";
    statement->user = "";
    if (ENTER(WITH_CONNECTION) == NULL) return statement;
    statement->user = context->connection->user;
    statement->is_administrator = access_is_administrator(context->connection);
    if (context->target != NULL && statement->table == NULL)
        statement->table = context_table_name(context, (QualifiedName){context->target->schema, context->target->name});
    return statement;
}

void extension_notice(weir_context *c, const char *message) {
    Context *context = ENTER(WITH_CONNECTION);
    if (context != NULL && context_check_text(context, message, "notice"))
        connection_notice(context->connection, SEVERITY_NOTICE, SQLSTATE_SUCCESS, "%s", message);
}
