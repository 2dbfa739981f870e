/* exec/window.c: the window operator: sorts its input, finds partitions and peers, and computes a batch at a time. */
#include "exec/window.h"

#include "plan/expr_walk.h"

static bool same_keys(const Plan *a, const Plan *b) {
    if (a->partition.count != b->partition.count || a->order.count > b->order.count) return false;
    LIST_EACH (const Expr, key, a->partition) {
        if (!expr_equal(key, b->partition.items[key_at]) || expr_is_volatile(key)) return false;
    }
    LIST_EACH (const SortKey, key, a->order) {
        const SortKey *other = b->order.items[key_at];
        if (!expr_equal(key->expr, other->expr) || expr_is_volatile(key->expr) ||
            key->direction.descending != other->direction.descending ||
            key->direction.nulls_first != other->direction.nulls_first) {
            return false;
        }
    }
    return true;
}

/* Whether the input is a window whose order serves this one too. */
static bool arrives_sorted(const Plan *plan) {
    const Plan *input = plan_input(plan, 0);
    return input->kind == PLAN_WINDOW && same_keys(plan, input);
}

static bool open_call(Window *window, WindowCall *call, const Expr *expr, Error *error) {
    Projection *input = &window->input;
    const Expr *filter = aggregate_filter(expr);
    call->expr = expr;
    TRY(call->args = arena_array(&window->op->arena, expr->aggregate.argument_count, sizeof(size_t), error));
    call->filter_column = SIZE_MAX;
    if (filter != NULL) TRY(projection_add(input, filter, &call->filter_column, error));
    for (size_t i = 0; i < expr->aggregate.argument_count; i++)
        TRY(projection_add_filtered(input, expr_arg(expr, i), call->filter_column, &call->args[i], error));
    window->makes_text |= expr->function->aggregate != NULL && type_info(expr->type.id)->storage == STORAGE_TEXT;
    return expr->function->aggregate == NULL || window_open_aggregate(window, call, error);
}

static bool find_groups(Window *window, Error *error) {
    Operator *op = window->op;
    size_t count = window->store->count, groups = 0, partitions = 0;
    size_t most_groups = window->order.count == 0 ? 1 : count;
    size_t most_partitions = op->plan->partition.count == 0 ? 1 : count;
    Arena *arena = operator_paged_scratch(op, error);
    TRY(arena && (window->group_starts = arena_array(arena, most_groups + 1, sizeof(RowId), error)));
    TRY(window->partition_sizes = arena_array(arena, most_partitions, sizeof(RowId), error));
    for (size_t row = 0; row < count; row++) {
        int sign = 1;
        size_t key = row == 0 ? 0 : sort_difference(window->store, window->order, row - 1, row, &sign);
        if (row % BATCH_CAPACITY == 0) TRY(cancel_check(operator_cancel(op), error));
        pager_visit(op->pager);
        if (sign == 0) continue;
        if (row == 0 || key < op->plan->partition.count) partitions++;
        window->partition_sizes[partitions - 1]++;
        window->group_starts[groups++] = (RowId)row;
    }
    window->group_starts[groups] = (RowId)count;
    return true;
}

static bool store_input(Window *window, Error *error) {
    Operator *op = window->op;
    TRY(window->store = operator_paged_store(op, window->input.vectors, window->input.items.count, error));
    for (Batch rows = {.row_count = 1}; rows.row_count > 0;) {
        TRY(projection_pull(&window->input, op->inputs[0], &rows, error));
        TRY(row_store_append(window->store, rows.columns, selection_of(&rows), error));
    }
    return true;
}

static bool sort_input(Window *window, Error *error) {
    Operator *op = window->op;
    Projection *input = &window->input;
    Arena *arena = operator_scratch(op, error);
    SortedRows *sorted =
        arena ? sorted_rows_create(op, input->vectors, input->items.count, window->order, arena, error) : NULL;
    TRY(sorted && sorted_rows_drain(sorted, input, op->inputs[0], error));
    window->store = sorted->store;
    if (sorted->runs == NULL) return sort_store(window->store, window->order, SIZE_MAX, operator_cancel(op), error);
    TRY(window->store = operator_paged_store(op, input->vectors, input->items.count, error));
    TRY(sorted_rows_finish(sorted, error) && row_store_reserve(window->store, (size_t)sorted->count, error));
    for (Batch rows = {.row_count = 1}; rows.row_count > 0;) {
        TRY(sorted_rows_next(sorted, &rows, error));
        TRY(row_store_append(window->store, rows.columns, selection_of(&rows), error));
    }
    arena_free(arena);
    return true;
}

