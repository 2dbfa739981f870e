/* api/statement.c: the calls of weir.h that prepare and run a statement. */
#include "api/handles.h"

#include "base/memory.h"

enum { SAME_REQUEST_MICROSECONDS = 1000000 };

static bool prepare(weir_stmt *stmt, const char *sql, Error *error) {
    TRY(stmt->statement = statement_prepare(stmt->owner->connection, text_of(sql), (ParameterTypes){0}, error));
    TRY(stmt->sql = arena_strdup(&stmt->arena, sql, error));
    TRY(stmt->parameters =
            arena_array(&stmt->arena, stmt->statement->parameters.count, sizeof *stmt->parameters, error));
    stmt->parameter_count = stmt->statement->parameters.count;
    stmt->prepare_timestamp = stmt->owner->connection->clock.timestamp;
    stmt->prepare_ended = clock_monotonic();
    return true;
}

int weir_prepare(weir_conn *conn, const char *sql, weir_stmt **out) {
    if (out != NULL) *out = NULL;
    if (!api_start(conn)) return WEIR_ERROR;
    if (sql == NULL || out == NULL)
        return api_misuse(conn, SQLSTATE_NULL_NOT_ALLOWED, "an argument of weir_prepare is NULL");
    weir_stmt *stmt = memory_alloc(1, sizeof *stmt, &conn->error);
    if (stmt == NULL) return api_fail(conn, NULL);
    stmt->owner = conn;
    stmt->next = conn->statements;
    if (stmt->next != NULL) stmt->next->previous = stmt;
    conn->statements = stmt;
    if (!prepare(stmt, sql, &conn->error)) {
        weir_finalize(stmt);
        return api_fail_statement(conn, sql);
    }
    *out = stmt;
    return WEIR_OK;
}

static void stop(weir_stmt *stmt, StepState state) {
    portal_close(stmt->portal);
    /* A query that is left half read has changed nothing in a source, so its commit has nothing to report. */
    Error ignored;
    bool is_abandoned = stmt->state == STEP_ON_ROW && state == STEP_READY;
    if (is_abandoned && !transaction_end_implicit(stmt->owner->connection, &ignored))
        transaction_fail(stmt->owner->connection);
    stmt->portal = NULL;
    stmt->state = state;
}

/* A run may have more columns than the last, if a table has changed. */
static bool make_room_for_texts(weir_stmt *stmt, size_t count, Error *error) {
    if (count <= stmt->text_count) return true;
    Buffer *texts = arena_array(&stmt->arena, count, sizeof *texts, error);
    TRY(texts);
    bytes_copy(texts, stmt->texts, stmt->text_count * sizeof *texts);
    stmt->texts = texts;
    stmt->text_count = count;
    return true;
}

/* A first run that comes straight after weir_prepare shares its now(), against which literals such as 'now' were read.
 */
static void start_run(weir_stmt *stmt) {
    Connection *connection = stmt->owner->connection;
    if (connection->clock.timestamp == stmt->prepare_timestamp &&
        clock_monotonic() - stmt->prepare_ended < SAME_REQUEST_MICROSECONDS)
        connection_start_request_at(connection, stmt->prepare_timestamp);
    else
        connection_start_request(connection);
    stmt->prepare_timestamp = 0;
}

static bool open_portal(weir_stmt *stmt, Error *error) {
    start_run(stmt);
    const Value *parameters = api_parameter_values(stmt, error);
    TRY(parameters && (stmt->portal = portal_open(stmt->statement, parameters, error)));
    TRY(make_room_for_texts(stmt, stmt->portal->binding->outputs.count, error));
    /* What does not stream has done its work, which must not wait on the reading of its rows. */
    return stmt->portal->produce != NULL || transaction_end_implicit(stmt->owner->connection, error);
}

static bool fetch(weir_stmt *stmt, Error *error) {
    if (stmt->state == STEP_READY) TRY(open_portal(stmt, error));
    TRY(portal_fetch(stmt->portal, &stmt->batch, error));
    return stmt->batch.row_count > 0 || transaction_end_implicit(stmt->owner->connection, error);
}

static int step_to_next_batch(weir_stmt *stmt) {
    weir_conn *conn = stmt->owner;
    if (stmt->state == STEP_DONE) return WEIR_DONE;
    if (stmt->state == STEP_FAILED)
        return api_misuse(conn, SQLSTATE_WRONG_STATE, "the statement has failed, and must be reset");
    if (!fetch(stmt, &conn->error)) {
        stop(stmt, STEP_FAILED);
        return api_fail_statement(conn, stmt->sql);
    }
    stmt->state = STEP_ON_ROW;
    stmt->batch_position = 0;
    if (stmt->batch.row_count > 0) return WEIR_ROW;
    memcpy(stmt->tag, stmt->portal->tag, sizeof stmt->tag);
    stop(stmt, STEP_DONE);
    return WEIR_DONE;
}

int weir_step(weir_stmt *stmt) {
    if (!api_is_open(stmt)) return WEIR_ERROR;
    stmt->owner->failed = false;
    if (stmt->state == STEP_ON_ROW && ++stmt->batch_position < stmt->batch.row_count) return WEIR_ROW;
    return step_to_next_batch(stmt);
}

int weir_reset(weir_stmt *stmt) {
    if (!api_is_open(stmt)) return WEIR_ERROR;
    stop(stmt, STEP_READY);
    return WEIR_OK;
}

void api_detach_statement(weir_stmt *stmt) {
    stop(stmt, STEP_READY);
    statement_release(stmt->statement);
    *(stmt->previous != NULL ? &stmt->previous->next : &stmt->owner->statements) = stmt->next;
    if (stmt->next != NULL) stmt->next->previous = stmt->previous;
    stmt->statement = NULL;
    stmt->owner = NULL;
}

void weir_finalize(weir_stmt *stmt) {
    if (stmt == NULL) return;
    if (stmt->owner != NULL) api_detach_statement(stmt);
    for (size_t i = 0; i < stmt->parameter_count; i++) buffer_free(&stmt->parameters[i].text);
    for (size_t i = 0; i < stmt->text_count; i++) buffer_free(&stmt->texts[i]);
    arena_free(&stmt->scratch);
    arena_free(&stmt->arena);
    free(stmt);
}

const char *weir_command_tag(weir_stmt *stmt) { return stmt != NULL && stmt->state == STEP_DONE ? stmt->tag : ""; }
