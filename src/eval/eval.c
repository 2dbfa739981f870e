/* eval/eval.c: the evaluator's entry points, and the nodes for columns, fixed values and function calls. */
#include "base/stack.h"
#include "eval/node.h"

/* Beyond so many, a fixed value is written out again for each batch, which bounds a huge expression's memory. */
enum { MAX_FILLED_VECTORS = 64 };

typedef struct Fixed {
    Node *definition;
    bool is_known;
    Value value;
    Vector filled;
    size_t filled_capacity;
} Fixed;

bool register_grow(Evaluator *evaluator, Register *home, size_t extent, Error *error) {
    size_t capacity = extent == 1 ? 1 : selection_capacity(extent);
    char *memory = arena_array(evaluator->arena, capacity, sizeof(Text) + 2 * sizeof(RowIndex) + sizeof(bool), error);
    TRY(memory);
    RowIndex *rows = (RowIndex *)(memory + capacity * sizeof(Text));
    *home = (Register){memory, (bool *)(rows + 2 * capacity), rows, rows + capacity, capacity};
    return true;
}

bool node_run(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    if (node->args != NULL) TRY(stack_check(error));
    return node->run(evaluator, node, rows, out, error);
}

bool node_run_column(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    *out = evaluator->columns[node->position];
    out->type = node->expr->type.id;
    out->is_constant = false; /* the next batch may come from another branch of a union */
    return true;
}

bool node_run_bound(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    *out = *node->bound;
    return true;
}

static bool compute_fixed(Evaluator *evaluator, Node *node, Value *out, Error *error) {
    const Expr *expr = node->expr;
    if (expr->kind == EXPR_CONSTANT) {
        *out = expr->constant;
        return true;
    }
    if (expr->kind == EXPR_PARAMETER) {
        if (expr->parameter >= evaluator->context.parameter_count) {
            return error_set(error, SQLSTATE_UNDEFINED_PARAMETER, "there is no parameter $%zu", expr->parameter + 1);
        }
        *out = evaluator->context.parameters[expr->parameter];
        return true;
    }
    Vector result;
    TRY(node_run(evaluator, node, selection_first(1), &result, error));
    *out = vector_get(&result, 0);
    return value_keep(expr->type.id, evaluator->arena, out, error);
}

const Value *node_fixed_value(Evaluator *evaluator, Node *node, Error *error) {
    Fixed *fixed = node->fixed;
    if (!fixed->is_known) TRY(compute_fixed(evaluator, fixed->definition, &fixed->value, error));
    fixed->is_known = true;
    return &fixed->value;
}

static bool run_fixed(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    Fixed *fixed = node->fixed;
    size_t extent = selection_extent(rows);
    if (extent <= fixed->filled_capacity) {
        *out = fixed->filled;
        return true;
    }
    TRY(node_fixed_value(evaluator, node, error));
    if (fixed->filled_capacity == 0 && evaluator->filled_count == MAX_FILLED_VECTORS) {
        TRY(node_result(evaluator, node, rows, out, error));
        vector_fill(out, rows, &fixed->value);
        out->is_constant = true;
        return true;
    }
    size_t capacity = selection_capacity(extent);
    TRY(vector_init(&fixed->filled, node->expr->type.id, capacity, evaluator->arena, error));
    vector_fill(&fixed->filled, selection_first(capacity), &fixed->value);
    fixed->filled.is_constant = true;
    evaluator->filled_count += fixed->filled_capacity == 0;
    fixed->filled_capacity = capacity;
    *out = fixed->filled;
    return true;
}

Node *node_fix(Evaluator *evaluator, Node *node, Error *error) {
    Node *wrapper = arena_copy(evaluator->arena, node, sizeof *node, error);
    TRY(wrapper);
    TRY(wrapper->fixed = arena_alloc(evaluator->arena, sizeof(Fixed), error));
    wrapper->fixed->definition = node;
    wrapper->run = run_fixed;
    wrapper->args = NULL;
    return wrapper;
}

