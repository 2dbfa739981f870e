/* eval/compile.c: turns an expression into nodes: finds its columns, hands out registers and spots what is fixed. */
#include "base/stack.h"
#include "eval/node.h"

typedef struct Binding {
    const Column *column;
    const Vector *vector;
    const struct Binding *outer;
} Binding;

typedef struct Compiler {
    Evaluator *evaluator;
    List columns;
    List registers;
    const Binding *bindings;
    Error *error;
} Compiler;

static Node *compile(Compiler *compiler, const Expr *expr, size_t level);

static Register *register_at(Compiler *compiler, size_t level) {
    Arena *arena = compiler->evaluator->arena;
    while (compiler->registers.count <= level) {
        Register *made = arena_alloc(arena, sizeof *made, compiler->error);
        TRY(list_push_made(arena, &compiler->registers, made, compiler->error));
    }
    return compiler->registers.items[level];
}

static bool resolve_column(Compiler *compiler, Node *node) {
    const Column *wanted = node->expr->column;
    for (const Binding *binding = compiler->bindings; binding != NULL; binding = binding->outer) {
        if (binding->column->id != wanted->id) continue;
        node->run = node_run_bound;
        node->bound = binding->vector;
        return true;
    }
    node->run = node_run_column;
    return columns_find(compiler->columns, wanted, &node->position, compiler->error);
}

static bool choose_run(Compiler *compiler, Node *node) {
    const Expr *expr = node->expr;
    switch (expr->kind) {
    case EXPR_CONSTANT:
    case EXPR_PARAMETER: return true; /* node_fixed_value reads them */
    case EXPR_COLUMN: return resolve_column(compiler, node);
    case EXPR_CALL:
        if (expr->function->batch == NULL && expr->function->row == NULL) break;
        node->run = expr->function->batch == function_relabel ? node_run_relabel : node_run_call;
        return true;
    case EXPR_AND:
    case EXPR_OR: node->run = node_run_junction; return true;
    case EXPR_NOT: node->run = node_run_not; return true;
    case EXPR_IS_NULL: node->run = node_run_is_null; return true;
    case EXPR_NOT_DISTINCT: node->run = node_run_not_distinct; return true;
    case EXPR_IN: node->run = node_run_in; return true;
    case EXPR_ANY:
    case EXPR_ALL: node->run = node_run_quantified; return true;
    case EXPR_CASE: node->run = node_run_case; return true;
    case EXPR_COALESCE: node->run = node_run_coalesce; return true;
    case EXPR_LET: node->run = node_run_let; return true;
    case EXPR_SUBQUERY:
    case EXPR_AGGREGATE: break;
    }
    return error_set(compiler->error, SQLSTATE_NOT_SUPPORTED, "%s is not supported here",
                     expr->kind == EXPR_SUBQUERY ? "a subquery" : "an aggregate or set-returning function");
}

/* How many of the first args keep their values while later ones run. The rest take turns in one register. */
static size_t held_arg_count(const Expr *expr) {
    switch (expr->kind) {
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_CASE:
    case EXPR_COALESCE: return 0;
    case EXPR_IN: return 1;
    default: return expr->args.count;
    }
}

static bool compile_args(Compiler *compiler, Node *node, size_t level) {
    const Expr *expr = node->expr;
    Arena *arena = compiler->evaluator->arena;
    size_t held = held_arg_count(expr);
    TRY(node->args = arena_array(arena, expr->args.count, sizeof(Node *), compiler->error));
    TRY(node->operands = arena_array(arena, held, sizeof(Vector), compiler->error));
    Binding binding = {expr->column, node->operands, compiler->bindings};
    LIST_EACH (const Expr, arg, expr->args) {
        if (expr->kind == EXPR_LET && arg_at == 1) compiler->bindings = &binding;
        Node *made = compile(compiler, arg, level + 1 + MIN(arg_at, held));
        compiler->bindings = binding.outer;
        TRY(made);
        node->args[arg_at] = made;
        node->is_fixed &= made->is_fixed;
    }
    return true;
}

static Node *compile(Compiler *compiler, const Expr *expr, size_t level) {
    TRY(stack_check(compiler->error));
    Node *node = arena_alloc(compiler->evaluator->arena, sizeof *node, compiler->error);
    TRY(node);
    node->expr = expr;
    node->storage = (uint8_t)type_storage(expr->type.id);
    node->is_fixed = expr->kind != EXPR_COLUMN && !(expr->function && (expr->function->flags & FUNCTION_VOLATILE));
    TRY(node->home = register_at(compiler, level));
    TRY(choose_run(compiler, node));
    if (expr->args.count > 0) TRY(compile_args(compiler, node, level));
    return node->is_fixed ? node_fix(compiler->evaluator, node, compiler->error) : node;
}

Node *node_compile(Evaluator *evaluator, const Expr *expr, List columns, Error *error) {
    Compiler compiler = {.evaluator = evaluator, .columns = columns, .error = error};
    return compile(&compiler, expr, 0);
}

bool columns_find(List columns, const Column *wanted, size_t *position, Error *error) {
    LIST_EACH (const Column, column, columns) {
        if (column->id != wanted->id) continue;
        *position = column_at;
        return true;
    }
    return error_set(error, SQLSTATE_INTERNAL_ERROR, "column \"%s\" (#%u) is missing from a plan node's input",
                     wanted->name ? wanted->name : "", wanted->id);
}
