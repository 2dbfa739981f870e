/* exec/window_aggregate.c: an aggregate over each row's frame.
 *
 * A frame that extends the one before it only adds its new rows to the state. Any other starts afresh, and if it is
 * long takes most of its rows from a tree of states over the partition, in logarithmic time. */
#include "exec/window.h"

enum {
    LEAF_ROWS = 16,
    FANOUT = 4,
    TREE_LEVELS = 15, /* enough for 2^32 rows */
    SHORT_FRAME = 4 * LEAF_ROWS,
};

typedef struct FrameAggregate {
    Window *window;
    const WindowCall *source;
    AggregateCall call;
    size_t stride;
    void **row_states;
    BatchBuffer filter;

    void *state;
    Arena *state_arena;
    Span covered; /* the rows in the state, if `is_extensible` */
    bool is_extensible;
    Value result; /* of the latest row, while its batch lasts */

    Arena *tree_arena;
    Span tree_rows; /* the partition that the tree is over */
    char *levels[TREE_LEVELS];
} FrameAggregate;

bool window_open_aggregate(Window *window, WindowCall *call, Error *error) {
    Operator *op = window->op;
    FrameAggregate *aggregate = call->aggregate = arena_alloc(&op->arena, sizeof *aggregate, error);
    TRY(aggregate);
    RowIndex *present = operator_batch_array(op, sizeof(RowIndex), error);
    TRY(present && aggregate_call_open(&aggregate->call, op, call->expr, present, error));
    aggregate->window = window;
    aggregate->source = call;
    aggregate->stride = aggregate_call_stride(&aggregate->call);
    aggregate->call.call.arena = window->scratch;
    TRY(aggregate->state = arena_alloc(&op->arena, aggregate->stride, error));
    TRY(aggregate->state_arena = operator_paged_scratch(op, error));
    TRY(aggregate->tree_arena = operator_paged_scratch(op, error));
    TRY(aggregate->row_states = operator_batch_array(op, sizeof(void *), error));
    return batch_buffer_init_like(&aggregate->filter, &(Vector){.type = TYPE_BOOL}, 1, &op->arena, error);
}

/* Adds at most a batch of stored rows to their row_states. */
static bool update_from_store(FrameAggregate *aggregate, size_t first, size_t count, Error *error) {
    const RowStore *store = aggregate->window->store;
    BatchBuffer *args = &aggregate->call.args;
    Selection rows = selection_first(count);
    TRY(batch_buffer_reserve(args, count, error));
    for (size_t i = 0; i < args->count; i++) {
        row_store_read(store, aggregate->source->args[i], first, count, &args->vectors[i]);
    }
    if (aggregate->source->expr->aggregate.has_filter) {
        TRY(batch_buffer_reserve(&aggregate->filter, count, error));
        row_store_read(store, aggregate->source->filter_column, first, count, aggregate->filter.vectors);
        rows = selection_where_true(rows, aggregate->filter.vectors, aggregate->call.present);
    }
    if (count > SHORT_FRAME) TRY(cancel_check(operator_cancel(aggregate->window->op), error));
    return aggregate_call_update(&aggregate->call, args->vectors, rows, aggregate->row_states, error);
}

static bool add_rows(FrameAggregate *aggregate, size_t start, size_t end, Error *error) {
    for (; start < end; start += BATCH_CAPACITY) {
        size_t count = MIN(end - start, BATCH_CAPACITY);
        for (size_t i = 0; i < count; i++) aggregate->row_states[i] = aggregate->state;
        TRY(update_from_store(aggregate, start, count, error));
    }
    return true;
}

static char *tree_node(const FrameAggregate *aggregate, size_t level, size_t index) {
    return aggregate->levels[level] + index * aggregate->stride;
}

static bool add_nodes(FrameAggregate *aggregate, void *state, size_t level, size_t start, size_t end, Error *error) {
    for (size_t i = start; i < end; i++) {
        TRY(aggregate->call.ops->combine(&aggregate->call.call, state, tree_node(aggregate, level, i), error));
    }
    return true;
}

