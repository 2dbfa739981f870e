/* catalog/partitions/select.c: partitions_select.
 *
 * The index gives candidates, from the rotation of the keys that the condition narrows most. The condition itself then
 * decides, so the ranges need only be wide enough. */
#include "catalog/partitions/ranges.h"

enum { PAGE_ROWS = 512, MOST_PREFIXES = 20000 };

typedef struct Selector {
    const Table *table;
    const PartitionFilter *filter;
    Builder builder; /* for what lasts as long as the selector */
    IndexCursor cursor;
    List *ranges; /* of KeyRange, for each key */
    Evaluator *test;
    Batch batch;
    Arena *arena; /* the caller's */
    PartitionSelection *out;
    Map unpublished; /* by name */
} Selector;

/* Gives the index of each Partition of the page that passes, or for which the condition raises an error. */
static bool test_page(Selector *selector, List page, RowIndex *rows, size_t *count, Error *error) {
    Batch *batch = &selector->batch;
    batch->row_count = page.count;
    LIST_EACH (const Partition, partition, page) {
        for (size_t i = 0; i < batch->column_count; i++)
            vector_set(&batch->columns[i], partition_at, &partition->keys[i]);
    }
    if (evaluator_select(selector->test, batch, rows, count, error)) return true;
    TRY(error_is_of_values(error));
    selector->out->is_undecided = true;
    *count = 0;
    for (size_t i = 0; i < page.count; i++) {
        size_t passed = 0;
        RowIndex ignored;
        Batch one = {batch->columns, batch->column_count, &batch_all_rows[i], 1};
        bool is_known = evaluator_select(selector->test, &one, &ignored, &passed, error);
        TRY(is_known || error_is_of_values(error));
        if (!is_known || passed > 0) rows[(*count)++] = (RowIndex)i;
    }
    return true;
}

static bool read_candidates(Selector *selector, Error *error) {
    Arena *scratch = &selector->cursor.page;
    for (;;) {
        List rows, page = {0};
        RowIndex passed[PAGE_ROWS];
        size_t count = 0;
        TRY(index_read(&selector->cursor, PAGE_ROWS, &rows, error));
        if (rows.count == 0) return true;
        LIST_EACH (const char *, row, rows)
            TRY(list_push_made(scratch, &page, partition_from_row(selector->table, row, scratch, error), error));
        TRY(test_page(selector, page, passed, &count, error));
        for (size_t i = 0; i < count; i++) {
            const char *const *row = rows.items[passed[i]];
            if (map_get(&selector->unpublished, text_of(row[0])) != NULL) continue;
            TRY(list_push_made(selector->arena, &selector->out->partitions,
                               partition_from_row(selector->table, row, selector->arena, error), error));
        }
    }
}

static List ranges_at(const Selector *selector, size_t rotation, size_t depth) {
    return selector->ranges[(rotation + depth) % selector->batch.column_count];
}

/* How many of a rotation's keys a search can use: those that are held to single values, and one more. */
static size_t usable_depth(const Selector *selector, size_t rotation, double *share) {
    size_t depth = 0, prefixes = 1;
    for (*share = 1; depth < selector->batch.column_count; depth++) {
        List ranges = ranges_at(selector, rotation, depth);
        if (depth > 0 && (key_ranges_are_open(ranges) || prefixes * ranges.count > MOST_PREFIXES)) break;
        prefixes *= ranges.count;
        bool are_points = key_ranges_are_points(ranges);
        /* Guesses, which only rank the rotations. */
        if (!key_ranges_are_open(ranges))
            *share *= are_points ? (double)ranges.count / (double)(ranges.count + 100) : 0.3;
        if (!are_points) return depth + 1;
    }
    return depth;
}

static size_t choose_rotation(const Selector *selector, size_t *depth) {
    size_t best = 0;
    double least = 2;
    for (size_t rotation = 0; rotation < selector->batch.column_count; rotation++) {
        double share;
        size_t usable = usable_depth(selector, rotation, &share);
        if (share >= least) continue;
        least = share;
        best = rotation;
        *depth = usable;
    }
    return best;
}

