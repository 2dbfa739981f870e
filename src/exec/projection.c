#include "exec/projection.h"

enum { TRIAL_ROWS = 32 }; /* show how wide the text is that it makes */

typedef struct Item {
    Evaluator *evaluator; /* NULL for a column of the input */
    size_t position;      /* that column's, or the filter's */
    RowIndex *passed;     /* NULL without a filter */
    BatchBuffer masked;   /* with one */
} Item;

static Item *append_item(Projection *projection, TypeId type, Item item, Error *error) {
    Arena *arena = &projection->op->arena;
    size_t index = projection->items.count, old_capacity = projection->items.capacity;
    TRY(list_push_made(arena, &projection->items, arena_copy(arena, &item, sizeof item, error), error));
    if (projection->items.capacity > old_capacity) {
        Vector *vectors = arena_array(arena, projection->items.capacity, sizeof *vectors, error);
        TRY(vectors);
        bytes_copy(vectors, projection->vectors, index * sizeof *vectors);
        projection->vectors = vectors;
    }
    projection->vectors[index] = (Vector){.type = type, .storage = (uint8_t)type_storage(type)};
    return list_last(projection->items);
}

static bool append_column(Projection *projection, const Column *column, Error *error) {
    Item item = {0};
    TRY(columns_find(projection->input_columns, column, &item.position, error));
    return append_item(projection, column->type.id, item, error) != NULL;
}

static Item *append_computed(Projection *projection, const Expr *expr, Error *error) {
    Item item = {operator_evaluator(projection->op, expr, projection->input_columns, error)};
    TRY(item.evaluator);
    projection->makes_text |= type_storage(expr->type.id) == STORAGE_TEXT;
    return append_item(projection, expr->type.id, item, error);
}

bool projection_append(Projection *projection, const Expr *expr, Error *error) {
    if (expr->kind == EXPR_COLUMN) return append_column(projection, expr->column, error);
    return append_computed(projection, expr, error) != NULL;
}

bool projection_append_columns(Projection *projection, List columns, Error *error) {
    LIST_EACH (const Column, column, columns) TRY(append_column(projection, column, error));
    return true;
}

bool projection_of_branch(Operator *op, size_t input, Projection *out, Error *error) {
    *out = projection_over(op, input);
    return projection_append_columns(out, *(const List *)op->plan->branches.items[input], error);
}

bool projection_assign(Projection *projection, List assignments, List *columns, Error *error) {
    LIST_EACH (const Assignment, assignment, assignments) {
        TRY(projection_append(projection, assignment->expr, error));
        TRY(list_push(&projection->op->arena, columns, assignment->column, error));
    }
    return true;
}

bool projection_add_filtered(Projection *projection, const Expr *expr, size_t filter, size_t *index, Error *error) {
    if (filter == SIZE_MAX || expr->kind == EXPR_COLUMN) return projection_add(projection, expr, index, error);
    *index = projection->items.count;
    Item *item = append_computed(projection, expr, error);
    TRY(item);
    item->position = filter;
    TRY(item->passed = operator_batch_array(projection->op, sizeof(RowIndex), error));
    const Vector *like = &projection->vectors[projection->items.count - 1];
    return batch_buffer_init_like(&item->masked, like, 1, &projection->op->arena, error);
}

bool projection_add_column(Projection *projection, const Column *column, size_t *index, Error *error) {
    size_t position;
    TRY(columns_find(projection->input_columns, column, &position, error));
    LIST_EACH (const Item, item, projection->items) {
        *index = item_at;
        if (item->evaluator == NULL && item->position == position) return true;
    }
    *index = projection->items.count;
    return append_column(projection, column, error);
}

bool projection_add(Projection *projection, const Expr *expr, size_t *index, Error *error) {
    if (expr->kind == EXPR_COLUMN) return projection_add_column(projection, expr->column, index, error);
    *index = projection->items.count;
    return projection_append(projection, expr, error);
}

static bool run_filtered(Item *item, const Vector *filter, const Batch *batch, Vector *out, Error *error) {
    Batch passed = *batch;
    Vector values;
    batch_select(&passed, selection_where_true(selection_of(batch), filter, item->passed));
    TRY(evaluator_run(item->evaluator, &passed, &values, error));
    TRY(batch_buffer_reserve(&item->masked, batch_extent(batch), error));
    *out = item->masked.vectors[0];
    memset(out->nulls, true, batch_extent(batch));
    vector_copy(out, &values, selection_of(&passed));
    return true;
}

bool projection_run(Projection *projection, const Batch *batch, Error *error) {
    LIST_EACH (Item, item, projection->items) {
        Vector *out = &projection->vectors[item_at];
        if (item->evaluator == NULL) {
            *out = batch->columns[item->position];
            out->is_constant = false; /* the next batch may come from another branch of a union */
        } else if (item->passed == NULL) {
            TRY(evaluator_run(item->evaluator, batch, out, error));
        } else {
            TRY(run_filtered(item, &projection->vectors[item->position], batch, out, error));
        }
    }
    return true;
}

/* Asks for as many rows next time as would have made a batch of the right size this time. */
static void pace_input(const Projection *projection, Operator *input, Selection rows) {
    size_t bytes = 0;
    LIST_EACH (const Item, item, projection->items) {
        if (item->evaluator != NULL) bytes += vector_text_bytes(&projection->vectors[item_at], rows);
    }
    input->most_rows_asked = batch_rows_for(bytes, rows.count);
}

bool projection_pull(Projection *projection, Operator *input, Batch *out, Error *error) {
    if (projection->makes_text && input->statistics.loops == 0) input->most_rows_asked = TRIAL_ROWS;
    TRY(operator_next(input, out, error));
    if (out->row_count > 0) TRY(projection_run(projection, out, error));
    if (out->row_count > 0 && projection->makes_text) pace_input(projection, input, selection_of(out));
    out->columns = projection->vectors;
    out->column_count = projection->items.count;
    return true;
}

RowStore *projection_store(const Projection *projection, Error *error) {
    return row_store_create(projection->vectors, projection->items.count, 0, &projection->op->arena, error);
}

bool batch_buffer_init(BatchBuffer *buffer, List columns, Arena *arena, Error *error) {
    *buffer = (BatchBuffer){arena, arena_array(arena, columns.count, sizeof(Vector), error), columns.count};
    TRY(buffer->vectors);
    LIST_EACH (const Column, column, columns) buffer->vectors[column_at].type = column->type.id;
    return true;
}

bool batch_buffer_init_like(BatchBuffer *buffer, const Vector *like, size_t count, Arena *arena, Error *error) {
    *buffer = (BatchBuffer){arena, arena_copy(arena, like, count * sizeof(Vector), error), count};
    return buffer->vectors != NULL;
}

bool batch_buffer_reserve(BatchBuffer *buffer, size_t extent, Error *error) {
    if (extent <= buffer->capacity) return true;
    size_t capacity = selection_capacity(extent);
    for (size_t i = 0; i < buffer->count; i++) {
        TRY(vector_init(&buffer->vectors[i], buffer->vectors[i].type, capacity, buffer->arena, error));
    }
    buffer->capacity = capacity;
    return true;
}
