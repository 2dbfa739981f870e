/* engine/portal.c: one run of a statement. */
#include "engine/portal.h"

#include "base/memory.h"
#include "base/pager.h"
#include "engine/access.h"
#include "engine/commands/command.h"
#include "engine/offload/offload.h"
#include "engine/short_path.h"
#include "engine/write/locks.h"
#include "engine/write/with.h"

static bool copy_parameters(Portal *portal, const Value *given, Error *error) {
    const Statement *statement = portal->statement;
    ParameterTypes declared = statement->literals != NULL ? statement->literal_types : statement->parameters;
    if (statement->literals != NULL) given = statement->literals;
    Value *values = arena_array(&portal->arena, declared.count, sizeof *values, error);
    TRY(values);
    for (size_t i = 0; i < declared.count; i++) {
        values[i] = given[i];
        TRY(value_keep(declared.types[i], &portal->arena, &values[i], error));
    }
    portal->context = (EvalContext){&portal->connection->environment, values, declared.count};
    return true;
}

static Portal *make(Statement *statement, Binding *binding, const Value *parameters, Error *error) {
    Portal *portal = memory_alloc(1, sizeof *portal, error);
    TRY(portal);
    portal->connection = statement->connection;
    portal->statement = statement_retain(statement);
    portal->binding = binding_retain(binding);
    portal->clock = statement->connection->clock;
    if (copy_parameters(portal, parameters, error) && portal_check_transaction(portal, error)) return portal;
    portal_close(portal);
    return NULL;
}

Portal *portal_create(Statement *statement, const Value *parameters, Error *error) {
    TRY(statement_refresh(statement, error));
    return make(statement, statement->binding, parameters, error);
}

bool portal_check_transaction(const Portal *portal, Error *error) {
    return portal->binding->command == NULL ||
           command_check_transaction(portal->binding->command, portal->connection, error);
}

static bool evaluate_arguments(Portal *portal, Error *error) {
    List arguments = portal->binding->arguments;
    if (arguments.count == 0) return true;
    Value *values = exec_constants(&portal->context, arguments, &portal->arena, error);
    TRY(values);
    portal->context.parameters = values;
    portal->context.parameter_count = arguments.count;
    return true;
}

/* Any change to users or grants raises the catalog's version. */
static bool require_reads(Binding *binding, Error *error) {
    if (binding->binder.uses.count == 0) return true;
    uint64_t version = connection_catalog_version(binding->connection) + 1;
    if (binding->readable_version != version)
        TRY(access_require_reads(binding->connection, binding->binder.uses, error));
    binding->readable_version = version;
    return true;
}

static bool run_command(Portal *portal, Error *error) {
    Connection *connection = portal->connection;
    const Binding *binding = portal->binding;
    if (binding->ast == NULL) return true;
    unsigned flags = binding->command->flags;
    const char *name = ast_statement_name(binding->ast->kind);
    portal_set_tag(portal, name);
    portal->totals.calls = 1;
    activity_start(connection, portal->statement->shown);
    TRY(portal_check_transaction(portal, error));
    if (!(flags & COMMAND_READS_NO_SOURCE)) transaction_start_query(connection);
    if (flags & COMMAND_FOR_ADMINISTRATORS) TRY(access_require_administrator(connection, name, error));
    if (flags & COMMAND_CHANGES_CATALOG) TRY(transaction_check_writable(connection, name, error));
    TRY(require_reads(portal->binding, error) && evaluate_arguments(portal, error));
    TRY(binding->command->run(portal, binding->ast, error));
    if (flags & COMMAND_CHANGES_CATALOG) connection->transaction.catalog_changes++;
    return true;
}

static bool hand_out_rows(Portal *portal, Batch *out, Error *error) {
    size_t columns = portal->binding->outputs.count, first = (size_t)portal->totals.rows;
    size_t count = MIN(portal->rows.count - first, (size_t)BATCH_CAPACITY);
    if (portal->vectors == NULL && count > 0) TRY(portal->vectors = portal_make_vectors(portal, count, error));
    for (size_t row = 0; row < count; row++) {
        const Value *values = portal->rows.items[first + row];
        for (size_t i = 0; i < columns; i++) vector_set(&portal->vectors[i], row, &values[i]);
    }
    pager_trim(portal->connection->pager);
    *out = (Batch){portal->vectors, columns, batch_all_rows, count};
    return true;
}

static bool next_rows(Portal *portal, Batch *out, Error *error) {
    if (portal->produce == NULL)
        TRY(hand_out_rows(portal, out, error));
    else
        TRY(cancel_check(&portal->connection->cancel, error) && portal->produce(portal, out, error));
    portal->totals.rows += out->row_count;
    portal->is_finished = out->row_count == 0;
    if (portal->is_finished && portal->produce != NULL) portal_count_in_tag(portal, portal->totals.rows);
    return true;
}

