#include "exec/exec.h"

#include "base/memory.h"
#include "exec/operator.h"
#include "source/source.h"

static bool prepare(Execution *execution, Error *error) {
    const Query *query = execution->query;
    Arena *arena = &execution->arena;
    List columns = {0};
    LIST_EACH (const Output, output, query->outputs) TRY(list_push(arena, &columns, output->column, error));
    TRY(execution->output_positions = columns_locate(columns, query->plan->columns, arena, error));
    TRY(execution->outputs = arena_array(arena, columns.count, sizeof(Vector), error));
    TRY(execution->root = operator_tree(execution, query->plan, error));
    return true;
}

Execution *exec_start(const Query *query, const ExecOptions *options, Error *error) {
    Execution *execution = memory_alloc(1, sizeof *execution, error);
    TRY(execution);
    execution->query = query;
    execution->options = *options;
    execution->scope = options->scope;
    if (prepare(execution, error)) return execution;
    exec_close(execution);
    return NULL;
}

SourceScope *execution_scope(Execution *execution, Error *error) {
    if (execution->scope == NULL) {
        execution->scope = source_scope_open(execution->options.session, execution->query->plan, error);
    }
    return execution->scope;
}

void exec_stop(Execution *execution) {
    if (execution == NULL) return;
    if (execution->root != NULL) operator_stop(execution->root);
    if (execution->options.scope == NULL) source_scope_close(execution->scope);
    execution->scope = NULL;
}

bool exec_next(Execution *execution, Batch *out, Error *error) {
    Batch batch;
    bool ok = operator_next(execution->root, &batch, error);
    if (!ok || batch.row_count == 0) {
        exec_stop(execution);
        batch = (Batch){.rows = batch_all_rows};
    }
    *out = (Batch){execution->outputs, execution->query->outputs.count, batch.rows, batch.row_count};
    for (size_t i = 0; batch.row_count > 0 && i < out->column_count; i++) {
        out->columns[i] = batch.columns[execution->output_positions[i]];
        out->columns[i].is_constant = false;
    }
    return ok;
}

NodeStatistics exec_statistics(const Execution *execution, const Plan *node) {
    LIST_EACH (const Operator, op, execution->operators) {
        if (op->plan == node) return op->statistics;
    }
    return (NodeStatistics){0};
}

void exec_close(Execution *execution) {
    if (execution == NULL) return;
    exec_stop(execution);
    arena_free(&execution->arena);
    free(execution);
}

Value *exec_constants(const EvalContext *context, List exprs, Arena *arena, Error *error) {
    Value *values = arena_array(arena, exprs.count, sizeof *values, error);
    TRY(values);
    LIST_EACH (const Expr, expr, exprs) TRY(eval_constant(context, expr, arena, &values[expr_at], error));
    return values;
}
