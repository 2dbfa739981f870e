#include "exec/sorted_rows.h"

#include "base/memory.h"
#include "exec/merge.h"

enum {
    SORT_BYTES_PER_ROW = 28, /* what sort_rows needs */
    LEAST_BLOCK = 4096,
    MOST_BLOCK = 256 * 1024,
    BLOCKS_PER_LIMIT = 1024,
    LEAST_FAN_IN = 4,
    MOST_FAN_IN = 256,
};

/* Sorted runs, in the order of their rows' arrival. */
typedef struct Runs {
    Arena arena;
    TempFile file;
    List spools;
    size_t row_bytes; /* in the run whose rows are widest */
} Runs;

static void free_runs(Runs *runs) {
    if (runs == NULL) return;
    arena_free(&runs->arena);
    temp_file_close(&runs->file);
    free(runs);
}

static void free_sorted(void *object) {
    SortedRows *sorted = object;
    free(sorted->ids);
    arena_free(&sorted->merge_arena);
    free_runs(sorted->runs);
    claim_release(&sorted->claim);
}

SortedRows *sorted_rows_create(Operator *op, const Vector *like, size_t column_count, SortOrder order, Arena *arena,
                               Error *error) {
    SortedRows *sorted = arena_alloc(arena, sizeof *sorted, error);
    TRY(sorted);
    *sorted = (SortedRows){op, order, row_store_create(like, column_count, 0, arena, error), {operator_budget(op)}};
    TRY(sorted->store && batch_buffer_init_like(&sorted->output, like, column_count, arena, error));
    return arena_defer(arena, free_sorted, sorted, error) ? sorted : NULL;
}

static size_t block_bytes(const SortedRows *sorted) {
    return MIN(MAX(budget_memory_limit(sorted->claim.budget) / BLOCKS_PER_LIMIT, LEAST_BLOCK), MOST_BLOCK);
}

static bool sort_stored(SortedRows *sorted, Error *error) {
    free(sorted->ids);
    sorted->done = 0;
    sorted->ids = sort_rows(sorted->store, sorted->order, operator_cancel(sorted->op), error);
    return sorted->ids != NULL;
}

static bool next_stored(SortedRows *sorted, Batch *out, Error *error) {
    size_t count = MIN(sorted->store->count - sorted->done, BATCH_CAPACITY);
    const RowId *ids = sorted->ids + sorted->done;
    TRY(batch_buffer_reserve(&sorted->output, count, error));
    row_store_prefetch(sorted->store, ids, count);
    for (size_t i = 0; i < sorted->output.count; i++)
        row_store_gather(sorted->store, i, ids, selection_first(count), &sorted->output.vectors[i]);
    sorted->done += count;
    *out = batch_buffer_rows(&sorted->output, count);
    return true;
}

bool sorted_rows_next(SortedRows *sorted, Batch *out, Error *error) {
    TRY(cancel_check(operator_cancel(sorted->op), error));
    return sorted->merge != NULL ? merge_next(sorted->merge, out, error) : next_stored(sorted, out, error);
}

static bool start_runs(SortedRows *sorted, Error *error) {
    TRY(sorted->runs = memory_alloc(1, sizeof(Runs), error));
    sorted->runs->file = operator_temp_file(sorted->op);
    return true;
}

/* Makes a run of what sorted_rows_next would give. */
static bool write_run(SortedRows *sorted, Error *error) {
    Runs *runs = sorted->runs;
    Spool *run = spool_create_in(&runs->file, sorted->output.vectors, sorted->output.count, block_bytes(sorted),
                                 &runs->arena, error);
    TRY(list_push_made(&runs->arena, &runs->spools, run, error));
    size_t count = 0;
    for (Batch rows = {.row_count = 1}; rows.row_count > 0; count += rows.row_count)
        TRY(sorted_rows_next(sorted, &rows, error) && spool_add_batch(run, &rows, error));
    runs->row_bytes = MAX(runs->row_bytes, (size_t)(spool_size(run) / MAX(count, 1)));
    return spool_finish(run, error);
}

static bool spill(SortedRows *sorted, Error *error) {
    TRY((sorted->runs != NULL || start_runs(sorted, error)) && sort_stored(sorted, error) && write_run(sorted, error));
    free(sorted->ids);
    sorted->ids = NULL;
    row_store_release(sorted->store);
    claim_release(&sorted->claim);
    return true;
}

bool sorted_rows_add(SortedRows *sorted, const Vector *columns, Selection rows, Error *error) {
    TRY(row_store_append(sorted->store, columns, rows, error));
    sorted->count += rows.count;
    size_t bytes = row_store_size(sorted->store) + sorted->store->count * SORT_BYTES_PER_ROW;
    operator_holds(sorted->op, bytes);
    return claim_hold(&sorted->claim, bytes) || spill(sorted, error);
}

bool sorted_rows_drain(SortedRows *sorted, Projection *projection, Operator *input, Error *error) {
    for (;;) {
        Batch rows;
        TRY(projection_pull(projection, input, &rows, error));
        if (rows.row_count == 0) return true;
        TRY(sorted_rows_add(sorted, rows.columns, selection_of(&rows), error));
    }
}

static bool start_merge(SortedRows *sorted, List spools, Error *error) {
    arena_free(&sorted->merge_arena);
    TRY(batch_buffer_reserve(&sorted->output, BATCH_CAPACITY, error));
    sorted->merge = merge_open(spools, sorted->order, &sorted->output, &sorted->merge_arena, error);
    return sorted->merge != NULL;
}

/* Replaces the runs by fewer and longer ones. */
static bool merge_runs(SortedRows *sorted, size_t fan_in, Error *error) {
    Runs *shorter = sorted->runs;
    List spools = shorter->spools;
    bool merged = start_runs(sorted, error);
    for (size_t first = 0; merged && first < spools.count; first += fan_in) {
        merged = start_merge(sorted, (List){spools.items + first, MIN(spools.count - first, fan_in)}, error) &&
                 write_run(sorted, error);
    }
    arena_free(&sorted->merge_arena);
    free_runs(shorter);
    return merged;
}

bool sorted_rows_finish(SortedRows *sorted, Error *error) {
    if (sorted->runs == NULL) return sort_stored(sorted, error);
    if (sorted->store->count > 0) TRY(spill(sorted, error));
    size_t run_bytes = 3 * block_bytes(sorted) + sorted->runs->row_bytes; /* a block, and the vectors made from it */
    size_t fan_in = MIN(MAX(budget_memory_limit(sorted->claim.budget) / 4 / run_bytes, LEAST_FAN_IN), MOST_FAN_IN);
    while (sorted->runs->spools.count > fan_in) TRY(merge_runs(sorted, fan_in, error));
    claim_hold(&sorted->claim, sorted->runs->spools.count * run_bytes);
    return start_merge(sorted, sorted->runs->spools, error);
}