bool node_apply(Evaluator *evaluator, Node *node, Selection rows, RowIndex *room, Vector *result, Error *error) {
    const Expr *expr = node->expr;
    Selection live = rows;
    if (function_is_strict(expr->function)) {
        live = selection_without_nulls(rows, node->operands, expr->args.count, room);
    }
    if (live.count < rows.count) {
        memset(result->nulls + rows.rows[0], true, selection_extent(rows) - rows.rows[0]);
        SELECTION_EACH (row, live) result->nulls[row] = false;
        if (live.count == 0) return true;
    }
    Call call = {
        .function = expr->function,
        .args = node->operands,
        .arg_count = expr->args.count,
        .rows = live.rows,
        .row_count = live.count,
        .result_type = expr->type,
        .spreads_array = expr->spreads_array,
        .environment = evaluator->context.environment,
        .arena = &evaluator->results,
        .state_arena = &evaluator->results,
        .site_arena = evaluator->arena,
        .site = &node->site,
    };
    return function_run(&call, result, error);
}

bool node_run_call(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    for (size_t i = 0; i < node->expr->args.count; i++) {
        TRY(node_run(evaluator, node->args[i], rows, &node->operands[i], error));
    }
    TRY(node_result(evaluator, node, rows, out, error));
    return node_apply(evaluator, node, rows, node->home->rows, out, error);
}

/* Gives an operand's values as the node's own. They must leave the higher registers, which are about to be reused. */
static bool adopt(Evaluator *evaluator, Node *node, const Vector *values, Selection rows, Vector *out, Error *error) {
    TRY(node_result(evaluator, node, rows, out, error));
    vector_copy(out, values, rows);
    return true;
}

bool node_run_relabel(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    TRY(node_run(evaluator, node->args[0], rows, &node->operands[0], error));
    if (node->args[0]->run != node_run_column) return adopt(evaluator, node, &node->operands[0], rows, out, error);
    *out = node->operands[0];
    out->type = node->expr->type.id;
    return true;
}

bool node_run_let(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    TRY(node_run(evaluator, node->args[0], rows, &node->operands[0], error));
    TRY(node_run(evaluator, node->args[1], rows, &node->operands[1], error));
    return adopt(evaluator, node, &node->operands[1], rows, out, error);
}

Evaluator *evaluator_create(const EvalContext *context, const Expr *expr, List columns, Arena *arena, Error *error) {
    Evaluator *evaluator = arena_alloc(arena, sizeof *evaluator, error);
    TRY(evaluator);
    evaluator->context = *context;
    evaluator->arena = arena;
    TRY(arena_defer(arena, arena_release, &evaluator->results, error));
    TRY(evaluator->root = node_compile(evaluator, expr, columns, error));
    return evaluator;
}

static void begin_run(Evaluator *evaluator, const Batch *batch) {
    if (evaluator->results.size > 0) arena_reset(&evaluator->results);
    evaluator->columns = batch->columns;
}

bool evaluator_run(Evaluator *evaluator, const Batch *batch, Vector *out, Error *error) {
    begin_run(evaluator, batch);
    if (batch->row_count == 0) return node_result(evaluator, evaluator->root, selection_first(1), out, error);
    return node_run(evaluator, evaluator->root, selection_of(batch), out, error);
}

bool evaluator_select(Evaluator *evaluator, const Batch *batch, RowIndex *rows, size_t *count, Error *error) {
    begin_run(evaluator, batch);
    Selection passed = {0};
    if (batch->row_count > 0) TRY(node_select(evaluator, evaluator->root, selection_of(batch), rows, &passed, error));
    *count = passed.count;
    return true;
}

bool eval_constant(const EvalContext *context, const Expr *expr, Arena *arena, Value *out, Error *error) {
    if (expr->kind == EXPR_CONSTANT || (expr->kind == EXPR_PARAMETER && expr->parameter < context->parameter_count)) {
        *out = expr->kind == EXPR_CONSTANT ? expr->constant : context->parameters[expr->parameter];
        return value_keep(expr->type.id, arena, out, error);
    }
    Arena scratch = {0};
    Vector result;
    Evaluator *evaluator = evaluator_create(context, expr, (List){0}, &scratch, error);
    bool ok = evaluator && evaluator_run(evaluator, &(Batch){.rows = batch_all_rows, .row_count = 1}, &result, error);
    if (ok) {
        *out = vector_get(&result, 0);
        ok = value_keep(expr->type.id, arena, out, error);
    }
    arena_free(&scratch);
    return ok;
}
