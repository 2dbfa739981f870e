/* exec/merge.c: a tournament: each node remembers the loser of its match, so a new row plays one match on each level.
 */
#include "exec/merge.h"

typedef struct Run {
    SpoolReader *reader;
    Batch rows; /* none once it has ended */
    size_t at;
} Run;

struct Merge {
    Run *runs;
    size_t count;
    size_t *losers; /* node n has children 2n and 2n + 1; run i is leaf count + i */
    size_t winner;
    SortOrder order;
    CellType *types; /* of the keys */
    BatchBuffer *output;
};

static inline const void *key_cell(const Run *run, size_t column) {
    return batch_cell(&run->rows.columns[column], run->at);
}

static inline bool beats(const Merge *merge, size_t a, size_t b) {
    const Run *left = &merge->runs[a], *right = &merge->runs[b];
    if (left->rows.row_count == 0 || right->rows.row_count == 0) return right->rows.row_count == 0;
    for (size_t i = 0; i < merge->order.count; i++) {
        SortColumn key = merge->order.keys[i];
        int sign =
            sort_compare_cells(merge->types[i], key.direction, key_cell(left, key.column), key_cell(right, key.column));
        if (sign != 0) return sign < 0;
    }
    return a < b;
}

static size_t play(Merge *merge, size_t node) {
    if (node >= merge->count) return node - merge->count;
    size_t left = play(merge, 2 * node), right = play(merge, 2 * node + 1);
    bool left_wins = beats(merge, left, right);
    merge->losers[node] = left_wins ? right : left;
    return left_wins ? left : right;
}

/* After the winner has moved to its next row. */
static void replay(Merge *merge) {
    size_t winner = merge->winner;
    for (size_t node = (merge->count + winner) / 2; node > 0; node /= 2) {
        size_t other = merge->losers[node];
        if (!beats(merge, other, winner)) continue;
        merge->losers[node] = winner;
        winner = other;
    }
    merge->winner = winner;
}

Merge *merge_open(List spools, SortOrder order, BatchBuffer *output, Arena *arena, Error *error) {
    Merge *merge =
        arena_copy(arena, &(Merge){.count = spools.count, .order = order, .output = output}, sizeof *merge, error);
    TRY(merge && (merge->runs = arena_array(arena, spools.count, sizeof(Run), error)));
    TRY(merge->losers = arena_array(arena, spools.count, sizeof(size_t), error));
    TRY(merge->types = arena_array(arena, order.count, sizeof(CellType), error));
    for (size_t i = 0; i < order.count; i++) merge->types[i] = cell_type(output->vectors[order.keys[i].column].type);
    LIST_EACH (Spool, spool, spools) {
        Run *run = &merge->runs[spool_at];
        TRY((run->reader = spool_open(spool, arena, error)) && spool_read(run->reader, &run->rows, error));
    }
    merge->winner = play(merge, 1);
    return merge;
}

/* The output points into the runs' blocks, so a batch ends where one of those does. */
bool merge_next(Merge *merge, Batch *out, Error *error) {
    Run *run = &merge->runs[merge->winner];
    if (run->rows.row_count > 0 && run->at == run->rows.row_count) {
        run->at = 0;
        TRY(spool_read(run->reader, &run->rows, error));
        replay(merge);
    }
    size_t count = 0;
    while (count < BATCH_CAPACITY && (run = &merge->runs[merge->winner])->rows.row_count > 0) {
        for (size_t i = 0; i < merge->output->count; i++) {
            Vector *to = &merge->output->vectors[i];
            const Vector *from = &run->rows.columns[i];
            to->nulls[count] = from->nulls[run->at];
            cell_copy(storage_width(to->storage), vector_cell(to, count), vector_cell(from, run->at));
        }
        count++;
        if (++run->at == run->rows.row_count) break;
        replay(merge);
    }
    *out = batch_buffer_rows(merge->output, count);
    return true;
}