/* Runs the command if it has not run, fetches if `out` is not NULL, and accounts for both. */
static bool advance(Portal *portal, Batch *out, Error *error) {
    Connection *connection = portal->connection;
    connection_resume(connection, portal->clock);
    int64_t started = clock_monotonic();
    uint64_t received = atomic_load(&connection->session.rows_received);
    bool was_started = portal->is_started;
    portal->is_started = true;
    if (was_started && !connection->activity.is_active) activity_start(connection, portal->statement->shown);
    bool ok = (was_started || run_command(portal, error)) && (out == NULL || next_rows(portal, out, error));
    portal->totals.total_micros += clock_monotonic() - started;
    portal->totals.source_rows += atomic_load(&connection->session.rows_received) - received;
    portal->totals.failures = !ok;
    /* A cancel is spent on the statement that it stops, and leaves the connection's other portals alone. */
    if (!ok) cancel_arm(&connection->cancel, 0);
    return ok;
}

Portal *portal_open(Statement *statement, const Value *parameters, Error *error) {
    Portal *portal = portal_create(statement, parameters, error);
    if (portal == NULL || advance(portal, NULL, error)) return portal;
    portal_close(portal);
    return NULL;
}

bool portal_fetch(Portal *portal, Batch *out, Error *error) {
    *out = (Batch){0};
    return portal->is_finished || advance(portal, out, error);
}

void portal_close(Portal *portal) {
    if (portal == NULL) return;
    portal_stop_query(portal);
    system_session_end_statement(&portal->connection->system);
    portal->totals.query = portal->statement->shown;
    if (portal->totals.calls > 0) activity_count(portal->connection, portal->totals);
    arena_free(&portal->arena);
    binding_release(portal->binding);
    statement_release(portal->statement);
    free(portal);
}

static bool prepare_query(Portal *portal, Error *error) {
    return binding_optimize(portal->binding, error) && offload_choose(portal, error) &&
           locks_begin(portal->connection, portal->binding->binder.locked, error) && with_writes_run(portal, error);
}

static Execution *start_execution(Portal *portal, bool measures_time, Error *error) {
    portal->measures_time = measures_time;
    ExecOptions options = {
        .context = portal->context, .session = &portal->connection->session, .measures_time = measures_time};
    return exec_start(offload_query(portal), &options, error);
}

Execution *portal_execute(Portal *portal, bool measures_time, Error *error) {
    return prepare_query(portal, error) ? start_execution(portal, measures_time, error) : NULL;
}

bool portal_stream_query(Portal *portal, Error *error) {
    TRY(prepare_query(portal, error));
    if (portal->offloaded == NULL && short_path_suits(&portal->binding->query)) {
        portal->produce = short_path_produce;
        return true;
    }
    portal->produce = offload_next;
    portal->execution = start_execution(portal, false, error);
    return portal->execution != NULL;
}

bool portal_is_streaming(const Portal *portal) {
    return portal->execution != NULL || portal->produce == short_path_produce;
}

void portal_stop_query(Portal *portal) {
    exec_close(portal->execution);
    short_path_stop(portal);
    portal->execution = NULL;
    portal->produce = NULL;
    portal->relayed = (Text){0};
}

Portal *portal_branch(const Portal *portal, Binding *query, Error *error) {
    Portal *branch = make(portal->statement, query, portal->context.parameters, error);
    TRY(branch);
    branch->is_started = true;
    portal_set_tag(branch, ast_statement_name(STATEMENT_QUERY));
    if (access_require_reads(portal->connection, query->binder.uses, error) && portal_stream_query(branch, error))
        return branch;
    portal_close(branch);
    return NULL;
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

Vector *portal_make_vectors(Portal *portal, size_t capacity, Error *error) {
    List outputs = portal->binding->outputs;
    Vector *vectors = arena_array(&portal->arena, outputs.count, sizeof *vectors, error);
    TRY(vectors);
    LIST_EACH (const Output, output, outputs)
        TRY(vector_init(&vectors[output_at], output->type.id, capacity, &portal->arena, error));
    return vectors;
}

/* Every statement comes here, so these two do without snprintf. */
void portal_set_tag(Portal *portal, const char *tag) {
    size_t length = strnlen(tag, sizeof portal->tag - 1);
    bytes_copy(portal->tag, tag, length);
    portal->tag[length] = '\0';
}

void portal_count_in_tag(Portal *portal, uint64_t rows) {
    char digits[sizeof " 18446744073709551615"] = {0};
    size_t first = sizeof digits - 1, length = strlen(portal->tag);
    do {
        digits[--first] = (char)('0' + rows % 10);
    } while ((rows /= 10) > 0);
    digits[--first] = ' ';
    size_t size = sizeof digits - first;
    if (length + size <= sizeof portal->tag) memcpy(portal->tag + length, digits + first, size);
}
