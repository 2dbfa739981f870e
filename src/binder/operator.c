/* binder/operator.c: operators, alone and with ANY or ALL over an array. */
#include "binder/expression.h"

const char *operator_symbol(Scope *scope, const AstExpr *ast) {
    const char *symbol = builtin_name(ast->name);
    if (symbol != NULL) return symbol;
    TRY(schema_check(scope, ast->name, ast->position));
    return scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_FUNCTION, "operator does not exist: %s",
                      dotted_name(scope, ast->name));
}

static CallSite operator_site(const char *symbol, const Expr **operands, size_t count, int position) {
    return (CallSite){.name = symbol, .args = {(void **)operands, count}, .is_operator = true, .position = position};
}

bool operator_choose(Scope *scope, const char *symbol, const Expr *left, const Expr *right, int position,
                     Overload *out) {
    TRY(left && right);
    CallSite site = operator_site(symbol, (const Expr *[]){left, right}, 2, position);
    return overload_choose(scope, &site, out);
}

const Expr *operator_apply(Scope *scope, const char *symbol, const Expr *left, const Expr *right, int position) {
    TRY(left && right);
    CallSite site = operator_site(symbol, (const Expr *[]){left, right}, 2, position);
    return overload_resolve(scope, &site);
}

const Expr *operator_bind(Scope *scope, const AstExpr *ast) {
    const char *symbol = operator_symbol(scope, ast);
    TRY(symbol);
    const AstExpr *first = ast->args.items[0], *last = list_last(ast->args);
    if (ast->args.count == 1) {
        const Expr *operand = expression_bind(scope, first);
        TRY(operand);
        CallSite site = operator_site(symbol, &operand, 1, ast->position);
        return overload_resolve(scope, &site);
    }
    if (first->kind == AST_ROW && last->kind == AST_SCALAR_SUBQUERY) return row_subquery_bind(scope, ast, symbol);
    if (first->kind == AST_ROW && last->kind == AST_ROW) {
        Operand left, right;
        TRY(operand_bind(scope, first, &left) && operand_bind(scope, last, &right));
        return operands_apply(scope, symbol, left, right, ast->position);
    }
    const Expr *left = expression_bind(scope, first);
    TRY(left);
    return operator_apply(scope, symbol, left, expression_bind(scope, last), ast->position);
}

/* A stand-in for one of the array's elements, by which to choose the operator. */
static const Expr *sample_element(Scope *scope, const Expr *array, int position) {
    if (array->type.id == TYPE_UNKNOWN) return array;
    TypeId type = coerce_array_type(array->type.id);
    if (type == TYPE_NONE)
        return scope_fail(scope, position, SQLSTATE_WRONG_OBJECT_TYPE,
                          "op ANY/ALL (array) requires array on right side");
    return expr_null(scope->builder, type_of(type_element(type)));
}

const Expr *quantified_array_bind(Scope *scope, const AstExpr *ast) {
    const char *symbol = operator_symbol(scope, ast);
    List args = {0};
    TRY(symbol && expression_bind_all(scope, ast->args, &args));
    const Expr *left = args.items[0], *array = args.items[1];
    Overload overload;
    TRY(operator_choose(scope, symbol, left, sample_element(scope, array, ast->position), ast->position, &overload));
    if (overload.result.id != TYPE_BOOL)
        return scope_fail(scope, ast->position, SQLSTATE_WRONG_OBJECT_TYPE,
                          "op ANY/ALL (array) requires operator to yield boolean");
    if (type_is_array(overload.types[1]))
        return scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_OBJECT, "could not find array type for data type %s",
                          type_name(overload.types[1]));
    TRY(left = coerce_implicitly(scope, left, overload.types[0]));
    if (array->type.id != TYPE_UNKNOWN) array = coerce_implicitly(scope, array, coerce_array_type(array->type.id));
    array = coerce_implicitly(scope, array, ARRAY_OF(overload.types[1]));
    ExprKind kind = ast->kind == AST_ANY_ARRAY ? EXPR_ANY : EXPR_ALL;
    Expr *test = expr_make_of(scope->builder, kind, type_of(TYPE_BOOL), EXPRS(left, array));
    TRY(test);
    test->function = overload.function;
    return test;
}
