/* exec/cte.c: rows that are stored to be read again: a WITH query's, a recursion's work table, and the replay of an
 * input that is the same in every round. They are paged, so any number fit. */
#include "exec/key_table.h"
#include "exec/projection.h"

/* The state of every provider starts with one. */
typedef struct KeptRows {
    Operator *owner;
    Operator *source; /* pulled only as far as a reader needs; NULL if the owner fills the store */
    List columns;
    RowStore *store;
} KeptRows;

typedef struct Reader {
    KeptRows *kept;
    size_t *positions;
    BatchBuffer output;
    size_t done;
} Reader;

static RowStore *store_for(Operator *op, List columns, Error *error) {
    BatchBuffer like;
    TRY(batch_buffer_init(&like, columns, &op->arena, error));
    return operator_paged_store(op, like.vectors, like.count, error);
}

static bool kept_rows_open(KeptRows *kept, Operator *owner, Operator *source, List columns, Error *error) {
    *kept = (KeptRows){owner, source, columns, store_for(owner, columns, error)};
    return kept->store != NULL;
}

static bool reader_open(Reader *reader, Operator *op, KeptRows *kept, List columns, Error *error) {
    reader->kept = kept;
    TRY(reader->positions = columns_locate(columns, kept->columns, &op->arena, error));
    return batch_buffer_init(&reader->output, columns, &op->arena, error);
}

/* The state of a CTE scan or a replay starts with its reader. */
static bool reader_next(Operator *op, Batch *out, Error *error) {
    Reader *reader = op->state;
    KeptRows *kept = reader->kept;
    if (reader->done == kept->store->count && kept->source != NULL) {
        Batch more;
        TRY(operator_next(kept->source, &more, error));
        TRY(row_store_append(kept->store, more.columns, selection_of(&more), error));
        operator_holds(kept->owner, pager_heap_bytes(kept->owner->pager));
    }
    size_t count = MIN(kept->store->count - reader->done, op->execution->batch_rows);
    if (count == 0) return true;
    TRY(batch_buffer_reserve(&reader->output, count, error));
    for (size_t i = 0; i < reader->output.count; i++) {
        row_store_read(kept->store, reader->positions[i], reader->done, count, &reader->output.vectors[i]);
    }
    reader->done += count;
    *out = batch_buffer_rows(&reader->output, count);
    operator_pace(op, out);
    return true;
}

static bool with_open(Operator *op, Error *error) {
    return kept_rows_open(op->state, op, op->inputs[0], operator_input_columns(op, 0), error) &&
           operator_produces(op, operator_input_columns(op, 1), error);
}

static bool with_next(Operator *op, Batch *out, Error *error) { return operator_next(op->inputs[1], out, error); }

const OperatorOps with_operator = {sizeof(KeptRows), with_open, with_next, operator_rewind_nothing};

static bool cte_scan_open(Operator *op, Error *error) {
    return reader_open(op->state, op, op->provider->state, op->plan->cte_columns, error);
}

/* The provider may have been opened anew since the last round. */
static bool cte_scan_next(Operator *op, Batch *out, Error *error) {
    ((Reader *)op->state)->kept = op->provider->state;
    return reader_next(op, out, error);
}

static void reader_rewind(Operator *op) { ((Reader *)op->state)->done = 0; }

const OperatorOps cte_scan_operator = {sizeof(Reader), cte_scan_open, cte_scan_next, reader_rewind};

typedef struct Replay {
    Reader reader;
    KeptRows kept;
} Replay;

static bool replay_open(Operator *op, Error *error) {
    Replay *replay = op->state;
    return kept_rows_open(&replay->kept, op, op->inputs[0], op->plan->columns, error) &&
           reader_open(&replay->reader, op, &replay->kept, op->plan->columns, error);
}

const OperatorOps replay_operator = {sizeof(Replay), replay_open, reader_next, reader_rewind};

typedef struct Recursion {
    KeptRows last_round;
    RowStore *this_round;
    Projection branches[2];
    size_t branch;  /* 0 during the first round */
    KeyTable *seen; /* NULL with UNION ALL */
    RowIndex *unseen;
} Recursion;

static bool recursive_open(Operator *op, Error *error) {
    Recursion *recursion = op->state;
    List columns = op->plan->columns;
    TRY(kept_rows_open(&recursion->last_round, op, NULL, columns, error));
    TRY(recursion->this_round = store_for(op, columns, error));
    for (size_t i = 0; i < COUNT_OF(recursion->branches); i++)
        TRY(projection_of_branch(op, i, &recursion->branches[i], error));
    if (op->plan->keeps_duplicates) return true;
    TRY(recursion->unseen = operator_batch_array(op, sizeof(RowIndex), error));
    TRY(recursion->seen = key_table_over(store_for(op, columns, error), columns.count, &op->arena, error));
    return true;
}

static void start_round(Operator *op) {
    Recursion *recursion = op->state;
    RowStore *finished = recursion->this_round;
    operator_holds(op, pager_heap_bytes(op->pager));
    operator_reset(op->inputs[1], op->work_table);
    recursion->this_round = recursion->last_round.store;
    recursion->last_round.store = finished;
    recursion->branch = 1;
    row_store_clear(recursion->this_round);
}

static bool recursive_next(Operator *op, Batch *out, Error *error) {
    Recursion *recursion = op->state;
    do {
        TRY(projection_pull(&recursion->branches[recursion->branch], op->inputs[recursion->branch], out, error));
        if (out->row_count == 0) {
            if (recursion->this_round->count == 0) return true;
            start_round(op);
        } else if (recursion->seen != NULL) {
            TRY(key_table_keep_new(recursion->seen, out->columns, out, recursion->unseen, error));
        }
    } while (out->row_count == 0);
    return row_store_append(recursion->this_round, out->columns, selection_of(out), error);
}

const OperatorOps recursive_operator = {sizeof(Recursion), recursive_open, recursive_next};
