/* exec/limit.c: LIMIT, OFFSET and FETCH ... WITH TIES. It reads no further than it must. */
#include "exec/sorter.h"

typedef struct Limit {
    uint64_t to_skip, to_give;
    /* For WITH TIES. */
    Projection keys;
    SortOrder order;
    RowStore *last; /* the keys of the last row that was counted, for as long as more may tie with it */
} Limit;

static bool limit_open(Operator *op, Error *error) {
    Limit *limit = op->state;
    Value count, offset;
    TRY(operator_constant(op, op->plan->limit.offset, &offset, error));
    if (!offset.is_null && offset.integer < 0) {
        return error_set(error, SQLSTATE_INVALID_OFFSET, "OFFSET must not be negative");
    }
    TRY(operator_constant(op, op->plan->limit.count, &count, error));
    if (!count.is_null && count.integer < 0) {
        return error_set(error, SQLSTATE_INVALID_LIMIT, "LIMIT must not be negative");
    }
    limit->to_skip = offset.is_null ? 0 : (uint64_t)offset.integer;
    limit->to_give = count.is_null ? UINT64_MAX : (uint64_t)count.integer;
    if (op->plan->order.count > 0) {
        limit->keys = projection_over(op, 0);
        TRY(sort_order_project(&limit->keys, (List){0}, op->plan->order, &limit->order, error));
        TRY(limit->last = projection_store(&limit->keys, error));
    }
    return operator_produces(op, operator_input_columns(op, 0), error);
}

/* Extends `count`, the rows of the batch within the limit, over those that tie with the last. */
static bool add_ties(Limit *limit, const Batch *batch, size_t *count, Error *error) {
    TRY(projection_run(&limit->keys, batch, error));
    const Vector *keys = limit->keys.vectors;
    if (*count > 0) TRY(row_store_append(limit->last, keys, (Selection){&batch->rows[*count - 1], 1}, error));
    while (*count < batch->row_count &&
           sort_compare_with_stored(limit->last, limit->order, keys, batch->rows[*count], 0) == 0) {
        ++*count;
    }
    if (*count < batch->row_count) row_store_clear(limit->last);
    return true;
}

static bool limit_next(Operator *op, Batch *out, Error *error) {
    Limit *limit = op->state;
    if (limit->to_give == 0 && (limit->last == NULL || limit->last->count == 0)) return true;
    do {
        TRY(operator_next(op->inputs[0], out, error));
        if (out->row_count == 0) return true;
        size_t skipped = MIN(limit->to_skip, out->row_count);
        limit->to_skip -= skipped;
        batch_select(out, (Selection){out->rows + skipped, out->row_count - skipped});
    } while (out->row_count == 0);
    size_t count = MIN(limit->to_give, out->row_count);
    limit->to_give -= count;
    if (limit->to_give == 0 && limit->last != NULL) TRY(add_ties(limit, out, &count, error));
    out->row_count = count;
    return true;
}

const OperatorOps limit_operator = {sizeof(Limit), limit_open, limit_next};
