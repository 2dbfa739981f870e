/* exec/scan.c: the rows of a source: its answer to a remote statement, or a table that it reads itself.
 * Both are narrowed to the keys that the joins above have found, by several statements if one cannot hold them. */
#include "base/utf8.h"
#include "exec/join.h"
#include "exec/key_feed.h"
#include "source/source.h"

enum { SHOWN_KEY_BYTES = 400 }; /* at each end of a long statement, in EXPLAIN */

typedef struct Scan {
    SourceCursor *cursor; /* NULL if there is no more to read */
    List keys;            /* of FedKeys */
    Arena *statement;     /* for the one that the cursor reads */

    /* When the first list of keys is sent in parts. */
    size_t sent_count;
    KeyList part;
    Evaluator *target;
    RowIndex *passed;
} Scan;

static void close_cursor(void *object) {
    Scan *scan = object;
    source_cursor_close(scan->cursor);
    scan->cursor = NULL;
}

static Builder make_builder(Operator *op, Error *error) {
    return (Builder){((Scan *)op->state)->statement, operator_context(op)->environment->functions, error};
}

static bool scan_table(Operator *op, Error *error) {
    Scan *scan = op->state;
    Builder builder = make_builder(op, error);
    Plan *plan = arena_copy(scan->statement, op->plan, sizeof *plan, error);
    TRY(plan);
    LIST_EACH (const FedKeys, fed, scan->keys) {
        const Expr *term = key_list_condition(&builder, &fed->list);
        TRY(plan->condition = plan->condition == NULL ? term : expr_and(&builder, plan->condition, term));
    }
    TRY(scan->cursor = source_cursor_scan(op->execution->scope, plan, &op->execution->options.context, error));
    return true;
}

/* Keeps the first statement for EXPLAIN, without the middle of a long list of keys. */
static bool record_statement(Operator *op, const char *sql, Error *error) {
    const char *plain = op->plan->remote.query.sql, **recorded = &op->statistics.remote_sql;
    if (*recorded != NULL) return true;
    if (sql == plain) return (*recorded = sql) != NULL;
    Text text = text_of(sql);
    size_t shown = strlen(plain) + SHOWN_KEY_BYTES;
    Arena *arena = &op->execution->arena;
    if (text.length <= 2 * shown) return (*recorded = arena_string(arena, text, error)) != NULL;
    *recorded = arena_printf(arena, error, "%.*s ... %s", (int)utf8_clip(text, shown), sql,
                             sql + utf8_clip(text, text.length - shown));
    return *recorded != NULL;
}

static bool send_query(Operator *op, const RemoteQuery *query, Error *error) {
    Scan *scan = op->state;
    Value *parameters = arena_array(scan->statement, query->parameters.count, sizeof *parameters, error);
    TRY(parameters);
    LIST_EACH (const Expr, parameter, query->parameters) {
        TRY(eval_constant(operator_context(op), parameter, scan->statement, &parameters[parameter_at], error));
    }
    TRY(record_statement(op, query->sql, error));
    TRY(scan->cursor = source_cursor_open(op->execution->scope, query, parameters, error));
    return true;
}

static bool start_splitting(Operator *op, Error *error) {
    Scan *scan = op->state;
    TRY(scan->target = operator_evaluator(op, scan->part.target, op->plan->remote.query.columns, error));
    TRY(scan->passed = operator_batch_array(op, sizeof(RowIndex), error));
    return true;
}

/* Sends the next part of the first list, with the whole of the others. */
static bool send_keys(Operator *op, Error *error) {
    Scan *scan = op->state;
    FedKeys *first = scan->keys.items[0];
    Builder builder = make_builder(op, error);
    List lists = {0};
    scan->part = first->list;
    scan->part.values += scan->sent_count;
    scan->part.count = MIN(first->list.count - scan->sent_count, first->limit);
    LIST_EACH (FedKeys, fed, scan->keys) TRY(builder_push(&builder, &lists, fed == first ? &scan->part : &fed->list));
    RemoteQuery *query = builder_alloc(&builder, sizeof *query);
    TRY(query && key_list_narrow(&builder, operator_context(op)->environment, op->plan, lists, query));
    query->rows = op->plan->remote.query.rows;
    if (scan->part.is_sent) query->rows *= first->share * (double)scan->part.count / (double)first->list.count;
    /* If the dialect cannot write these keys, this statement gives the rows of all that remain. */
    if (!scan->part.is_sent) scan->part.count = first->list.count - scan->sent_count;
    scan->sent_count += scan->part.count;
    bool is_split = scan->part.count < first->list.count;
    if (is_split && scan->target == NULL) TRY(start_splitting(op, error));
    LIST_EACH (const FedKeys, fed, scan->keys) {
        if (((const KeyList *)lists.items[fed_at])->is_sent) join_note_lookup(fed->join);
    }
    if (is_split) TRY(source_scope_expect_several(op->execution->scope, query->source, error));
    return send_query(op, query, error);
}

static bool scan_open(Operator *op, Error *error) {
    Scan *scan = op->state;
    const Plan *plan = op->plan;
    bool is_remote = plan->kind == PLAN_REMOTE, is_hopeless = false;
    TRY(scan->statement = operator_scratch(op, error));
    TRY(arena_defer(&op->arena, close_cursor, scan, error));
    TRY(key_feed_choose(op, &scan->keys, &is_hopeless, error));
    if (is_hopeless) return true;
    TRY(execution_scope(op->execution, error));
    if (!is_remote) return scan_table(op, error);
    TRY(operator_produces(op, plan->remote.query.columns, error));
    return scan->keys.count > 0 ? send_keys(op, error) : send_query(op, &plan->remote.query, error);
}

/* A source may give more rows than were asked for, so each part keeps only those in its own range of keys. */
static bool keep_own_rows(Scan *scan, Batch *batch, Error *error) {
    Vector targets;
    TRY(evaluator_run(scan->target, batch, &targets, error));
    CellType type = cell_type(scan->part.type);
    const Value *least = &scan->part.values[0], *greatest = &scan->part.values[scan->part.count - 1];
    size_t kept = 0;
    SELECTION_EACH (row, selection_of(batch)) {
        const void *cell = vector_cell(&targets, row);
        scan->passed[kept] = (RowIndex)row;
        kept += !targets.nulls[row] && cell_compare(type, cell, least) >= 0 && cell_compare(type, cell, greatest) <= 0;
    }
    batch_select(batch, (Selection){scan->passed, kept});
    return true;
}

static bool scan_next(Operator *op, Batch *out, Error *error) {
    Scan *scan = op->state;
    while (scan->cursor != NULL && out->row_count == 0) {
        TRY(source_cursor_fetch(scan->cursor, out, error));
        op->statistics.remote_rows += out->row_count;
        if (scan->target == NULL) break;
        if (out->row_count > 0) {
            TRY(keep_own_rows(scan, out, error));
            continue;
        }
        close_cursor(scan);
        arena_reset(scan->statement);
        if (scan->sent_count < ((const FedKeys *)scan->keys.items[0])->list.count) TRY(send_keys(op, error));
    }
    return true;
}

const OperatorOps scan_operator = {sizeof(Scan), scan_open, scan_next};
