/* binder/literal.c: constants and $n parameters. */
#include "binder/expression.h"

static const Expr *bind_text_as(Scope *scope, const AstExpr *ast, TypeId type) {
    return coerce_implicitly(scope, untyped_literal(scope, value_text(text_of(ast->text)), ast->position), type);
}

const Expr *literal_bind(Scope *scope, const AstExpr *ast) {
    switch (ast->kind) {
    case AST_BOOLEAN: return expr_bool(scope->builder, ast->boolean);
    case AST_INTEGER:
        return expr_int(scope->builder, ast->integer >= INT32_MIN && ast->integer <= INT32_MAX ? TYPE_INT4 : TYPE_INT8,
                        ast->integer);
    case AST_DECIMAL: return bind_text_as(scope, ast, TYPE_NUMERIC);
    case AST_BITS: return bind_text_as(scope, ast, TYPE_BIT);
    case AST_STRING: return bind_text_as(scope, ast, TYPE_UNKNOWN);
    default: return untyped_literal(scope, value_null(), ast->position);
    }
}

/* The array has room for the next power of two, so that $1, $2, ... in turn take linear time. */
static size_t parameter_capacity(size_t count) {
    size_t capacity = 1;
    while (capacity < count) capacity *= 2;
    return capacity;
}

bool parameters_reserve(Binder *binder, size_t count) {
    size_t capacity = parameter_capacity(count);
    TypeId *types = builder_alloc(binder->builder, capacity * sizeof *types);
    TRY(types);
    for (size_t i = 0; i < capacity; i++) {
        bool is_known = i < binder->parameter_count && binder->parameter_types[i] != TYPE_NONE;
        types[i] = is_known ? binder->parameter_types[i] : TYPE_UNKNOWN;
    }
    binder->parameter_types = types;
    return true;
}

const Expr *parameter_bind(Scope *scope, const AstExpr *ast) {
    Binder *binder = scope->binder;
    size_t limit = binder->adds_parameters ? BINDER_MAX_PARAMETERS : binder->parameter_count;
    if (ast->integer < 1 || (size_t)ast->integer > limit || scope->view != NULL)
        return scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_PARAMETER, "there is no parameter $%d",
                          (int)ast->integer);
    size_t number = (size_t)ast->integer;
    if (number > parameter_capacity(binder->parameter_count)) TRY(parameters_reserve(binder, number));
    binder->parameter_count = MAX(binder->parameter_count, number);
    TypeId type = binder->parameter_types[number - 1];
    if (type == TYPE_UNKNOWN) return untyped_parameter(scope, number - 1, ast->position);
    return expr_parameter(scope->builder, type_of(type), number - 1);
}
