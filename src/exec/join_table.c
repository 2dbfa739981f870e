/* exec/join_table.c: fills a hash join's table: with the whole build side, or with one piece of it after another. */
#include "exec/join.h"
#include "exec/key_feed.h"
#include "plan/expr_walk.h"

enum {
    PART_GROWTH = 16,
    MAX_PART_ROWS = 50000,
    INDEX_BYTES_PER_ROW = 32, /* slots, a link and a hash */
};

static bool hashes_test(const Join *join) { return join->table->key_count > join->plain_key_count; }

/* Where only a key's presence counts, one row for each is enough; and without keys, one row in all. */
static bool needs_only_keys(const Join *join) {
    return !join->gives_pairs && !join->builds_left && join->residual.evaluator == NULL &&
           (join->test.evaluator == NULL || hashes_test(join));
}

static bool pull_build_rows(Join *join, Batch *out, Error *error) {
    return overflow_pull(join->overflow, BUILD_SIDE, &join->build_row, join->build_input, out, error);
}

/* Stops at the end, when a part is complete, or when memory is full. */
static bool read_rows(Join *join, Error *error) {
    KeyTable *table = join->table;
    RowStore *store = table->store;
    bool only_keys = needs_only_keys(join);
    size_t index_bytes = (size_t)INDEX_BYTES_PER_ROW * (!only_keys + (hashes_test(join) ? 2 : 0));
    while (!join->overflow->is_full && (join->part_rows == 0 || store->count < join->part_rows)) {
        Batch batch;
        if (only_keys && table->key_count == 0 && store->count > 0) operator_stop(join->build_input);
        TRY(pull_build_rows(join, &batch, error));
        if (batch.row_count == 0) break;
        TRY(only_keys ? key_table_keep_new(table, batch.columns, &batch, join->passed, error)
                      : row_store_append(store, batch.columns, selection_of(&batch), error));
        overflow_note_size(join->overflow, key_table_size(table) + store->count * index_bytes);
    }
    return true;
}

/* ---- Partitions ---- */

/* The keys of a mark's test take no part, as a NULL among them meets every value. */
static bool put_rows(Join *join, size_t side, const Batch *rows, Error *error) {
    KeyTable plain = {join->table->store, join->plain_key_count};
    return overflow_put(join->overflow, side, &plain, rows->columns, rows, error);
}

static bool put_stored_rows(Join *join, Error *error) {
    const RowStore *store = join->table->store;
    BatchBuffer buffer;
    TRY(batch_buffer_init_like(&buffer, join->build_row.vectors, store->column_count, join->scratch, error));
    for (size_t done = 0; done < store->count; done += BATCH_CAPACITY) {
        Batch rows = batch_buffer_rows(&buffer, MIN(store->count - done, BATCH_CAPACITY));
        TRY(cancel_check(operator_cancel(join->op), error) && batch_buffer_reserve(&buffer, rows.row_count, error));
        for (size_t i = 0; i < buffer.count; i++) row_store_read(store, i, done, rows.row_count, &buffer.vectors[i]);
        TRY(put_rows(join, BUILD_SIDE, &rows, error));
    }
    return true;
}

static void empty_table(Join *join) {
    key_table_clear(join->table);
    arena_reset(join->scratch);
    claim_release(&join->overflow->claim);
    join->overflow->is_full = false;
}

/* Puts both sides aside, whole. */
static bool partition(Join *join, Error *error) {
    if (!join->overflow->is_reading)
        TRY(projection_append_columns(&join->probe_keys, join->probe_keys.input_columns, error));
    join->op->forgets = true;
    join->part_rows = 0;
    TRY(put_stored_rows(join, error));
    empty_table(join);
    for (Batch rows = {.row_count = 1}; rows.row_count > 0;)
        TRY(pull_build_rows(join, &rows, error) && put_rows(join, BUILD_SIDE, &rows, error));
    for (Batch rows = {.row_count = 1}; rows.row_count > 0;) {
        TRY(overflow_pull(join->overflow, PROBE_SIDE, &join->probe_keys, join->probe_input, &rows, error));
        TRY(put_rows(join, PROBE_SIDE, &rows, error));
    }
    return true;
}

static bool start_chunks(Join *join, Error *error) {
    if (join->chunk_arena == NULL) TRY(join->chunk_arena = operator_paged_scratch(join->op, error));
    arena_reset(join->chunk_arena);
    join->chunk_verdicts = arena_alloc(join->chunk_arena, (size_t)join->overflow->row_counts[PROBE_SIDE], error);
    return join->chunk_verdicts != NULL;
}

