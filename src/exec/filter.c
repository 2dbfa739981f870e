/* exec/filter.c: the rows that pass a condition. It narrows the batch's row list and moves no data. */
#include "exec/operator.h"

typedef struct Filter {
    Evaluator *condition;
    RowIndex *passed;
} Filter;

static bool filter_open(Operator *op, Error *error) {
    Filter *filter = op->state;
    TRY(filter->condition = operator_evaluator(op, op->plan->condition, operator_input_columns(op, 0), error));
    TRY(filter->passed = operator_batch_array(op, sizeof(RowIndex), error));
    return operator_produces(op, operator_input_columns(op, 0), error);
}

static bool filter_next(Operator *op, Batch *out, Error *error) {
    Filter *filter = op->state;
    for (size_t count = 0; count == 0;) {
        TRY(operator_next(op->inputs[0], out, error));
        if (out->row_count == 0) break;
        TRY(evaluator_select(filter->condition, out, filter->passed, &count, error));
        batch_select(out, (Selection){filter->passed, count});
    }
    return true;
}

const OperatorOps filter_operator = {sizeof(Filter), filter_open, filter_next, operator_rewind_nothing};
