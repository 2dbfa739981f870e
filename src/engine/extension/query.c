/* engine/extension/query.c: the queries that an extension's command runs. */
#include "base/memory.h"
#include "engine/access.h"
#include "engine/extension/api.h"
#include "sql/parse.h"

typedef struct OpenQuery {
    Binding *binding;
    Execution *execution;
    RowReader reader;
} OpenQuery;

void context_end_query(Context *context) {
    OpenQuery *query = context->pull_state;
    if (query == NULL) return;
    exec_close(query->execution);
    binding_release(query->binding);
    free(query);
    context->pull_state = NULL;
    context->reader_count = 0;
    context->row = (CurrentRow){0};
}

static bool pull(Context *context, size_t input, Batch *out) {
    return exec_next(((OpenQuery *)context->pull_state)->execution, out, context->error);
}

Binding *context_begin_query(Context *context) {
    context_end_query(context);
    OpenQuery *query = context->pull_state = memory_alloc(1, sizeof *query, context->error);
    TRY(query);
    return query->binding = binding_create(context->connection, (ParameterTypes){0}, context->error);
}

bool context_start_query(Context *context) {
    OpenQuery *query = context->pull_state;
    Connection *connection = context->connection;
    ExecOptions options = {.context = {&connection->environment}, .session = &connection->session};
    TRY(query->execution = exec_start(&query->binding->query, &options, context->error));
    context->pull = pull;
    context->readers = &query->reader;
    context->reader_count = 1;
    return true;
}

static bool start(Context *context, const char *sql) {
    Error *error = context->error;
    Binding *binding = context_begin_query(context);
    const AstQuery *ast = binding != NULL ? sql_parse_query(&binding->arena, text_of(sql), error) : NULL;
    TRY(ast && binding_bind_query(binding, ast));
    if (binding->binder.locked.count > 0) return context_misuse(context, "weir_query cannot lock rows");
    return access_require_reads(context->connection, binding->binder.uses, error) && binding_optimize(binding, error) &&
           context_start_query(context);
}

void extension_query(weir_context *c, const char *sql) {
    Context *context = ENTER(STAGE_COMMAND);
    if (context != NULL && context_check_text(context, sql, "query")) context_check(context, start(context, sql));
}
