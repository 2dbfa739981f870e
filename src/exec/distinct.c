/* exec/distinct.c: DISTINCT and DISTINCT ON: streams the first row of each key. */
#include "exec/key_table.h"
#include "exec/projection.h"

typedef struct Distinct {
    Projection keys;
    KeyTable *seen;
    RowIndex *firsts;
} Distinct;

static bool distinct_open(Operator *op, Error *error) {
    Distinct *distinct = op->state;
    Projection *keys = &distinct->keys;
    List columns = {0};
    *keys = projection_over(op, 0);
    if (op->plan->kind == PLAN_DISTINCT_ON) {
        LIST_EACH (const Expr, key, op->plan->partition) TRY(projection_append(keys, key, error));
        columns = keys->input_columns;
    } else {
        TRY(projection_assign(keys, op->plan->groups, &columns, error));
    }
    TRY(distinct->seen = key_table_create(keys->vectors, keys->items.count, 0, &op->arena, error));
    TRY(distinct->firsts = operator_batch_array(op, sizeof(RowIndex), error));
    return operator_produces(op, columns, error);
}

static bool distinct_next(Operator *op, Batch *out, Error *error) {
    Distinct *distinct = op->state;
    do {
        TRY(operator_next(op->inputs[0], out, error));
        if (out->row_count == 0) return true;
        TRY(projection_run(&distinct->keys, out, error));
        TRY(key_table_keep_new(distinct->seen, distinct->keys.vectors, out, distinct->firsts, error));
    } while (out->row_count == 0);
    operator_holds(op, key_table_size(distinct->seen));
    if (op->plan->kind != PLAN_DISTINCT_ON) out->columns = distinct->keys.vectors;
    return true;
}

const OperatorOps distinct_operator = {sizeof(Distinct), distinct_open, distinct_next};
