/* engine/portal.c: one run of a statement. */
#include "engine/portal.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "engine/commands/command.h"

static bool copy_parameters(Portal *portal, const Value *given, Error *error) {
    ParameterTypes declared = portal->statement->parameters;
    Value *values = arena_array(&portal->arena, declared.count, sizeof *values, error);
    TRY(values);
    for (size_t i = 0; i < declared.count; i++) {
        values[i] = given[i];
        TRY(value_keep(declared.types[i], &portal->arena, &values[i], error));
    }
    portal->context = (EvalContext){&portal->connection->environment, values, declared.count};
    return true;
}

static bool evaluate_arguments(Portal *portal, Error *error) {
    List arguments = portal->binding->arguments;
    if (arguments.count == 0) return true;
    Value *values = arena_array(&portal->arena, arguments.count, sizeof *values, error);
    TRY(values);
    LIST_EACH (const Expr, argument, arguments) {
        TRY(eval_constant(&portal->context, argument, &portal->arena, &values[argument_at], error));
    }
    portal->context.parameters = values;
    portal->context.parameter_count = arguments.count;
    return true;
}

static bool start(Portal *portal, const Value *parameters, Error *error) {
    TRY(statement_refresh(portal->statement, error));
    Binding *binding = portal->binding = portal->statement->binding;
    binding->references++;
    if (binding->ast == NULL) return true;
    portal_set_tag(portal, ast_statement_name(binding->ast->kind));
    return copy_parameters(portal, parameters, error) && evaluate_arguments(portal, error) &&
           binding->command->run(portal, binding->ast, error);
}

/* A cancel is spent on the statement that it stops, and leaves the connection's other portals alone. */
static bool fail(Portal *portal) {
    cancel_arm(&portal->connection->cancel, 0);
    return false;
}

Portal *portal_open(Statement *statement, const Value *parameters, Error *error) {
    Portal *portal = memory_alloc(1, sizeof *portal, error);
    TRY(portal);
    portal->connection = statement->connection;
    portal->statement = statement_retain(statement);
    portal->clock = statement->connection->clock;
    if (start(portal, parameters, error) || fail(portal)) return portal;
    portal_close(portal);
    return NULL;
}

static bool fetch_added_rows(Portal *portal, Batch *out, Error *error) {
    List outputs = portal->binding->outputs;
    size_t count = MIN(portal->rows.count - portal->row_count, (size_t)BATCH_CAPACITY);
    if (portal->vectors == NULL && count > 0) {
        TRY(portal->vectors = arena_array(&portal->arena, outputs.count, sizeof *portal->vectors, error));
        LIST_EACH (const Output, output, outputs) {
            TRY(vector_init(&portal->vectors[output_at], output->type.id, count, &portal->arena, error));
        }
    }
    for (size_t row = 0; row < count; row++) {
        const Value *values = portal->rows.items[portal->row_count + row];
        for (size_t i = 0; i < outputs.count; i++) vector_set(&portal->vectors[i], row, &values[i]);
    }
    *out =
        (Batch){.columns = portal->vectors, .column_count = outputs.count, .rows = batch_all_rows, .row_count = count};
    return true;
}

bool portal_fetch(Portal *portal, Batch *out, Error *error) {
    connection_resume(portal->connection, portal->clock);
    bool fetched = portal->execution == NULL
                       ? fetch_added_rows(portal, out, error)
                       : cancel_check(&portal->connection->cancel, error) && exec_next(portal->execution, out, error);
    if (!fetched) return fail(portal);
    portal->row_count += out->row_count;
    if (out->row_count == 0 && portal->execution != NULL) {
        size_t length = strlen(portal->tag);
        (void)snprintf(portal->tag + length, sizeof portal->tag - length, " %" PRIu64, portal->row_count);
    }
    return true;
}

void portal_close(Portal *portal) {
    if (portal == NULL) return;
    exec_close(portal->execution);
    /* Each statement is a transaction. A setting that memory is too short to restore is tried again after the next. */
    Error ignored;
    bool restored = settings_end_transaction(portal->connection, &ignored);
    (void)restored;
    arena_free(&portal->arena);
    binding_release(portal->binding);
    statement_release(portal->statement);
    free(portal);
}

Execution *portal_execute(Portal *portal, bool measures_time, Error *error) {
    TRY(binding_optimize(portal->binding, error));
    ExecOptions options = {
        .context = portal->context, .session = &portal->connection->session, .measures_time = measures_time};
    return exec_start(&portal->binding->query, &options, error);
}

bool portal_add_row(Portal *portal, const char *const *values, Error *error) {
    size_t count = portal->binding->outputs.count;
    Value *row = arena_array(&portal->arena, count, sizeof *row, error);
    TRY(list_push_made(&portal->arena, &portal->rows, row, error));
    for (size_t i = 0; i < count; i++) {
        row[i].is_null = values[i] == NULL;
        if (values[i] != NULL) TRY(arena_copy_text(&portal->arena, text_of(values[i]), &row[i].text, error));
    }
    return true;
}

void portal_set_tag(Portal *portal, const char *tag) { (void)snprintf(portal->tag, sizeof portal->tag, "%s", tag); }
