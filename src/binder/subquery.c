/* binder/subquery.c: subqueries in expressions. */
#include "binder/query.h"

static bool bind_inner_query(Scope *scope, const AstExpr *ast, BoundQuery *out) {
    if (!(scope->clause.allows & ALLOW_SUBQUERIES))
        return scope_fail(scope, ast->position, SQLSTATE_NOT_SUPPORTED, "cannot use subquery in %s",
                          scope->clause.name);
    const char *barrier = scope->recursion_barrier;
    scope->recursion_barrier = "a subquery";
    TRY(query_bind(scope, ast->query, (QueryOptions){0}, out));
    scope->recursion_barrier = barrier;
    return true;
}

static Expr *make_subquery(Scope *scope, SubqueryKind kind, Type type, Plan *plan, const Column *column) {
    TRY(plan);
    Expr *expr = expr_make(scope->builder, EXPR_SUBQUERY, type, (List){0});
    TRY(expr);
    scope->unique_count++;
    expr->subquery.kind = kind;
    expr->subquery.plan = plan;
    expr->column = column;
    return expr;
}

static const Expr *bind_one_column(Scope *scope, const AstExpr *ast) {
    BoundQuery query;
    TRY(bind_inner_query(scope, ast, &query));
    if (query.fields.count != 1)
        return scope_fail(scope, ast->position, SQLSTATE_SYNTAX_ERROR, "subquery must return only one column");
    const Column *column = ((const Field *)query.fields.items[0])->expr->column;
    Type type = column->type;
    if (ast->kind == AST_SCALAR_SUBQUERY) return make_subquery(scope, SUBQUERY_SCALAR, type, query.plan, column);
    if (type.id == TYPE_VOID)
        return scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_OBJECT,
                          "could not find array type for data type void");
    type.id = ARRAY_OF(type.id);
    return make_subquery(scope, SUBQUERY_ARRAY, type, query.plan, column);
}

static bool check_width(Scope *scope, Operand left, const BoundQuery *query, int position) {
    return left.values.count == query->fields.count ||
           scope_fail(scope, position, SQLSTATE_SYNTAX_ERROR, "subquery has too %s columns",
                      left.values.count < query->fields.count ? "many" : "few");
}

/* The test runs for each row of the subquery, so what must be evaluated once is taken out of it. */
static bool share_volatile(Scope *scope, List values, List *lets) {
    LIST_EACH (const Expr, value, values) {
        if (expr_is_volatile(value)) TRY(values.items[value_at] = (void *)operand_share(scope, value, lets));
    }
    return true;
}

static const Expr *bind_quantified(Scope *scope, const AstExpr *ast) {
    const char *symbol = operator_symbol(scope, ast);
    BoundQuery query;
    Operand left, right = {.is_row = true};
    List lets = {0};
    TRY(symbol && bind_inner_query(scope, ast, &query) && operand_bind(scope, ast->args.items[0], &left));
    TRY(check_width(scope, left, &query, ast->position) && share_volatile(scope, left.values, &lets));
    left.is_row = true;
    LIST_EACH (const Field, field, query.fields) TRY(scope_push(scope, &right.values, field->expr));

    /* <> ALL is written with =, which a hash join can answer. */
    bool is_all = ast->kind == AST_ALL_SUBQUERY, is_not_in = is_all && string_equal(symbol, "<>");
    const Expr *test = operands_apply(scope, is_not_in ? "=" : symbol, left, right, ast->position);
    if (is_all && !is_not_in) test = expr_not(scope->builder, test);
    TRY(test);
    Expr *any = make_subquery(scope, SUBQUERY_ANY, type_of(TYPE_BOOL), query.plan, NULL);
    TRY(any && scope_push(scope, &any->args, test));
    return operand_wrap(scope, lets, is_all ? expr_not(scope->builder, any) : any);
}

const Expr *subquery_bind(Scope *scope, const AstExpr *ast) {
    if (ast->kind == AST_SCALAR_SUBQUERY || ast->kind == AST_ARRAY_SUBQUERY) return bind_one_column(scope, ast);
    if (ast->kind != AST_EXISTS) return bind_quantified(scope, ast);
    BoundQuery query;
    TRY(bind_inner_query(scope, ast, &query));
    return make_subquery(scope, SUBQUERY_EXISTS, type_of(TYPE_BOOL), query.plan, NULL);
}

const Expr *row_subquery_bind(Scope *scope, const AstExpr *ast, const char *symbol) {
    BoundQuery query;
    Operand left, right = {.is_row = true};
    TRY(bind_inner_query(scope, ast->args.items[1], &query) && operand_bind(scope, ast->args.items[0], &left));
    TRY(check_width(scope, left, &query, ast->position));
    List assignments = {0}, lets = {0};
    const Column *row = assignments_add(scope->builder, &assignments, "row", row_of_fields(scope, query.fields));
    TRY(row);
    Plan *plan = plan_project(scope->builder, query.plan, assignments);
    const Expr *record = operand_share(scope, make_subquery(scope, SUBQUERY_SCALAR, row->type, plan, row), &lets);
    for (size_t i = 0; i < query.fields.count; i++) TRY(scope_push(scope, &right.values, row_field(scope, record, i)));
    return operand_wrap(scope, lets, operands_apply(scope, symbol, left, right, ast->position));
}
