/* exec/aggregate_call.h: one aggregate's call site, as grouping and windows both drive it. */
#pragma once

#include "exec/projection.h"

typedef struct AggregateCall {
    const Expr *expr;
    const AggregateOps *ops;
    Call call;         /* its args are those of `args`, which always have their types */
    BatchBuffer args;  /* room for arguments that are read back from a store */
    RowIndex *present; /* room for the rows that have no NULL */
} AggregateCall;

/* `present` may be shared with the operator's other calls. */
MUST_CHECK bool aggregate_call_open(AggregateCall *aggregate, Operator *op, const Expr *expr, RowIndex *present,
                                    Error *error);

/* Adds each row to states[row]. A strict aggregate skips those with a NULL. */
MUST_CHECK bool aggregate_call_update(AggregateCall *aggregate, const Vector *args, Selection rows, void *const *states,
                                      Error *error);

/* The result lasts as long as the state stays unchanged, and as call.arena. */
MUST_CHECK bool aggregate_call_finish(AggregateCall *aggregate, void *state, Value *out, Error *error);

/* The state's size, rounded up so that the next state is aligned too. */
static inline size_t aggregate_call_stride(const AggregateCall *aggregate) {
    size_t alignment = _Alignof(max_align_t);
    return (aggregate->ops->state_size + alignment - 1) / alignment * alignment;
}

/* NULL if it has none. */
static inline const Expr *aggregate_filter(const Expr *expr) {
    return expr->aggregate.has_filter ? list_last(expr->args) : NULL;
}
