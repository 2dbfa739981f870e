/* api/callbacks.c: the application's callbacks. Each runs on the stack that the application called from. */
#include "api/handles.h"

typedef struct Notice {
    const weir_conn *conn;
    const char *severity, *sqlstate, *message;
} Notice;

static bool call_on_notice(void *context, Error *error) {
    const Notice *notice = context;
    notice->conn->on_notice(notice->conn->notice_context, notice->severity, notice->sqlstate, notice->message);
    return true;
}

static void pass_notice(void *conn, const char *severity, const char *sqlstate, const char *message) {
    spare_stack_leave(call_on_notice, &(Notice){conn, severity, sqlstate, message}, NULL);
}

int weir_on_notice(weir_conn *conn, WeirNoticeCallback *callback, void *context) {
    if (!api_is_usable(conn)) return WEIR_ERROR;
    conn->on_notice = callback;
    conn->notice_context = context;
    conn->connection->on_notice = callback != NULL ? pass_notice : NULL;
    conn->connection->notice_context = conn;
    return WEIR_OK;
}

typedef struct Progress {
    const weir_conn *conn;
    double seconds;
    int64_t source_rows;
} Progress;

static bool call_on_progress(void *context, Error *error) {
    const Progress *progress = context;
    progress->conn->on_progress(progress->conn->progress_context, progress->seconds, progress->source_rows);
    return true;
}

static void pass_progress(void *conn, double seconds, int64_t source_rows) {
    spare_stack_leave(call_on_progress, &(Progress){conn, seconds, source_rows}, NULL);
}

int weir_on_progress(weir_conn *conn, WeirProgressCallback *callback, void *context) {
    if (!api_is_usable(conn)) return WEIR_ERROR;
    conn->on_progress = callback;
    conn->progress_context = context;
    conn->connection->on_progress = callback != NULL ? pass_progress : NULL;
    conn->connection->progress_context = conn;
    return WEIR_OK;
}

typedef struct CopyData {
    const weir_conn *conn;
    Text bytes;
} CopyData;

static bool fail_copy(Error *error) { return error_set(error, SQLSTATE_IO_ERROR, "the application stopped the COPY"); }

static bool call_copy_out(void *context, Error *error) {
    const CopyData *copy = context;
    return copy->conn->copy_out(copy->conn->copy_context, copy->bytes.data, copy->bytes.length) == WEIR_OK ||
           fail_copy(error);
}

static bool call_copy_in(void *context, Error *error) {
    CopyData *copy = context;
    return copy->conn->copy_in(copy->conn->copy_context, &copy->bytes.data, &copy->bytes.length) == WEIR_OK ||
           fail_copy(error);
}

static bool write_copy_data(void *conn, Text row, Error *error) {
    return spare_stack_leave(call_copy_out, &(CopyData){conn, row}, error);
}

static bool read_copy_data(void *conn, Text *chunk, Error *error) {
    CopyData copy = {conn};
    TRY(spare_stack_leave(call_copy_in, &copy, error));
    *chunk = copy.bytes;
    return true;
}

static bool begin_copy(void *context, bool is_in, bool is_binary, size_t column_count, Error *error) { return true; }

int weir_on_copy(weir_conn *conn, WeirCopyOutCallback *out, WeirCopyInCallback *in, void *context) {
    if (!api_is_usable(conn)) return WEIR_ERROR;
    conn->copy_out = out;
    conn->copy_in = in;
    conn->copy_context = context;
    conn->connection->copy =
        (CopyChannel){begin_copy, out != NULL ? write_copy_data : NULL, in != NULL ? read_copy_data : NULL, conn};
    return WEIR_OK;
}
