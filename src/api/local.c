/* api/local.c: the mode in which statements run in this process. */
#include "api/handles.h"

#include "engine/plan_cache.h"

enum { SAME_REQUEST_MICROSECONDS = 1000000 };

typedef struct Request {
    Connection *connection;
    Text sql;
} Request;

static bool run_request(void *context, Error *error) {
    const Request *request = context;
    Statement *statement = plan_cache_prepare_plain(request->connection, request->sql, error);
    Portal *portal = statement != NULL ? portal_open(statement, NULL, error) : NULL;
    Batch batch = {.row_count = 1};
    bool ok = portal != NULL;
    while (ok && batch.row_count > 0) ok = portal_fetch(portal, &batch, error);
    portal_close(portal);
    ok = ok && transaction_end_implicit(request->connection, error);
    statement_release(statement);
    return ok;
}

static bool run(weir_conn *conn, Text sql, Error *error) {
    return spare_stack_run(&conn->stack, run_request, &(Request){conn->connection, sql}, error);
}

static void describe(weir_stmt *stmt) {
    stmt->returns_rows = stmt->statement->binding->returns_rows;
    stmt->outputs = stmt->statement->binding->outputs;
    stmt->parameter_types = stmt->statement->parameters;
}

static bool bind_statement(void *context, Error *error) {
    weir_stmt *stmt = context;
    Connection *connection = stmt->owner->connection;
    TRY(stmt->statement = plan_cache_prepare(connection, text_of(stmt->sql), (ParameterTypes){0}, error));
    describe(stmt);
    stmt->prepare_timestamp = connection->clock.timestamp;
    stmt->prepare_ended = clock_monotonic();
    return true;
}

static bool prepare(weir_stmt *stmt, Error *error) {
    return spare_stack_run(&stmt->owner->stack, bind_statement, stmt, error);
}

/* A first run straight after weir_prepare shares its now(), against which literals such as 'now' were read. */
static void start_run(weir_stmt *stmt) {
    Connection *connection = stmt->owner->connection;
    if (connection->clock.timestamp == stmt->prepare_timestamp &&
        clock_monotonic() - stmt->prepare_ended < SAME_REQUEST_MICROSECONDS)
        connection_start_request_at(connection, stmt->prepare_timestamp);
    else
        connection_start_request(connection);
    stmt->prepare_timestamp = 0;
}

static Value *parameter_values(weir_stmt *stmt, Error *error) {
    arena_reset(&stmt->scratch);
    Value *values = arena_array(&stmt->scratch, stmt->parameter_count, sizeof *values, error);
    TRY(values);
    for (size_t i = 0; i < stmt->parameter_count; i++) {
        const Parameter *parameter = &stmt->parameters[i];
        if (parameter->kind == PARAMETER_TEXT)
            TRY(value_parse(&stmt->owner->connection->environment, type_of(stmt->parameter_types.types[i]),
                            buffer_text(&parameter->text), &stmt->scratch, &values[i], error));
        else
            values[i] = parameter->kind == PARAMETER_NULL ? value_null() : value_int(parameter->integer);
    }
    return values;
}

static bool open_portal(weir_stmt *stmt, Error *error) {
    start_run(stmt);
    const Value *parameters = parameter_values(stmt, error);
    TRY(parameters);
    stmt->portal = portal_open(stmt->statement, parameters, error);
    describe(stmt);
    TRY(stmt->portal);
    /* What does not stream has done its work, which must not wait on the reading of its rows. */
    return stmt->portal->produce != NULL || transaction_end_implicit(stmt->owner->connection, error);
}

static bool fetch_batch(void *context, Error *error) {
    weir_stmt *stmt = context;
    if (stmt->state == STEP_READY) TRY(open_portal(stmt, error));
    TRY(portal_fetch(stmt->portal, &stmt->batch, error));
    if (stmt->batch.row_count > 0) return true;
    memcpy(stmt->tag, stmt->portal->tag, sizeof stmt->tag);
    return transaction_end_implicit(stmt->owner->connection, error);
}

static bool fetch(weir_stmt *stmt, Error *error) {
    return spare_stack_run(&stmt->owner->stack, fetch_batch, stmt, error);
}

static bool close_portal(void *context, Error *error) {
    weir_stmt *stmt = context;
    portal_close(stmt->portal);
    stmt->portal = NULL;
    return true;
}

/* A query that is left half read has changed nothing in a source, so its commit has nothing to report. */
static bool end_abandoned(void *connection, Error *error) {
    if (!transaction_end_implicit(connection, error)) transaction_fail(connection);
    return true;
}

static void stop(weir_stmt *stmt, bool is_abandoned) {
    weir_conn *conn = stmt->owner;
    Error ignored;
    if (stmt->portal != NULL) spare_stack_run(&conn->stack, close_portal, stmt, &ignored);
    if (is_abandoned) spare_stack_run(&conn->stack, end_abandoned, conn->connection, &ignored);
}

static void release(weir_stmt *stmt) { statement_release(stmt->statement); }

const ApiMode api_local_mode = {run, prepare, fetch, stop, release};
