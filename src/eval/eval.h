/* eval/eval.h: evaluates expressions over batches. */
#pragma once

#include "plan/expr.h"

/* What one run of a statement gives its expressions. */
typedef struct EvalContext {
    Environment *environment;
    const Value *parameters; /* of the types that the binder chose */
    size_t parameter_count;
} EvalContext;

typedef struct Evaluator Evaluator;

/* Prepares `expr` for batches that hold `columns` (of Column), in that order. It lives in the arena. */
MUST_CHECK Evaluator *evaluator_create(const EvalContext *context, const Expr *expr, List columns, Arena *arena,
                                       Error *error);

/* The values at the batch's rows. They last until the next run, and only as long as the batch does. */
MUST_CHECK bool evaluator_run(Evaluator *evaluator, const Batch *batch, Vector *out, Error *error);

/* The rows at which a boolean is true. `rows` has room for the batch's, and may be the batch's own list. */
MUST_CHECK bool evaluator_select(Evaluator *evaluator, const Batch *batch, RowIndex *rows, size_t *count, Error *error);

/* An expression that names no column. The value is in the arena. */
MUST_CHECK bool eval_constant(const EvalContext *context, const Expr *expr, Arena *arena, Value *out, Error *error);

/* Where a column is in a List of Column. Its absence is a fault in the plan. */
MUST_CHECK bool columns_find(List columns, const Column *wanted, size_t *position, Error *error);
