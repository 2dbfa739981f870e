/* exec/sort.c: ORDER BY. Under a LIMIT it holds about twice the rows that are wanted, however many it reads. */
#include "exec/sorted_rows.h"

typedef struct Sort {
    Projection input; /* the plan's columns, then the other keys */
    SortedRows *rows;
    size_t wanted; /* how many more */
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
    RowStore *store = sort->rows->store;
    SortOrder order = sort->rows->order;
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
                count += sort_compare_with_stored(store, order, batch.columns, row, wanted - 1) < 0;
            }
            batch_select(&batch, (Selection){better, count});
        }
        TRY(sorted_rows_add(sort->rows, batch.columns, selection_of(&batch), error));
        has_threshold &= store->count > 0; /* or else it has gone to a run */
        if (store->count < wanted + MAX(wanted, BATCH_CAPACITY / 2)) continue;
        TRY(sort_store(store, order, wanted, operator_cancel(op), error));
        has_threshold = true;
    }
}

static bool sort_open(Operator *op, Error *error) {
    Sort *sort = op->state;
    Projection *input = &sort->input;
    SortOrder order;
    *input = projection_over(op, 0);
    TRY(projection_append_columns(input, op->plan->columns, error));
    TRY(sort_order_project(input, (List){0}, op->plan->order, &order, error));
    TRY(sort->rows = sorted_rows_create(op, input->vectors, input->items.count, order, &op->arena, error));
    TRY(rows_wanted(op, &sort->wanted, error));
    TRY(sort->wanted == SIZE_MAX ? sorted_rows_drain(sort->rows, input, op->inputs[0], error)
                                 : read_top(op, sort->wanted, error));
    return sorted_rows_finish(sort->rows, error);
}

static bool sort_next(Operator *op, Batch *out, Error *error) {
    Sort *sort = op->state;
    if (sort->wanted > 0) TRY(sorted_rows_next(sort->rows, out, error));
    out->row_count = MIN(out->row_count, sort->wanted);
    sort->wanted -= out->row_count;
    return true;
}

const OperatorOps sort_operator = {sizeof(Sort), sort_open, sort_next};
