#include "exec/aggregate_call.h"

bool aggregate_call_open(AggregateCall *aggregate, Operator *op, const Expr *expr, RowIndex *present, Error *error) {
    size_t count = expr->aggregate.argument_count;
    Vector *args = arena_array(&op->arena, count, sizeof *args, error);
    TRY(args);
    for (size_t i = 0; i < count; i++) {
        args[i].type = expr_arg(expr, i)->type.id;
        args[i].storage = (uint8_t)type_storage(args[i].type);
    }
    *aggregate = (AggregateCall){expr, expr->function->aggregate, .args = {&op->arena, args, count}};
    aggregate->present = present;
    TRY(operator_call_site(op, expr, &aggregate->call, error));
    aggregate->call.args = args;
    aggregate->call.arg_count = count;
    aggregate->call.directions = expr->aggregate.directions;
    return true;
}

bool aggregate_call_update(AggregateCall *aggregate, const Vector *args, Selection rows, void *const *states,
                           Error *error) {
    Call call = aggregate->call;
    if (function_is_strict(call.function))
        rows = selection_without_nulls(rows, args, call.arg_count, aggregate->present);
    call.args = args;
    call.rows = rows.rows;
    call.row_count = rows.count;
    return rows.count == 0 || aggregate->ops->update(&call, states, error);
}

bool aggregate_call_finish(AggregateCall *aggregate, void *state, Value *out, Error *error) {
    *out = (Value){0};
    return aggregate->ops->finish(&aggregate->call, state, out, error);
}
