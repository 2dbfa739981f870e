/* api/handles.h: what the handles of weir.h hold. */
#pragma once

#include "engine/portal.h"
#include "weir.h"

struct weir_conn {
    Engine *engine;
    Connection *connection; /* NULL if weir_open failed */
    weir_stmt *statements;  /* chained */
    WeirCopyOutCallback *copy_out;
    WeirCopyInCallback *copy_in;
    void *copy_context;
    bool failed; /* the error below is current */
    Error error; /* its position counts characters */
};

typedef enum ParameterKind { PARAMETER_UNBOUND, PARAMETER_NULL, PARAMETER_INTEGER, PARAMETER_TEXT } ParameterKind;

/* Text is read as the parameter's type only when the statement runs, under the settings of that moment. */
typedef struct Parameter {
    ParameterKind kind;
    int64_t integer;
    Buffer text;
} Parameter;

typedef enum StepState { STEP_READY, STEP_ON_ROW, STEP_DONE, STEP_FAILED } StepState;

struct weir_stmt {
    weir_conn *owner; /* NULL once the connection is closed */
    weir_stmt *previous, *next;
    Statement *statement;
    Arena arena; /* lasts as long as the handle */
    const char *sql;
    Parameter *parameters;
    size_t parameter_count;
    int64_t prepare_timestamp, prepare_ended; /* now() during weir_prepare, and clock_monotonic() after it */

    StepState state;
    Portal *portal;
    Batch batch;
    size_t batch_position; /* of the current row, among the batch's */
    char tag[PORTAL_TAG_SIZE];
    Arena scratch; /* for the length of one call */
    Buffer *texts; /* for each column, its value as text */
    size_t text_count;
};

static inline bool api_is_open(const weir_stmt *stmt) { return stmt != NULL && stmt->owner != NULL; }

/* Forgets the last error and starts a request. False if the connection is unusable. */
MUST_CHECK bool api_start(weir_conn *conn);

/* Makes the connection's Error current, and returns WEIR_ERROR. `sql` is the text that its position is in, or NULL. */
int api_fail(weir_conn *conn, const char *sql);

/* The same for a statement, whose failure is also its transaction's. */
int api_fail_statement(weir_conn *conn, const char *sql);

/* Fails for a call that breaks the rules of weir.h. */
#define api_misuse(conn, sqlstate, ...) (error_write(&(conn)->error, 0, sqlstate, __VA_ARGS__), api_fail(conn, NULL))

/* Releases all that the statement holds of its connection. */
void api_detach_statement(weir_stmt *stmt);

/* The bound values as their parameters' types, in the statement's scratch arena. */
MUST_CHECK Value *api_parameter_values(weir_stmt *stmt, Error *error);
