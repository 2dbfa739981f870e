/* engine/extension/produce.c: a node whose rows come from a strategy's callback. */
#include "engine/extension/api.h"
#include "plan/custom.h"

typedef struct Producer {
    CustomNode base; /* first, so that the plan leads back here */
    const Hook *hook;
    WeirRows *rows;
    void *data;
    size_t state_size;
} Producer;

/* What lasts from one batch to the next. */
typedef struct Production {
    CurrentRow row;
    RowReader *readers;
    RecordField *fields;
    Value *results;
    void *state;
    bool has_ended;
} Production;

static Production *start(CustomRun *run, const Producer *producer, Error *error) {
    const Plan *plan = run->plan;
    List arguments = producer->base.arguments;
    Production *production = arena_alloc(run->arena, sizeof *production, error);
    Vector *types = arena_array(run->arena, arguments.count, sizeof *types, error);
    TRY(production && types && (production->state = arena_alloc(run->arena, producer->state_size, error)));
    TRY(production->readers = arena_array(run->arena, plan->inputs.count, sizeof(RowReader), error));
    TRY(production->fields = arena_array(run->arena, plan->columns.count, sizeof(RecordField), error));
    TRY(production->results = arena_array(run->arena, plan->columns.count, sizeof(Value), error));
    LIST_EACH (const Expr, argument, arguments) types[argument_at].type = argument->type.id;
    LIST_EACH (const Column, column, plan->columns) production->fields[column_at].type = column->type;
    production->row = (CurrentRow){types, run->arguments, arguments.count};
    return production;
}

static bool pull(Context *context, size_t input, Batch *out) {
    CustomRun *run = context->pull_state;
    return run->pull(run, input, out, context->error);
}

static bool fill(CustomRun *run, Vector *columns, size_t *count, Arena *arena, Error *error) {
    const Producer *producer = (const Producer *)run->plan->custom;
    if (run->state == NULL) TRY(run->state = start(run, producer, error));
    Production *production = run->state;
    Context context = context_make(producer->hook, STAGE_PRODUCER, run->arena, error);
    context.cancel = run->environment->cancel;
    context.row = production->row;
    context.results = production->results;
    context.result_fields = production->fields;
    context.result_count = run->plan->columns.count;
    context.result_arena = arena;
    context.readers = production->readers;
    context.reader_count = run->plan->inputs.count;
    context.pull = pull;
    context.pull_state = run;
    size_t filled = 0;
    while (filled < *count && !production->has_ended) {
        context_start_row(&context);
        production->has_ended = !producer->rows(&context.base, producer->data, production->state) || context.has_failed;
        if (production->has_ended) break;
        for (size_t i = 0; i < context.result_count; i++) vector_set(&columns[i], filled, &context.results[i]);
        filled++;
    }
    *count = filled;
    production->row = context.row;
    return context_finish(&context);
}

static Plan *make_node(Builder *builder, const Plan *plan, bool keeps_inputs, const Producer *producer) {
    Plan *node = plan_make(builder, PLAN_CUSTOM);
    TRY(node && (node->custom = arena_copy(builder->arena, producer, sizeof *producer, builder->error)));
    TRY(list_copy(builder->arena, plan->columns, &node->columns, builder->error));
    node->estimated_rows = plan->estimated_rows;
    for (size_t i = 0; keeps_inputs && i < plan->inputs.count; i++) {
        List *branch = builder_alloc(builder, sizeof *branch);
        TRY(builder_push(builder, &node->branches, branch) &&
            builder_push(builder, &node->inputs, plan_input(plan, i)));
        TRY(list_copy(builder->arena, plan_input(plan, i)->columns, branch, builder->error));
    }
    return node;
}

const weir_plan *extension_plan_produce(weir_context *c, const weir_plan *plan, int keeps_inputs, WeirRows *rows,
                                        void *data, size_t state_size, int count, const weir_expr *const *args) {
    Context *context = ENTER(STAGE_STRATEGY);
    TRY(context);
    if (plan == NULL || rows == NULL || (count > 0 && args == NULL))
        return context_misuse(context, "weir_plan_produce was given NULL");
    if (keeps_inputs && plan_of(plan)->cte != NULL)
        return context_misuse(context, "the inputs of a WITH cannot be kept");
    Producer producer = {{context->hook->name, .fill = fill}, context->hook, rows, data, state_size};
    for (int i = 0; i < count; i++) {
        TRY(context_check_operand(context, expr_of(args[i])));
        if (extension_expr_reads(c, args[i], NULL)) return context_misuse(context, "argument %d reads a column", i);
        TRY(context_check(context, builder_push(context->builder, &producer.base.arguments, args[i])));
    }
    return context_made(context, make_node(context->builder, plan_of(plan), keeps_inputs, &producer));
}
