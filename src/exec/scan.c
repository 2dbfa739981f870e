/* exec/scan.c: the rows of a source: its answer to a remote statement, or a table that it reads itself.
 * Both are narrowed to the keys that the joins above have found, by several statements if one cannot hold them.
 *
 * A long remote scan may be cut into slices, by its keys or by the ranges in its plan. They run at once on bonus
 * connections, and are read in turn. */
#include "exec/scan.h"

#include "base/utf8.h"
#include "exec/join.h"
#include "exec/key_feed.h"
#include "source/bonus.h"

enum {
    SHOWN_KEY_BYTES = 400, /* at each end of a long statement, in EXPLAIN */
    MOST_STREAMS = 4,
    LEAST_SLICE_KEYS = 2500, /* fewer take the source less time than a further connection does */
};

/* One connection's share of the scan: a statement at a time. */
typedef struct Stream {
    SourceCursor *cursor; /* NULL if it has no more to read */
    SourceBonus *bonus;   /* NULL for the scope's own connection */
    Arena statement;
    const RemoteQuery *query;
    const Value *parameters;
    KeyList part; /* of the first list of keys */
    bool has_given_rows, is_last;
} Stream;

typedef struct Scan {
    List keys; /* of FedKeys */
    Stream streams[MOST_STREAMS];
    size_t stream_count, turn;
    size_t sent_count; /* keys of the first list, or else statements */

    /* When the first list of keys is sent in parts. */
    size_t part_size;
    Evaluator *target;
    RowIndex *passed;
} Scan;

static void close_stream(Stream *stream) {
    source_cursor_close(stream->cursor);
    source_bonus_release(stream->bonus);
    arena_free(&stream->statement);
    *stream = (Stream){0};
}

static void close_streams(void *object) {
    Scan *scan = object;
    for (size_t i = 0; i < scan->stream_count; i++) close_stream(&scan->streams[i]);
}

static Builder make_builder(Operator *op, Stream *stream, Error *error) {
    return (Builder){&stream->statement, operator_context(op)->environment->functions, error};
}

