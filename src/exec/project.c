/* exec/project.c: computes a plan's assignments for each row. */
#include "exec/projection.h"

static bool project_open(Operator *op, Error *error) {
    Projection *projection = op->state;
    List columns = {0};
    *projection = projection_over(op, 0);
    return projection_assign(projection, op->plan->assignments, &columns, error) &&
           operator_produces(op, columns, error);
}

static bool project_next(Operator *op, Batch *out, Error *error) {
    return projection_pull(op->state, op->inputs[0], out, error);
}

const OperatorOps project_operator = {sizeof(Projection), project_open, project_next, operator_rewind_nothing};
