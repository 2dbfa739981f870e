#include "exec/operator.h"

#include "base/stack.h"
#include "exec/crew.h"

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

bool operator_produce(Operator *op, Batch *out, Error *error) {
    TRY(op->ops->next(op, out, error));
    if (out->row_count == 0) return true;
    uint64_t before = op->statistics.rows;
    op->statistics.rows += out->row_count;
    pick_columns(op, out);
    return before >= CREW_LEAST_ROWS || op->statistics.rows < CREW_LEAST_ROWS || crew_form(op, error);
}

static bool take_rows(Operator *op, Batch *out, Error *error) {
    if (op->rest.row_count > 0) {
        *out = op->rest;
    } else {
        TRY(op->fed_crew != NULL ? crew_feed(op->fed_crew, out, error) : operator_produce(op, out, error));
    }
    size_t count = MIN(out->row_count, op->execution->batch_rows);
    if (op->most_rows > 0) count = MIN(count, op->most_rows);
    if (op->most_rows_asked > 0) count = MIN(count, op->most_rows_asked);
    op->rest = (Batch){out->columns, out->column_count, out->rows + count, out->row_count - count};
    out->row_count = count;
    return true;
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
    TRY(take_rows(op, out, error));
    if (out->row_count == 0) {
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
    bool keeps_input = op->kept_input != NULL && !op->forgets && (op->kept_input->dependencies & changed) == 0;
    bool rewinds = changed != EVERYTHING_CHANGED && op->ops->rewind != NULL && (keeps_input || op->kept_input == NULL);
    bool is_freed = op->has_ended && !op->repeats; /* by operator_stop, with all below it */
    op->has_started = op->has_ended = op->forgets = false;
    if (is_freed) return;
    op->rest.row_count = 0;
    if (op->state != NULL && rewinds) {
        op->ops->rewind(op);
    } else {
        op->state = NULL;
        op->picks = NULL;
        op->pager = NULL;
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

size_t vector_text_bytes(const Vector *vector, Selection rows) {
    size_t bytes = 0;
    if (vector->storage != STORAGE_TEXT) return 0;
    SELECTION_EACH (row, rows) bytes += vector->nulls[row] ? 0 : vector->texts[row].length;
    return bytes;
}

size_t batch_rows_for(size_t bytes, size_t row_count) {
    size_t row_bytes = bytes / MAX(row_count, 1);
    return row_bytes <= BATCH_BYTES / BATCH_CAPACITY ? 0 : MAX(BATCH_BYTES / row_bytes, 1);
}

void operator_pace(Operator *op, const Batch *batch) {
    size_t bytes = 0;
    for (size_t i = 0; i < batch->column_count; i++)
        bytes += vector_text_bytes(&batch->columns[i], selection_of(batch));
    op->most_rows = batch_rows_for(bytes, batch->row_count);
}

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

Arena *operator_scratch(Operator *op, Error *error) {
    Arena *scratch = arena_alloc(&op->arena, sizeof *scratch, error);
    TRY(scratch && arena_defer(&op->arena, arena_release, scratch, error));
    return scratch;
}

static Pager *operator_pager(Operator *op, Error *error) {
    if (op->pager == NULL)
        op->pager = pager_create(operator_budget(op), false, &op->statistics.spilled_bytes, &op->arena, error);
    return op->pager;
}

Arena *operator_paged_scratch(Operator *op, Error *error) {
    Arena *scratch = operator_pager(op, error) ? operator_scratch(op, error) : NULL;
    if (scratch != NULL) scratch->pager = op->pager;
    return scratch;
}

RowStore *operator_paged_store(Operator *op, const Vector *like, size_t column_count, Error *error) {
    RowStore *store = operator_pager(op, error) ? row_store_create(like, column_count, 0, &op->arena, error) : NULL;
    if (store != NULL) row_store_page(store, op->pager);
    return store;
}

void *batch_array(Arena *arena, size_t item_size, Error *error) {
    char *bytes = arena_bytes(arena, (BATCH_CAPACITY + 1) * item_size, error);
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
