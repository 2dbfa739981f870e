/* exec/values.c: rows that the statement spells out. */
#include "exec/projection.h"

typedef struct Values {
    BatchBuffer output;
    Arena *results;
    size_t done;
} Values;

static bool values_open(Operator *op, Error *error) {
    Values *values = op->state;
    TRY(values->results = operator_scratch(op, error));
    return batch_buffer_init(&values->output, op->plan->columns, &op->arena, error);
}

static bool values_next(Operator *op, Batch *out, Error *error) {
    Values *values = op->state;
    size_t count = MIN(op->plan->rows.count - values->done, BATCH_CAPACITY);
    arena_reset(values->results);
    TRY(batch_buffer_reserve(&values->output, count, error));
    for (size_t row = 0; row < count; row++) {
        const List *exprs = op->plan->rows.items[values->done++];
        for (size_t i = 0; i < values->output.count; i++) {
            Value value;
            TRY(eval_constant(operator_context(op), exprs->items[i], values->results, &value, error));
            vector_set(&values->output.vectors[i], row, &value);
        }
    }
    *out = batch_buffer_rows(&values->output, count);
    return true;
}

const OperatorOps values_operator = {sizeof(Values), values_open, values_next};