/* ---- Building ---- */

static bool has_null_test_key(const RowStore *store, RowId id, const void *context) {
    const Join *join = context;
    for (size_t i = join->plain_key_count; i < join->table->key_count; i++) {
        if (stored_cell(&store->columns[i], row_store_row(store, id)) == NULL) return true;
    }
    return false;
}

static KeyTable *index_by_plain_keys(Join *join, RowTest *test, Error *error) {
    KeyTable *table = key_table_over(join->table->store, join->plain_key_count, join->scratch, error);
    TRY(table && key_table_index(table, test, join, operator_context(join->op)->environment, error));
    return table;
}

static bool index_rows(Join *join, Error *error) {
    KeyTable *table = join->table;
    if (!needs_only_keys(join)) TRY(key_table_index(table, NULL, NULL, operator_context(join->op)->environment, error));
    if (hashes_test(join)) {
        TRY(join->by_plain_keys = index_by_plain_keys(join, NULL, error));
        TRY(join->with_null_test_key = index_by_plain_keys(join, has_null_test_key, error));
    }
    if (join->sweeps) TRY(join->build_verdicts = arena_alloc(join->scratch, table->store->count, error));
    return true;
}

bool join_build(Join *join, Error *error) {
    Overflow *overflow = join->overflow;
    for (;;) {
        bool found;
        TRY(read_rows(join, error));
        if (!overflow->is_full || (overflow->is_reading && (overflow->is_skewed || join->chunk_verdicts != NULL)))
            break;
        TRY(partition(join, error) && overflow_advance(overflow, &found, error));
    }
    join->has_more_chunks = overflow->is_full;
    if (join->has_more_chunks && join->chunk_verdicts == NULL) TRY(start_chunks(join, error));
    join->probed_count = 0;
    return index_rows(join, error);
}

bool join_advance(Join *join, bool *found, Error *error) {
    Overflow *overflow = join->overflow;
    size_t count = join->table->store->count;
    *found = overflow->is_reading || (!join->build_input->has_ended && !key_feed_has_enough(join->op));
    if (!*found) return true;
    empty_table(join);
    if (join->has_more_chunks) {
        overflow_rewind(overflow, PROBE_SIDE);
        return true;
    }
    join->chunk_verdicts = NULL;
    if (overflow->is_reading) return overflow_advance(overflow, found, error);
    /* After a part that the source did not look up, or a large one, the rest is read whole. */
    join->part_rows = join->was_looked_up && count < MAX_PART_ROWS / PART_GROWTH ? count * PART_GROWTH : 0;
    join->was_looked_up = false;
    operator_reset(join->probe_input, EVERYTHING_CHANGED);
    return true;
}

bool join_pull_probe_rows(Join *join, Error *error) {
    Batch *probe = &join->probe;
    if (join->overflow->is_reading) {
        TRY(overflow_read(join->overflow, PROBE_SIDE, probe, error));
        join->keys = probe->columns;
        if (probe->row_count > 0) probe->columns += join->table->key_count;
    } else {
        TRY(operator_next(join->probe_input, probe, error));
        if (probe->row_count > 0) TRY(projection_run(&join->probe_keys, probe, error));
        join->keys = join->probe_keys.vectors;
    }
    if (join->chunk_verdicts != NULL) {
        join->probe_verdicts = join->chunk_verdicts + join->probed_count;
        join->probed_count += probe->row_count;
        pager_trim(join->chunk_arena->pager);
    } else {
        join->probe_verdicts = memset(join->batch_verdicts, VERDICT_NONE, batch_extent(probe));
    }
    return true;
}

const KeyTable *join_built_table(const Operator *op, const Expr *key, size_t *column) {
    const Join *join = op->state;
    if (join == NULL || join->phase != JOIN_PROBING || op->repeats || join->overflow->is_reading) return NULL;
    for (*column = 0; *column < join->plain_key_count; ++*column) {
        if (expr_equal(join->build_keys.items[*column], key)) return join->table;
    }
    return NULL;
}

bool join_can_share_table(const Operator *op, const Operator *input) {
    const Join *join = op->state;
    return input == join->probe_input && join->phase == JOIN_PROBING && join->build_input->has_ended && !join->sweeps &&
           !join->overflow->is_reading;
}
