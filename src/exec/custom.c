/* exec/custom.c: runs a PLAN_CUSTOM, in batches that start small. */
#include "plan/custom.h"
#include "exec/projection.h"

enum { FIRST_BATCH = 32 };

typedef struct Custom {
    CustomRun run; /* first, so that it leads back here */
    Operator *op;
    Projection *inputs;
    BatchBuffer output;
    Arena *results;
    size_t batch_size;
} Custom;

static bool pull(CustomRun *run, size_t input, Batch *out, Error *error) {
    Custom *custom = (Custom *)run;
    return projection_pull(&custom->inputs[input], custom->op->inputs[input], out, error);
}

static bool custom_open(Operator *op, Error *error) {
    Custom *custom = op->state;
    const Plan *plan = op->plan;
    Value *arguments = exec_constants(operator_context(op), plan->custom->arguments, &op->arena, error);
    TRY(arguments);
    *custom = (Custom){
        {plan, operator_context(op)->environment, arguments, &op->arena, .pull = pull}, op, .batch_size = FIRST_BATCH};
    TRY(custom->inputs = arena_array(&op->arena, plan->branches.count, sizeof *custom->inputs, error));
    for (size_t i = 0; i < plan->branches.count; i++) TRY(projection_of_branch(op, i, &custom->inputs[i], error));
    TRY(custom->results = operator_scratch(op, error));
    return batch_buffer_init(&custom->output, plan->columns, &op->arena, error);
}

static bool custom_next(Operator *op, Batch *out, Error *error) {
    Custom *custom = op->state;
    size_t count = custom->batch_size;
    arena_reset(custom->results);
    TRY(batch_buffer_reserve(&custom->output, count, error));
    TRY(op->plan->custom->fill(&custom->run, custom->output.vectors, &count, custom->results, error));
    custom->batch_size = MIN(2 * custom->batch_size, (size_t)BATCH_CAPACITY);
    *out = batch_buffer_rows(&custom->output, count);
    return true;
}

const OperatorOps custom_operator = {sizeof(Custom), custom_open, custom_next};
