/* api/handles.h: what the handles of weir.h hold. */
#pragma once

#include "base/spare_stack.h"
#include "engine/portal.h"
#include "weir.h"

/* Where statements run: in this process, or in a gateway. */
typedef struct ApiMode {
    /* Runs one statement and discards its rows. */
    bool (*run)(weir_conn *conn, Text sql, Error *error);
    /* Fills the statement's description. */
    bool (*prepare)(weir_stmt *stmt, Error *error);
    /* Fills its batch, starting it if it is STEP_READY. A batch without rows is the end, and comes with the tag. */
    bool (*fetch)(weir_stmt *stmt, Error *error);
    /* Ends a run, if there is one. It is abandoned if rows were left unread. */
    void (*stop)(weir_stmt *stmt, bool is_abandoned);
    void (*release)(weir_stmt *stmt);
} ApiMode;

extern const ApiMode api_local_mode, api_remote_mode;

struct weir_conn {
    const ApiMode *mode;
    Engine *engine;
    /* NULL if weir_open failed. In remote mode it runs nothing, but keeps the callbacks and converts values. */
    Connection *connection;
    struct Gateway *gateway; /* NULL unless the mode is remote */
    weir_stmt *statements;   /* chained */
    SpareStack stack;        /* for whatever plans, runs or closes a statement in this process */
    WeirNoticeCallback *on_notice;
    WeirProgressCallback *on_progress;
    WeirCopyOutCallback *copy_out;
    WeirCopyInCallback *copy_in;
    void *notice_context, *progress_context, *copy_context;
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
    Arena arena; /* lasts as long as the handle */
    const char *sql;

    /* Its description. */
    bool returns_rows;
    List outputs; /* of Output */
    ParameterTypes parameter_types;

    Parameter *parameters;
    size_t parameter_count;
    StepState state;
    Batch batch;           /* in remote mode, every value in it is text */
    size_t batch_position; /* of the current row, among the batch's */
    char tag[PORTAL_TAG_SIZE];
    Arena scratch; /* for the length of one call */
    Buffer *texts; /* two for each column: its value as text, and as bytes */
    size_t text_count;

    Statement *statement; /* these three are the local mode's */
    Portal *portal;
    int64_t prepare_timestamp, prepare_ended; /* now() during weir_prepare, and clock_monotonic() after it */
    struct RemoteRun *remote;
    struct Registration *appended; /* an appender's rows, in its scratch arena. An appender has no `sql` */
};

static inline bool api_is_usable(const weir_conn *conn) { return conn != NULL && conn->connection != NULL; }
static inline bool api_is_open(const weir_stmt *stmt) { return stmt != NULL && stmt->owner != NULL; }
static inline const Output *api_output(const weir_stmt *stmt, size_t i) { return stmt->outputs.items[i]; }

/* Forgets the last error and starts a request. False if the connection is unusable. */
MUST_CHECK bool api_start(weir_conn *conn);

/* Makes the connection's Error current, and returns WEIR_ERROR. `sql` is the text that its position is in, or NULL. */
int api_fail(weir_conn *conn, const char *sql);

/* The same for a statement, whose failure is also its transaction's. */
int api_fail_statement(weir_conn *conn, const char *sql);

/* Fails for a call that breaks the rules of weir.h. */
#define api_misuse(conn, sqlstate, ...) (error_write(&(conn)->error, 0, sqlstate, __VA_ARGS__), api_fail(conn, NULL))

/* A blank statement, for weir_finalize to free. */
MUST_CHECK weir_stmt *api_make_statement(weir_conn *conn, Error *error);

/* One for each of the statement's parameter types. */
MUST_CHECK bool api_make_parameters(weir_stmt *stmt, Error *error);

/* Fails with 42P02 unless each has a value. */
MUST_CHECK bool api_check_bound(const weir_stmt *stmt, Error *error);

/* Releases all that the statement holds of its connection. */
void api_detach_statement(weir_stmt *stmt);

/* A value of the current row as the batch holds it, and the type that it has there. */
static inline Value api_held_value(const weir_stmt *stmt, size_t column, TypeId *type) {
    *type = stmt->remote != NULL ? TYPE_TEXT : api_output(stmt, column)->type.id;
    return vector_get(&stmt->batch.columns[column], stmt->batch.rows[stmt->batch_position]);
}

/* The same value as its column's type. It may point into the scratch arena. */
MUST_CHECK bool api_typed_value(weir_stmt *stmt, size_t column, Value *out, Error *error);
