/* exec/sort.c: ORDER BY. Under a LIMIT it holds about twice the rows that are wanted, however many it reads. */
#include "base/memory.h"
#include "exec/sorter.h"

typedef struct Sort {
    Projection input; /* the plan's columns, then the other keys */
    SortOrder order;
    RowStore *store;
    RowId *sorted;
    size_t count, done;
    BatchBuffer output;
} Sort;

/* SIZE_MAX for all of them. What is negative is the LIMIT's to refuse. */
static bool rows_wanted(Operator *op, size_t *wanted, Error *error) {
    Value count, offset;
    TRY(operator_constant(op, op->plan->top.count, &count, error));
    TRY(operator_constant(op, op->plan->top.offset, &offset, error));
    if (offset.is_null) offset = value_int(0);
    bool is_bounded = !count.is_null && count.integer >= 0 && count.integer < INT32_MAX && offset.integer >= 0 &&
                      offset.integer < INT32_MAX;
    *wanted = is_bounded ? (size_t)MAX(count.integer + offset.integer, 1) : SIZE_MAX;
    return true;
}

/* Whenever enough rows have piled up, cuts them down to the best. The last of those then turns most others away. */
static bool read_top(Operator *op, size_t wanted, Error *error) {
    Sort *sort = op->state;
    RowIndex *better = operator_batch_array(op, sizeof(RowIndex), error);
    TRY(better);
    for (bool has_threshold = false;;) {
        Batch batch;
        TRY(projection_pull(&sort->input, op->inputs[0], &batch, error));
        if (batch.row_count == 0) return true;
        if (has_threshold) {
            size_t count = 0;
            SELECTION_EACH (row, selection_of(&batch)) {
                better[count] = (RowIndex)row;
                count += sort_compare_with_stored(sort->store, sort->order, batch.columns, row, wanted - 1) < 0;
            }
            batch_select(&batch, (Selection){better, count});
        }
        TRY(row_store_append(sort->store, batch.columns, selection_of(&batch), error));
        operator_holds(op, row_store_size(sort->store));
        if (sort->store->count < wanted + MAX(wanted, BATCH_CAPACITY / 2)) continue;
        TRY(sort_store(sort->store, sort->order, wanted, operator_cancel(op), error));
        has_threshold = true;
    }
}

static bool sort_open(Operator *op, Error *error) {
    Sort *sort = op->state;
    size_t wanted;
    sort->input = projection_over(op, 0);
    TRY(projection_append_columns(&sort->input, op->plan->columns, error));
    TRY(sort_order_project(&sort->input, (List){0}, op->plan->order, &sort->order, error));
    TRY(sort->store = projection_store(&sort->input, error));
    TRY(rows_wanted(op, &wanted, error));
    TRY(wanted == SIZE_MAX ? projection_drain(&sort->input, op->inputs[0], sort->store, error)
                           : read_top(op, wanted, error));
    TRY(sort->sorted = sort_rows(sort->store, sort->order, operator_cancel(op), error));
    TRY(arena_defer(&op->arena, free, sort->sorted, error));
    sort->count = MIN(sort->store->count, wanted);
    return batch_buffer_init(&sort->output, op->plan->columns, &op->arena, error);
}

static bool sort_next(Operator *op, Batch *out, Error *error) {
    Sort *sort = op->state;
    size_t count = MIN(sort->count - sort->done, BATCH_CAPACITY);
    const RowId *ids = sort->sorted + sort->done;
    TRY(batch_buffer_reserve(&sort->output, count, error));
    row_store_prefetch(sort->store, ids, count);
    for (size_t i = 0; i < sort->output.count; i++) {
        row_store_gather(sort->store, i, ids, selection_first(count), &sort->output.vectors[i]);
    }
    sort->done += count;
    *out = batch_buffer_rows(&sort->output, count);
    return true;
}

const OperatorOps sort_operator = {sizeof(Sort), sort_open, sort_next};
