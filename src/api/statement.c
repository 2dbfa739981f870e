/* api/statement.c: the calls of weir.h that prepare and run a statement. */
#include "api/handles.h"

#include "base/memory.h"

weir_stmt *api_make_statement(weir_conn *conn, Error *error) {
    weir_stmt *stmt = memory_alloc(1, sizeof *stmt, error);
    TRY(stmt);
    stmt->owner = conn;
    stmt->next = conn->statements;
    if (stmt->next != NULL) stmt->next->previous = stmt;
    conn->statements = stmt;
    return stmt;
}

static bool prepare(weir_stmt *stmt, const char *sql, Error *error) {
    TRY(stmt->sql = arena_strdup(&stmt->arena, sql, error));
    return stmt->owner->mode->prepare(stmt, error) && api_make_parameters(stmt, error);
}

int weir_prepare(weir_conn *conn, const char *sql, weir_stmt **out) {
    if (out != NULL) *out = NULL;
    if (!api_start(conn)) return WEIR_ERROR;
    if (sql == NULL || out == NULL)
        return api_misuse(conn, SQLSTATE_NULL_NOT_ALLOWED, "an argument of weir_prepare is NULL");
    weir_stmt *stmt = api_make_statement(conn, &conn->error);
    if (stmt == NULL) return api_fail(conn, NULL);
    if (!prepare(stmt, sql, &conn->error)) {
        weir_finalize(stmt);
        return api_fail_statement(conn, sql);
    }
    *out = stmt;
    return WEIR_OK;
}

static void stop(weir_stmt *stmt, StepState state) {
    stmt->owner->mode->stop(stmt, stmt->state == STEP_ON_ROW && state == STEP_READY);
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

static bool fetch(weir_stmt *stmt, Error *error) {
    if (stmt->state == STEP_READY) TRY(api_check_bound(stmt, error));
    return stmt->owner->mode->fetch(stmt, error) && make_room_for_texts(stmt, 2 * stmt->outputs.count, error);
}

static int step_to_next_batch(weir_stmt *stmt) {
    weir_conn *conn = stmt->owner;
    if (stmt->sql == NULL) return api_misuse(conn, SQLSTATE_WRONG_STATE, "an appender cannot be stepped");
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
    stmt->owner->mode->release(stmt);
    *(stmt->previous != NULL ? &stmt->previous->next : &stmt->owner->statements) = stmt->next;
    if (stmt->next != NULL) stmt->next->previous = stmt->previous;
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

int64_t weir_rows_affected(weir_stmt *stmt) {
    const char *count = strrchr(weir_command_tag(stmt), ' ');
    return count != NULL && ascii_is_digit(count[1]) ? strtoll(count, NULL, 10) : -1;
}