static bool scan_table(Operator *op, Stream *stream, Error *error) {
    Scan *scan = op->state;
    Builder builder = make_builder(op, stream, error);
    Plan *plan = arena_copy(builder.arena, op->plan, sizeof *plan, error);
    TRY(plan);
    LIST_EACH (const FedKeys, fed, scan->keys) {
        const Expr *term = key_list_condition(&builder, &fed->list);
        TRY(plan->condition = plan->condition == NULL ? term : expr_and(&builder, plan->condition, term));
    }
    stream->is_last = true;
    TRY(stream->cursor = source_cursor_scan(op->execution->scope, plan, &op->execution->options.context, error));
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

static bool open_cursor(Operator *op, Stream *stream, Error *error) {
    stream->has_given_rows = false;
    stream->cursor = stream->bonus != NULL
                         ? source_cursor_open_on(stream->bonus, stream->query, stream->parameters, error)
                         : source_cursor_open(op->execution->scope, stream->query, stream->parameters, error);
    return stream->cursor != NULL;
}

static bool send_query(Operator *op, Stream *stream, const RemoteQuery *query, Error *error) {
    stream->query = query;
    TRY(stream->parameters = exec_constants(operator_context(op), query->parameters, &stream->statement, error));
    return record_statement(op, query->sql, error) && open_cursor(op, stream, error);
}

static bool start_splitting(Operator *op, const Expr *target, Error *error) {
    Scan *scan = op->state;
    TRY(scan->target = operator_evaluator(op, target, op->plan->remote.query.columns, error));
    TRY(scan->passed = operator_batch_array(op, sizeof(RowIndex), error));
    return source_scope_expect_several(op->execution->scope, op->plan->remote.query.source, error);
}

/* Sends the next part of the first list, with the whole of the others. */
static bool send_keys(Operator *op, Stream *stream, Error *error) {
    Scan *scan = op->state;
    FedKeys *first = scan->keys.items[0];
    KeyList *part = &stream->part;
    Builder builder = make_builder(op, stream, error);
    List lists = {0};
    if (scan->sent_count == first->list.count) return true;
    *part = first->list;
    part->values += scan->sent_count;
    part->count = MIN(first->list.count - scan->sent_count, scan->part_size);
    LIST_EACH (FedKeys, fed, scan->keys) TRY(builder_push(&builder, &lists, fed == first ? part : &fed->list));
    RemoteQuery *query = builder_alloc(&builder, sizeof *query);
    TRY(query && key_list_narrow(&builder, operator_context(op)->environment, op->plan, lists, query));
    query->rows = op->plan->remote.query.rows;
    if (part->is_sent) query->rows *= first->share * (double)part->count / (double)first->list.count;
    /* If the dialect cannot write these keys, this statement gives the rows of all that remain. */
    if (!part->is_sent) part->count = first->list.count - scan->sent_count;
    scan->sent_count += part->count;
    if (part->count < first->list.count && scan->target == NULL) TRY(start_splitting(op, part->target, error));
    LIST_EACH (const FedKeys, fed, scan->keys) {
        if (((const KeyList *)lists.items[fed_at])->is_sent) join_note_lookup(fed->join);
    }
    return send_query(op, stream, query, error);
}

/* Leaves the stream without a cursor if every statement has been sent. */
static bool send_next(Operator *op, Stream *stream, Error *error) {
    Scan *scan = op->state;
    if (scan->keys.count > 0) return send_keys(op, stream, error);
    List slices = op->plan->remote.slices;
    if (scan->stream_count == 1)
        return scan->sent_count++ > 0 || send_query(op, stream, &op->plan->remote.query, error);
    return scan->sent_count == slices.count || send_query(op, stream, slices.items[scan->sent_count++], error);
}

static size_t streams_wanted(const Operator *op, const FedKeys *first) {
    size_t slices = op->plan->remote.slices.count;
    if (first != NULL) slices = first->can_slice ? first->list.count / LEAST_SLICE_KEYS : 0;
    if (slices < 2 || op->repeats || operator_is_limited(op)) return 1;
    return MIN(MIN(slices, MOST_STREAMS), environment_lanes(operator_context(op)->environment));
}

static bool send_first(Operator *op, size_t wanted, Error *error) {
    Scan *scan = op->state;
    while (scan->stream_count < wanted) {
        SourceBonus **bonus = &scan->streams[scan->stream_count].bonus;
        TRY(source_bonus_take(op->execution->scope, op->plan->remote.query.source, bonus, error));
        if (*bonus == NULL) break;
        op->statistics.connections = ++scan->stream_count;
    }
    if (scan->keys.count > 0) {
        const FedKeys *first = scan->keys.items[0];
        scan->part_size = MIN((first->list.count + scan->stream_count - 1) / scan->stream_count, first->limit);
    }
    for (size_t i = 0; i < scan->stream_count; i++) TRY(send_next(op, &scan->streams[i], error));
    return true;
}

/* Takes over the bonus, if there is one. */
static bool start(Operator *op, SourceBonus *bonus, Error *error) {
    Scan *scan = op->state;
    const Plan *plan = op->plan;
    bool is_hopeless = false;
    scan->streams[0].bonus = bonus;
    scan->stream_count = 1;
    TRY(arena_defer(&op->arena, close_streams, scan, error) && key_feed_choose(op, &scan->keys, &is_hopeless, error));
    if (is_hopeless) return true;
    TRY(execution_scope(op->execution, error));
    if (plan->kind != PLAN_REMOTE) return scan_table(op, scan->streams, error);
    size_t wanted = bonus != NULL ? 1 : streams_wanted(op, scan->keys.count > 0 ? scan->keys.items[0] : NULL);
    return operator_produces(op, plan->remote.query.columns, error) && send_first(op, wanted, error);
}

static bool scan_open(Operator *op, Error *error) { return start(op, NULL, error); }

bool scan_open_beside(Operator *op, Error *error) {
    SourceBonus *bonus = NULL;
    Scan *scan = arena_alloc(&op->arena, sizeof *scan, error);
    TRY(scan && execution_scope(op->execution, error));
    TRY(source_bonus_take(op->execution->scope, op->plan->remote.query.source, &bonus, error));
    if (bonus == NULL) return true;
    op->state = scan;
    op->statistics.connections = 2;
    return start(op, bonus, error);
}

bool scan_is_beside(const Operator *op) {
    return op->state != NULL && ((const Scan *)op->state)->streams[0].bonus != NULL;
}

/* A source may give more rows than were asked for, so each part keeps only those in its own range of keys. */
static bool keep_own_rows(Scan *scan, const KeyList *part, Batch *batch, Error *error) {
    Vector targets;
    TRY(evaluator_run(scan->target, batch, &targets, error));
    CellType type = cell_type(part->type);
    const Value *least = &part->values[0], *greatest = &part->values[part->count - 1];
    size_t kept = 0;
    SELECTION_EACH (row, selection_of(batch)) {
        const void *cell = vector_cell(&targets, row);
        scan->passed[kept] = (RowIndex)row;
        kept += !targets.nulls[row] && cell_compare(type, cell, least) >= 0 && cell_compare(type, cell, greatest) <= 0;
    }
    batch_select(batch, (Selection){scan->passed, kept});
    return true;
}

static bool fetch(Operator *op, Stream *stream, Batch *out, Error *error) {
    if (source_cursor_fetch(stream->cursor, out, error)) return true;
    TRY(stream->bonus != NULL && !stream->has_given_rows && source_bonus_gave_up(error));
    source_cursor_close(stream->cursor);
    source_bonus_release(stream->bonus);
    stream->bonus = NULL;
    stream->is_last = true;
    return open_cursor(op, stream, error) && source_cursor_fetch(stream->cursor, out, error);
}

static bool read_stream(Operator *op, Stream *stream, Batch *out, Error *error) {
    Scan *scan = op->state;
    TRY(fetch(op, stream, out, error));
    op->statistics.remote_rows += out->row_count;
    stream->has_given_rows = true;
    if (out->row_count > 0) return scan->target == NULL || keep_own_rows(scan, &stream->part, out, error);
    source_cursor_close(stream->cursor);
    stream->cursor = NULL;
    arena_reset(&stream->statement);
    if (!stream->is_last) TRY(send_next(op, stream, error));
    if (stream->cursor == NULL) close_stream(stream);
    return true;
}

static bool scan_next(Operator *op, Batch *out, Error *error) {
    Scan *scan = op->state;
    for (size_t ended = 0; ended < scan->stream_count && out->row_count == 0;) {
        Stream *stream = &scan->streams[scan->turn++ % scan->stream_count];
        ended = stream->cursor == NULL ? ended + 1 : 0;
        if (stream->cursor != NULL) TRY(read_stream(op, stream, out, error));
    }
    return true;
}

const OperatorOps scan_operator = {sizeof(Scan), scan_open, scan_next};