/* Gives the cursor each range of the key at `depth - 1`, under each combination of values of the keys before it. */
static bool add_ranges(Selector *selector, const char *prefix, size_t level, size_t depth, Error *error) {
    Arena *arena = selector->builder.arena;
    List ranges = ranges_at(selector, selector->cursor.rotation, level);
    LIST_EACH (const KeyRange, range, ranges) {
        KeyRange whole = {arena_printf(arena, error, "%s%s", prefix, range->low),
                          arena_printf(arena, error, "%s%s", prefix, range->high)};
        TRY(whole.low && whole.high);
        TRY(level + 1 < depth ? add_ranges(selector, whole.low, level + 1, depth, error)
                              : list_push_made(arena, &selector->cursor.ranges,
                                               arena_copy(arena, &whole, sizeof whole, error), error));
    }
    return true;
}

/* Testing a key's distinct values pays where they are fewer than the partitions, and nothing else narrows those. */
static bool find_ranges(Selector *selector) {
    size_t count = selector->batch.column_count;
    bool is_narrowed = count == 1;
    for (size_t key = 0; key < count; key++) {
        TRY(key_ranges_find(selector->table, selector->filter, key, false, &selector->builder, &selector->ranges[key]));
        is_narrowed |= !key_ranges_are_open(selector->ranges[key]);
    }
    for (size_t key = 0; key < count && !is_narrowed; key++)
        TRY(key_ranges_find(selector->table, selector->filter, key, true, &selector->builder, &selector->ranges[key]));
    return true;
}

static bool select_stored(Selector *selector, Error *error) {
    size_t depth = 1;
    TRY(find_ranges(selector));
    selector->cursor.rotation = choose_rotation(selector, &depth);
    return add_ranges(selector, "", 0, depth, error) && read_candidates(selector, error);
}

static bool select_unpublished(Selector *selector, List all, Error *error) {
    LIST_EACH (const Partition, partition, all)
        TRY(map_put(selector->builder.arena, &selector->unpublished, text_of(partition->name), partition, error));
    for (size_t done = 0; done < all.count; done += PAGE_ROWS) {
        List page = {all.items + done, MIN(all.count - done, PAGE_ROWS)};
        RowIndex passed[PAGE_ROWS];
        size_t count = 0;
        TRY(test_page(selector, page, passed, &count, error));
        for (size_t i = 0; i < count; i++) {
            const Partition *own = page.items[passed[i]];
            /* A cursor may outlive the transaction. */
            Partition *copy = partition_make(selector->table, own->keys, selector->arena, error);
            TRY(copy && (copy->folder = arena_strdup(selector->arena, own->folder, error)));
            copy->rows = own->rows;
            TRY(list_push(selector->arena, &selector->out->partitions, copy, error));
        }
    }
    return true;
}

static bool prepare(Selector *selector, const PartitionFilter *filter, Arena *scratch, Error *error) {
    size_t count = filter->keys.count;
    selector->batch = (Batch){arena_array(scratch, count, sizeof(Vector), error), count, batch_all_rows};
    TRY(selector->batch.columns && (selector->ranges = arena_array(scratch, count, sizeof(List), error)));
    LIST_EACH (const Column, key, filter->keys)
        TRY(vector_init(&selector->batch.columns[key_at], key->type.id, PAGE_ROWS, scratch, error));
    return (selector->test = evaluator_create(filter->context, filter->condition, filter->keys, scratch, error)) !=
           NULL;
}

bool partitions_select(const Table *table, const PartitionFilter *filter, Arena *arena, PartitionSelection *out,
                       Error *error) {
    Arena scratch = {0};
    Builder builder = {&scratch, filter->context->environment->functions, error};
    Selector selector = {table,          filter,    builder, {table, filter->context->environment->cancel},
                         .arena = arena, .out = out};
    *out = (PartitionSelection){0};
    bool done = prepare(&selector, filter, &scratch, error) &&
                select_unpublished(&selector, filter->unpublished, error) && select_stored(&selector, error);
    arena_free(&selector.cursor.page);
    arena_free(&scratch);
    return done;
}
