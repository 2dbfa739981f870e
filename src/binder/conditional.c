/* binder/conditional.c: CASE, COALESCE, NULLIF, GREATEST and LEAST. */
#include "binder/expression.h"

static const Expr *bind_when(Scope *scope, const AstExpr *when, const Expr *subject) {
    if (subject == NULL) return expression_bind_condition(scope, when, "CASE/WHEN");
    return operator_apply(scope, "=", subject, expression_bind(scope, when), when->position);
}

const Expr *case_bind(Scope *scope, const AstExpr *ast) {
    size_t mark = references_mark(scope);
    List lets = {0}, conditions = {0}, results = {0}, args = {0};
    const Expr *subject = NULL;
    if (ast->choice.subject != NULL)
        TRY(subject = operand_share(scope, coerce_untyped(scope, expression_bind(scope, ast->choice.subject)), &lets));
    /* ELSE comes first, as it has the first say in the result's type. */
    TRY(scope_push(scope, &results, untyped_literal(scope, value_null(), ast->position)));
    for (size_t i = 0; i < ast->args.count; i += 2) {
        TRY(scope_push(scope, &conditions, bind_when(scope, ast->args.items[i], subject)));
        TRY(scope_push(scope, &results, expression_bind(scope, ast->args.items[i + 1])));
    }
    if (ast->choice.otherwise != NULL) TRY(results.items[0] = (void *)expression_bind(scope, ast->choice.otherwise));
    Type type;
    TRY(coerce_to_common(scope, results, "CASE", ast->position, &type));
    TRY(set_calls_refuse(scope, mark, "CASE"));
    LIST_EACH (const Expr, condition, conditions) {
        TRY(scope_push(scope, &args, condition) && scope_push(scope, &args, results.items[condition_at + 1]));
    }
    TRY(scope_push(scope, &args, results.items[0]));
    return operand_wrap(scope, lets, expr_make(scope->builder, EXPR_CASE, type, args));
}

const Expr *coalesce_bind(Scope *scope, const AstExpr *ast) {
    size_t mark = references_mark(scope);
    List args = {0};
    Type type;
    TRY(expression_bind_all(scope, ast->args, &args));
    TRY(coerce_to_common(scope, args, "COALESCE", ast->position, &type));
    TRY(set_calls_refuse(scope, mark, "COALESCE"));
    return args.count == 1 ? args.items[0] : expr_make(scope->builder, EXPR_COALESCE, type, args);
}

const Expr *extremum_bind(Scope *scope, const AstExpr *ast) {
    bool is_greatest = ast->kind == AST_GREATEST;
    List args = {0};
    Type type;
    TRY(expression_bind_all(scope, ast->args, &args));
    TRY(coerce_to_common(scope, args, is_greatest ? "GREATEST" : "LEAST", ast->position, &type));
    TRY(require_ordering(scope, type, ast->position));
    return call_internal(scope, is_greatest ? "greatest" : "least", type, args);
}

const Expr *nullif_bind(Scope *scope, const AstExpr *ast) {
    Builder *builder = scope->builder;
    List args = {0}, lets = {0};
    TRY(expression_bind_all(scope, ast->args, &args));
    const Expr *equals = operator_apply(scope, "=", args.items[0], args.items[1], ast->position);
    TRY(equals);
    const Expr *value = expr_arg(equals, 0), *other = expr_arg(equals, 1);
    TypeId common = value->type.id;
    if (common_type_add(scope, &common, other->type.id) && common == value->type.id && common != TYPE_NAME)
        return expr_named_as(builder, "nullif", value->type, EXPRS(value, coerce_implicitly(scope, other, common)));

    /* The result keeps the first argument's type, which is too narrow to compare in. */
    TRY(value = operand_share(scope, value, &lets));
    TRY(equals = operator_apply(scope, "=", value, other, ast->position));
    return operand_wrap(
        scope, lets,
        expr_make_of(builder, EXPR_CASE, value->type, EXPRS(equals, expr_null(builder, value->type), value)));
}
