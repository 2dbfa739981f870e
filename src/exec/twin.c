#include "exec/twin.h"

#include "exec/aggregate.h"
#include "exec/join.h"
#include "plan/expr_walk.h"

/* A worker's Environment has no connection, which only an immutable function is sure not to need. */
static bool needs_connection(const Expr *expr, const void *context) {
    return expr->function != NULL && (expr->function->flags & (FUNCTION_STABLE | FUNCTION_VOLATILE));
}

static bool is_portable(const Expr *expr) { return expr == NULL || !expr_any(expr, needs_connection, NULL); }

static bool are_portable(List assignments) {
    LIST_EACH (const Assignment, assignment, assignments) TRY(is_portable(assignment->expr));
    return true;
}

static bool passes_rows_on(const Operator *op, const Operator *input) {
    if (op->ops == &project_operator) return are_portable(op->plan->assignments);
    if (op->ops == &filter_operator) return is_portable(op->plan->condition);
    return op->ops == &join_operator && join_can_share_table(op, input) && is_portable(op->plan->condition) &&
           is_portable(op->plan->join.test);
}

Operator *twins_aggregate_above(const Operator *feeder) {
    for (Operator *op; (op = feeder->parent) != NULL && !op->repeats; feeder = op) {
        if (op->ops != &aggregate_operator) {
            TRY(passes_rows_on(op, feeder));
            continue;
        }
        TRY(are_portable(op->plan->groups) && are_portable(op->plan->assignments));
        return aggregation_is_divisible(op->state) ? op : NULL;
    }
    return NULL;
}

/* It `repeats`, so that it keeps its state when its input runs dry. */
static bool open_twin(Operator *input, Error *error) {
    Operator *original = input->original->parent;
    Arena *arena = &input->execution->arena;
    Operator *twin = arena_alloc(arena, sizeof *twin, error);
    TRY(twin);
    *twin = (Operator){original->ops,       input->execution,
                       original->plan,      .input_count = original->input_count,
                       .repeats = true,     .dependencies = original->dependencies,
                       .original = original};
    input->parent = twin;
    TRY(twin->inputs = arena_copy(arena, original->inputs, twin->input_count * sizeof(Operator *), error));
    twin->inputs[twin->inputs[0] != input->original] = input;
    if (twin->ops != &aggregate_operator) return operator_open(twin, error);
    TRY(twin->state = arena_alloc(&twin->arena, sizeof(Aggregation), error));
    return aggregation_prepare(twin, error);
}

Operator *twins_open(Operator *inlet, const Operator *aggregate, Error *error) {
    Operator *op = inlet;
    for (; op->original != aggregate; op = op->parent) TRY(open_twin(op, error));
    return op;
}

void twins_restart(Operator *inlet) {
    for (Operator *op = inlet; op->parent != NULL; op = op->parent) {
        op->has_ended = false;
        op->ops->rewind(op);
    }
}

void twins_close(Operator *inlet) {
    for (Operator *op = inlet; op != NULL; op = op->parent) {
        if (op != inlet) op->original->statistics.rows += op->statistics.rows;
        op->original->statistics.spilled_bytes += op->statistics.spilled_bytes;
        arena_free(&op->arena);
    }
}