static bool read_input(Window *window, Error *error) {
    Operator *op = window->op;
    TRY(window->order.count > 0 && !arrives_sorted(op->plan) ? sort_input(window, error) : store_input(window, error));
    operator_holds(op, pager_heap_bytes(op->pager));
    TRY(window->places = arena_array(&op->arena, MIN(window->store->count, BATCH_CAPACITY), sizeof(Place), error));
    return find_groups(window, error);
}

static bool window_open(Operator *op, Error *error) {
    Window *window = op->state;
    const Plan *plan = op->plan;
    List columns = {0};
    *window = (Window){op, projection_over(op, 0), .call_count = plan->assignments.count};
    TRY((window->scratch = operator_scratch(op, error)) && (window->results = operator_scratch(op, error)));
    LIST_EACH (const Column, column, plan->columns) {
        if (list_contains(window->input.input_columns, column)) TRY(list_push(&op->arena, &columns, column, error));
    }
    TRY(projection_append_columns(&window->input, columns, error));
    TRY(sort_order_project(&window->input, plan->partition, plan->order, &window->order, error));
    TRY(window->calls = arena_array(&op->arena, window->call_count, sizeof(WindowCall), error));
    LIST_EACH (const Assignment, assignment, plan->assignments) {
        TRY(open_call(window, &window->calls[assignment_at], assignment->expr, error));
        TRY(list_push(&op->arena, &columns, assignment->column, error));
    }
    return window_open_frame(window, error) && batch_buffer_init(&window->output, columns, &op->arena, error) &&
           operator_produces(op, columns, error) && read_input(window, error);
}

static bool move_to(Window *window, size_t row, Error *error) {
    Place *place = &window->place;
    const RowId *starts = window->group_starts;
    place->row = (RowId)row;
    if (row == place->partition.end) {
        RowId first = window->groups.end;
        window->groups = (Span){first, first + window->partition_sizes[window->partition_count++]};
        place->partition = (Span){place->row, starts[window->groups.end]};
        place->group_number = 0;
    } else if (row == place->peers.end) {
        place->group_number++;
    }
    size_t group = window->groups.start + place->group_number;
    place->peers = (Span){starts[group], starts[group + 1]};
    return window_find_frame(window, error);
}

static bool compute_span(Window *window, Span span, Error *error) {
    for (size_t i = span.start; i < span.end; i++) {
        TRY(move_to(window, window->done + i, error));
        window->places[i] = window->place;
    }
    Vector *results = &window->output.vectors[window->output.count - window->call_count];
    for (size_t i = 0; i < window->call_count; i++) {
        WindowCall *call = &window->calls[i];
        TRY(call->aggregate != NULL ? window_run_aggregate(call, span, &results[i], error)
                                    : window_run_function(window, call, span, &results[i], error));
    }
    return true;
}

static bool window_next(Operator *op, Batch *out, Error *error) {
    Window *window = op->state;
    size_t most = MIN(window->store->count - window->done, BATCH_CAPACITY), count = 0;
    if (most == 0) return true;
    arena_reset(window->results);
    TRY(batch_buffer_reserve(&window->output, most, error));
    /* Each result of a running string_agg may be as large as its partition, and then the batch ends early. */
    size_t step = window->makes_text ? 1 : most, full = window->results->size + BATCH_BYTES;
    for (; count < most && window->results->size < full; count += step)
        TRY(compute_span(window, (Span){(RowId)count, (RowId)(count + step)}, error));
    for (size_t i = 0; i < window->output.count - window->call_count; i++)
        row_store_read(window->store, i, window->done, count, &window->output.vectors[i]);
    window->done += count;
    *out = batch_buffer_rows(&window->output, count);
    pager_trim(op->pager);
    operator_pace(op, out);
    return true;
}

const OperatorOps window_operator = {sizeof(Window), window_open, window_next};