/* Only whole leaves and whole nodes are made. */
static bool build_tree(FrameAggregate *aggregate, Span partition, Error *error) {
    Arena *arena = aggregate->call.call.state_arena = aggregate->tree_arena;
    size_t count = span_length(partition) / LEAF_ROWS;
    arena_reset(arena);
    TRY(aggregate->levels[0] = arena_array(arena, count, aggregate->stride, error));
    for (size_t done = 0; done < count * LEAF_ROWS; done += BATCH_CAPACITY) {
        size_t rows = MIN(count * LEAF_ROWS - done, BATCH_CAPACITY);
        for (size_t i = 0; i < rows; i++) aggregate->row_states[i] = tree_node(aggregate, 0, (done + i) / LEAF_ROWS);
        TRY(update_from_store(aggregate, partition.start + done, rows, error));
    }
    for (size_t level = 1; (count /= FANOUT) > 0; level++) {
        TRY(aggregate->levels[level] = arena_array(arena, count, aggregate->stride, error));
        for (size_t i = 0; i < count; i++) {
            TRY(add_nodes(aggregate, tree_node(aggregate, level, i), level - 1, i * FANOUT, (i + 1) * FANOUT, error));
            pager_visit(arena->pager);
        }
    }
    aggregate->tree_rows = partition;
    aggregate->call.call.state_arena = aggregate->state_arena;
    return true;
}

/* Adds a range of one level's nodes, from left to right, taking its middle from the level above. */
static bool add_tree_range(FrameAggregate *aggregate, size_t level, size_t start, size_t end, Error *error) {
    size_t first = (start + FANOUT - 1) / FANOUT, last = end / FANOUT;
    if (first >= last) return add_nodes(aggregate, aggregate->state, level, start, end, error);
    return add_nodes(aggregate, aggregate->state, level, start, first * FANOUT, error) &&
           add_tree_range(aggregate, level + 1, first, last, error) &&
           add_nodes(aggregate, aggregate->state, level, last * FANOUT, end, error);
}

static bool add_part(FrameAggregate *aggregate, Span partition, Span part, Error *error) {
    if (span_length(part) <= SHORT_FRAME || aggregate->call.ops->combine == NULL) {
        return add_rows(aggregate, part.start, part.end, error);
    }
    if (aggregate->tree_rows.end != partition.end) TRY(build_tree(aggregate, partition, error));
    size_t base = partition.start;
    size_t first = (part.start - base + LEAF_ROWS - 1) / LEAF_ROWS, last = (part.end - base) / LEAF_ROWS;
    return add_rows(aggregate, part.start, base + first * LEAF_ROWS, error) &&
           add_tree_range(aggregate, 0, first, last, error) &&
           add_rows(aggregate, base + last * LEAF_ROWS, part.end, error);
}

/* Brings the state to a row's frame. `is_same` tells that it was there already. */
static bool cover_frame(FrameAggregate *aggregate, const Place *place, bool *is_same, Error *error) {
    Span parts[MAX_FRAME_PARTS], covered = aggregate->covered;
    size_t count = window_frame_parts(aggregate->window, place, parts);
    aggregate->call.call.state_arena = aggregate->state_arena;
    bool extends =
        aggregate->is_extensible && count == 1 && parts[0].start == covered.start && parts[0].end >= covered.end;
    *is_same = extends && parts[0].end == covered.end;
    aggregate->is_extensible = count == 1;
    if (count == 1) aggregate->covered = parts[0];
    if (extends) return add_rows(aggregate, covered.end, parts[0].end, error);
    memset(aggregate->state, 0, aggregate->stride);
    if (aggregate->state_arena->size > 0) arena_reset(aggregate->state_arena);
    /* A partition's first frame may be its only one, and then a tree would be wasted. */
    if (count == 1 && place->row == place->partition.start)
        return add_rows(aggregate, parts[0].start, parts[0].end, error);
    for (size_t i = 0; i < count; i++) TRY(add_part(aggregate, place->partition, parts[i], error));
    return true;
}

bool window_run_aggregate(WindowCall *call, Span span, Vector *out, Error *error) {
    FrameAggregate *aggregate = call->aggregate;
    Window *window = aggregate->window;
    Value *value = &aggregate->result;
    for (size_t i = span.start; i < span.end; i++) {
        bool is_same;
        if (window->scratch->size > 0) arena_reset(window->scratch);
        TRY(cover_frame(aggregate, &window->places[i], &is_same, error));
        if (!is_same || i == 0) {
            TRY(aggregate_call_finish(&aggregate->call, aggregate->state, value, error));
            if (out->storage > STORAGE_FLOAT && !value->is_null)
                TRY(value_keep(out->type, window->results, value, error));
        }
        vector_set(out, i, value);
    }
    return true;
}
