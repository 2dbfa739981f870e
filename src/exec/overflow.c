#include "exec/overflow.h"

#include "base/memory.h"
#include "source/memory/spool.h"

enum {
    MOST_PARTITIONS = 64,
    FEW_PARTITIONS = 16, /* under a limit that leaves little for their blocks */
    LEAST_BLOCK = 2048,
    MOST_BLOCK = 128 * 1024,
    BLOCKS_SHARE = 32, /* the open blocks of one side take this fraction of the limit */
};

typedef struct Partition {
    Spool *rows[OVERFLOW_SIDES]; /* NULL while it has none */
    uint64_t row_counts[OVERFLOW_SIDES];
} Partition;

/* What one pass has put aside. */
typedef struct Level {
    Arena arena;
    TempFile file;
    size_t depth, block_bytes;
    Partition partitions[MOST_PARTITIONS];
    size_t count, next;
    uint64_t row_counts[OVERFLOW_SIDES];
    struct Level *older;
} Level;

static void free_level(Level *level) {
    if (level == NULL) return;
    arena_free(&level->arena);
    temp_file_close(&level->file);
    free(level);
}

static void drop_newest(Overflow *overflow) {
    Level *level = overflow->written;
    overflow->written = level->older;
    free_level(level);
}

static void free_overflow(void *object) {
    Overflow *overflow = object;
    arena_free(&overflow->pass);
    claim_release(&overflow->claim);
    free_level(overflow->writing);
    while (overflow->written != NULL) drop_newest(overflow);
}

Overflow *overflow_create(Operator *op, Arena *arena, Error *error) {
    Overflow *overflow = arena_alloc(arena, sizeof *overflow, error);
    TRY(overflow);
    *overflow = (Overflow){op, .claim = {operator_budget(op)}};
    return arena_defer(arena, free_overflow, overflow, error) ? overflow : NULL;
}

void overflow_note_size(Overflow *overflow, size_t bytes) {
    operator_holds(overflow->op, bytes);
    overflow->is_full |= !claim_hold(&overflow->claim, bytes);
}

static bool start_level(Overflow *overflow, Error *error) {
    Level *level = overflow->writing = memory_alloc(1, sizeof *level, error);
    TRY(level);
    size_t room = budget_memory_limit(overflow->claim.budget) / BLOCKS_SHARE;
    level->file = operator_temp_file(overflow->op);
    level->depth = overflow->written != NULL ? overflow->written->depth + 1 : 0;
    level->count = room / MOST_PARTITIONS >= (size_t)4 * LEAST_BLOCK ? MOST_PARTITIONS : FEW_PARTITIONS;
    level->block_bytes = MIN(MAX(room / level->count, LEAST_BLOCK), MOST_BLOCK);
    return true;
}

static bool add_to_partition(Level *level, Partition *partition, size_t side, const Batch *rows, Error *error) {
    if (partition->rows[side] == NULL) {
        TRY(partition->rows[side] = spool_create_in(&level->file, rows->columns, rows->column_count, level->block_bytes,
                                                    &level->arena, error));
    }
    partition->row_counts[side] += rows->row_count;
    level->row_counts[side] += rows->row_count;
    return spool_add_batch(partition->rows[side], rows, error);
}

bool overflow_put(Overflow *overflow, size_t side, const KeyTable *table, const Vector *keys, const Batch *rows,
                  Error *error) {
    if (rows->row_count == 0) return true;
    TRY(overflow->writing != NULL || start_level(overflow, error));
    Level *level = overflow->writing;
    uint32_t targets[BATCH_CAPACITY];
    RowIndex grouped[BATCH_CAPACITY], ends[MOST_PARTITIONS + 1] = {0};
    key_table_hash(table, keys, selection_of(rows), targets);
    SELECTION_EACH (row, selection_of(rows)) {
        /* Mixed anew for each depth, so that it has nothing to do with a table's slots or an earlier partitioning. */
        targets[row] = (uint32_t)(hash_int(targets[row] | (uint64_t)level->depth << 32) >> 40 & (level->count - 1));
        ends[targets[row] + 1]++;
    }
    for (size_t i = 1; i < level->count; i++) ends[i] = (RowIndex)(ends[i] + ends[i - 1]);
    SELECTION_EACH (row, selection_of(rows)) grouped[ends[targets[row]]++] = (RowIndex)row;
    for (size_t i = 0, start = 0; i < level->count; start = ends[i++]) {
        Batch part = {rows->columns, rows->column_count, grouped + start, ends[i] - start};
        if (part.row_count > 0) TRY(add_to_partition(level, &level->partitions[i], side, &part, error));
    }
    return true;
}

bool overflow_sift(Overflow *overflow, size_t side, const KeyTable *table, const Vector *keys, Batch *rows, RowId *ids,
                   RowIndex *room, Error *error) {
    RowIndex unknown[BATCH_CAPACITY];
    Batch rest = {rows->columns, rows->column_count, unknown};
    size_t known = 0;
    key_table_find(table, keys, selection_of(rows), ids);
    SELECTION_EACH (row, selection_of(rows)) {
        room[known] = unknown[rest.row_count] = (RowIndex)row;
        known += ids[row] != NO_ROW;
        rest.row_count += ids[row] == NO_ROW;
    }
    batch_select(rows, (Selection){room, known});
    return overflow_put(overflow, side, table, keys, &rest, error);
}

static bool finish_level(Overflow *overflow, Error *error) {
    Level *level = overflow->writing;
    overflow->writing = NULL;
    level->older = overflow->written;
    overflow->written = level;
    for (size_t i = 0; i < level->count; i++) {
        for (size_t side = 0; side < OVERFLOW_SIDES; side++) {
            Spool *rows = level->partitions[i].rows[side];
            TRY(rows == NULL || spool_finish(rows, error));
        }
    }
    return true;
}

/* The newest level comes first, so that few files are open at once. */
static const Partition *next_partition(Overflow *overflow) {
    for (; overflow->written != NULL; drop_newest(overflow)) {
        for (Level *level = overflow->written; level->next < level->count;) {
            const Partition *partition = &level->partitions[level->next++];
            if (partition->row_counts[0] + partition->row_counts[1] > 0) return partition;
        }
    }
    return NULL;
}

bool overflow_advance(Overflow *overflow, bool *found, Error *error) {
    arena_free(&overflow->pass);
    claim_release(&overflow->claim);
    overflow->is_full = false;
    overflow->is_reading = true;
    overflow->readers[0] = overflow->readers[1] = NULL;
    TRY(overflow->writing == NULL || finish_level(overflow, error));
    const Partition *partition = next_partition(overflow);
    *found = partition != NULL;
    if (partition == NULL) return true;
    overflow->is_skewed = partition->row_counts[0] > overflow->written->row_counts[0] / 4 * 3;
    for (size_t side = 0; side < OVERFLOW_SIDES; side++) {
        overflow->row_counts[side] = partition->row_counts[side];
        if (partition->rows[side] != NULL)
            TRY(overflow->readers[side] = spool_open(partition->rows[side], &overflow->pass, error));
    }
    return true;
}

bool overflow_read(Overflow *overflow, size_t side, Batch *out, Error *error) {
    *out = (Batch){.rows = batch_all_rows};
    return cancel_check(operator_cancel(overflow->op), error) &&
           (overflow->readers[side] == NULL || spool_read(overflow->readers[side], out, error));
}

void overflow_rewind(Overflow *overflow, size_t side) {
    if (overflow->readers[side] != NULL) spool_rewind(overflow->readers[side]);
}
