#include "exec/operator.h"

#include "base/stack.h"

bool operator_open(Operator *op, Error *error) {
    TRY(op->state = arena_alloc(&op->arena, op->ops->state_size, error));
    return op->ops->open(op, error);
}

static void pick_columns(Operator *op, Batch *batch) {
    batch->column_count = op->plan->columns.count;
    if (op->picks == NULL) return;
    for (size_t i = 0; i < batch->column_count; i++) op->picked[i] = batch->columns[op->picks[i]];
    batch->columns = op->picked;
}

bool operator_next(Operator *op, Batch *out, Error *error) {
    *out = (Batch){.rows = batch_all_rows};
    if (op->has_ended) return true;
    TRY(stack_check(error));
    TRY(cancel_check(operator_cancel(op), error));
    bool measures = op->execution->options.measures_time, is_first = !op->has_started;
    int64_t start = measures ? clock_monotonic() : 0;
    op->has_started = true;
    op->statistics.loops += is_first;
    if (op->state == NULL) TRY(operator_open(op, error));
    TRY(op->ops->next(op, out, error));
    op->statistics.rows += out->row_count;
    if (out->row_count > 0) {
        pick_columns(op, out);
    } else {
        *out = (Batch){.rows = batch_all_rows};
        operator_stop(op);
    }
    if (measures) {
        int64_t elapsed = clock_monotonic() - start;
        op->statistics.total_micros += elapsed;
        if (is_first) op->statistics.startup_micros += elapsed;
    }
    return true;
}

void operator_stop(Operator *op) {
    if (op->has_ended) return;
    if (!op->repeats) operator_reset(op, EVERYTHING_CHANGED);
    op->has_ended = true;
}

void operator_reset(Operator *op, Dependencies changed) {
    bool keeps_input = op->kept_input != NULL && (op->kept_input->dependencies & changed) == 0;
    bool rewinds = changed != EVERYTHING_CHANGED && op->ops->rewind != NULL && (keeps_input || op->kept_input == NULL);
    op->has_started = op->has_ended = false;
    if (op->state != NULL && rewinds) {
        op->ops->rewind(op);
    } else {
        op->state = NULL;
        op->picks = NULL;
        if (changed == EVERYTHING_CHANGED) {
            arena_free(&op->arena);
        } else {
            arena_reset(&op->arena);
        }
    }
    for (size_t i = 0; i < op->input_count; i++) {
        if (!keeps_input || op->inputs[i] != op->kept_input) operator_reset(op->inputs[i], changed | op->work_table);
    }
}

void operator_rewind_nothing(Operator *op) {}

size_t *columns_locate(List wanted, List available, Arena *arena, Error *error) {
    size_t *positions = arena_array(arena, wanted.count, sizeof *positions, error);
    TRY(positions);
    LIST_EACH (const Column, column, wanted) {
        positions[column_at] = column_at;
        if (column_at < available.count && available.items[column_at] == column) continue;
        TRY(columns_find(available, column, &positions[column_at], error));
    }
    return positions;
}

bool operator_produces(Operator *op, List columns, Error *error) {
    TRY(op->picked = arena_array(&op->arena, op->plan->columns.count, sizeof(Vector), error));
    TRY(op->picks = columns_locate(op->plan->columns, columns, &op->arena, error));
    return true;
}

bool operator_constant(Operator *op, const Expr *expr, Value *out, Error *error) {
    *out = value_null();
    return expr == NULL || eval_constant(operator_context(op), expr, &op->arena, out, error);
}

static void free_scratch(void *arena) { arena_free(arena); }

Arena *operator_scratch(Operator *op, Error *error) {
    Arena *scratch = arena_alloc(&op->arena, sizeof *scratch, error);
    TRY(scratch && arena_defer(&op->arena, free_scratch, scratch, error));
    return scratch;
}

void *operator_batch_array(Operator *op, size_t item_size, Error *error) {
    char *bytes = arena_bytes(&op->arena, (BATCH_CAPACITY + 1) * item_size, error);
    TRY(bytes);
    return bytes + -(uintptr_t)bytes % item_size;
}

bool operator_call_site(Operator *op, const Expr *expr, Call *out, Error *error) {
    *out = (Call){
        .function = expr->function,
        .result_type = expr->type,
        .spreads_array = expr->spreads_array,
        .environment = operator_context(op)->environment,
        .site_arena = &op->arena,
        .site = arena_alloc(&op->arena, sizeof(void *), error),
    };
    return out->site != NULL;
}
