/* exec/expand.c: set-returning functions. Their rows are made as they are asked for, in batches that start small. */
#include "exec/projection.h"

enum { FIRST_BATCH = 32 };

typedef struct Generator {
    const TableOps *table; /* NULL for a plain expression, which gives one row */
    Call call;
    size_t first_arg; /* in the projection */
    Value *args;
    void *state;
    bool is_done;
} Generator;

typedef struct Expand {
    Projection args;
    Generator *generators;
    size_t generator_count;
    size_t *carried; /* the positions of the input's columns that are output */
    size_t carried_count;
    BatchBuffer output; /* the generators' columns, the ordinality if any, then the carried ones */
    RowIndex *sources;  /* for each output row, the input's */
    size_t batch_size;
    Arena *results, *states;

    Batch input;
    size_t at; /* in the input's rows */
    bool is_running;
    int64_t ordinality;
} Expand;

static bool open_generator(Operator *op, Generator *generator, const Expr *expr, Error *error) {
    Expand *expand = op->state;
    generator->first_arg = expand->args.items.count;
    generator->table = expr->kind == EXPR_CALL ? expr->function->table : NULL;
    TRY(operator_call_site(op, expr, &generator->call, error));
    generator->call.arena = expand->results;
    generator->call.state_arena = expand->states;
    generator->call.arg_count = generator->table ? expr->args.count : 1;
    generator->call.row_count = 1;
    TRY(generator->args = arena_array(&op->arena, generator->call.arg_count, sizeof(Value), error));
    if (generator->table == NULL) return projection_append(&expand->args, expr, error);
    LIST_EACH (const Expr, arg, expr->args) TRY(projection_append(&expand->args, arg, error));
    TRY(generator->state = arena_alloc(&op->arena, generator->table->state_size, error));
    return true;
}

static bool expand_open(Operator *op, Error *error) {
    Expand *expand = op->state;
    const Plan *plan = op->plan;
    List columns = {0}, carried = {0};
    *expand = (Expand){projection_over(op, 0), .generator_count = plan->assignments.count,
                       .batch_size = MIN(FIRST_BATCH, op->execution->batch_rows)};
    TRY((expand->results = operator_scratch(op, error)) && (expand->states = operator_scratch(op, error)));
    TRY(expand->generators = arena_array(&op->arena, expand->generator_count, sizeof(Generator), error));
    LIST_EACH (const Assignment, assignment, plan->assignments) {
        TRY(open_generator(op, &expand->generators[assignment_at], assignment->expr, error));
        TRY(list_push(&op->arena, &columns, assignment->column, error));
    }
    if (plan->mark != NULL) TRY(list_push(&op->arena, &columns, plan->mark, error));
    LIST_EACH (const Column, column, plan->columns) {
        if (!list_contains(columns, column)) TRY(list_push(&op->arena, &carried, column, error));
    }
    expand->carried_count = carried.count;
    TRY(expand->carried = columns_locate(carried, expand->args.input_columns, &op->arena, error));
    TRY(expand->sources = operator_batch_array(op, sizeof(RowIndex), error));
    return list_extend(&op->arena, &columns, carried, error) &&
           batch_buffer_init(&expand->output, columns, &op->arena, error) && operator_produces(op, columns, error);
}

static void start_row(Expand *expand) {
    const RowIndex *row = &expand->input.rows[expand->at];
    if (expand->states->size > 0) arena_reset(expand->states);
    for (size_t i = 0; i < expand->generator_count; i++) {
        Generator *generator = &expand->generators[i];
        Call *call = &generator->call;
        call->args = call->arg_count > 0 ? &expand->args.vectors[generator->first_arg] : NULL;
        call->rows = row;
        bool has_null = false;
        for (size_t arg = 0; arg < call->arg_count; arg++) {
            generator->args[arg] = vector_get(&call->args[arg], *row);
            has_null |= generator->args[arg].is_null;
        }
        generator->is_done = generator->table != NULL && has_null && function_is_strict(call->function);
        if (generator->table != NULL) memset(generator->state, 0, generator->table->state_size);
    }
    expand->ordinality = 0;
    expand->is_running = true;
}

/* Writes each generator's next value at `row`. The input row stops running when none has one. */
static bool generate_row(Expand *expand, size_t row, Error *error) {
    expand->is_running = false;
    for (size_t i = 0; i < expand->generator_count; i++) {
        Generator *generator = &expand->generators[i];
        Vector *vector = &expand->output.vectors[i];
        Value value = {0};
        if (generator->table == NULL) {
            value = generator->args[0];
            generator->is_done = expand->ordinality > 0;
        } else if (!generator->is_done) {
            TRY(generator->table->next(&generator->call, generator->args, generator->state, &value, &generator->is_done,
                                       error));
        }
        value.is_null |= generator->is_done;
        /* The value may point into a state that does not outlast the batch. */
        if (vector->storage > STORAGE_FLOAT && !value.is_null) {
            TRY(value_keep(vector->type, expand->results, &value, error));
        }
        vector_set(vector, row, &value);
        expand->is_running |= !generator->is_done;
    }
    return true;
}

static bool fill_batch(Operator *op, size_t *filled, Error *error) {
    Expand *expand = op->state;
    size_t count = 0;
    while (count < expand->batch_size && expand->at < expand->input.row_count && expand->results->size < BATCH_BYTES) {
        if (!expand->is_running) start_row(expand);
        TRY(generate_row(expand, count, error));
        if (!expand->is_running) {
            expand->at++;
            continue;
        }
        expand->ordinality++;
        if (op->plan->mark != NULL) expand->output.vectors[expand->generator_count].ints[count] = expand->ordinality;
        expand->sources[count++] = expand->input.rows[expand->at];
    }
    *filled = count;
    return true;
}

static bool expand_next(Operator *op, Batch *out, Error *error) {
    Expand *expand = op->state;
    size_t count = 0;
    while (count == 0) {
        if (expand->at == expand->input.row_count) {
            expand->at = 0;
            TRY(operator_next(op->inputs[0], &expand->input, error));
            if (expand->input.row_count == 0) return true;
            TRY(projection_run(&expand->args, &expand->input, error));
        }
        arena_reset(expand->results);
        TRY(batch_buffer_reserve(&expand->output, expand->batch_size, error));
        TRY(fill_batch(op, &count, error));
    }
    Vector *carried = expand->output.vectors + expand->output.count - expand->carried_count;
    for (size_t i = 0; i < expand->carried_count; i++) {
        vector_gather(&carried[i], &expand->input.columns[expand->carried[i]], expand->sources, selection_first(count));
    }
    if (count == expand->batch_size) expand->batch_size = MIN(selection_capacity(count + 1), op->execution->batch_rows);
    *out = batch_buffer_rows(&expand->output, count);
    operator_pace(op, out);
    return true;
}

static void expand_rewind(Operator *op) {
    Expand *expand = op->state;
    expand->at = expand->input.row_count = 0;
    expand->is_running = false;
}

const OperatorOps expand_operator = {sizeof(Expand), expand_open, expand_next, expand_rewind};
