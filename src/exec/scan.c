/* exec/scan.c: the rows of a source: its answer to a remote statement, or a table that it reads itself. */
#include "exec/operator.h"
#include "source/source.h"

typedef struct Scan {
    SourceCursor *cursor;
} Scan;

static void close_cursor(void *cursor) { source_cursor_close(cursor); }

static SourceCursor *send_query(Operator *op, Error *error) {
    const RemoteQuery *query = &op->plan->remote.query;
    Value *parameters = arena_array(&op->arena, query->parameters.count, sizeof *parameters, error);
    TRY(parameters);
    LIST_EACH (const Expr, parameter, query->parameters) {
        TRY(operator_constant(op, parameter, &parameters[parameter_at], error));
    }
    TRY(operator_produces(op, query->columns, error));
    op->statistics.remote_sql = query->sql;
    return source_cursor_open(op->execution->scope, query, parameters, error);
}

static bool scan_open(Operator *op, Error *error) {
    Scan *scan = op->state;
    Execution *execution = op->execution;
    if (execution->scope == NULL) {
        TRY(execution->scope = source_scope_open(execution->options.session, execution->query->plan, error));
    }
    if (op->plan->kind == PLAN_REMOTE) {
        scan->cursor = send_query(op, error);
    } else {
        scan->cursor = source_cursor_scan(execution->scope, op->plan, &execution->options.context, error);
    }
    return scan->cursor != NULL && arena_defer(&op->arena, close_cursor, scan->cursor, error);
}

static bool scan_next(Operator *op, Batch *out, Error *error) {
    Scan *scan = op->state;
    TRY(source_cursor_fetch(scan->cursor, out, error));
    op->statistics.remote_rows += out->row_count;
    return true;
}

const OperatorOps scan_operator = {sizeof(Scan), scan_open, scan_next};
