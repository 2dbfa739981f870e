/* binder/expression.c: sends each kind of expression to its binder, and binds the simplest ones. */
#include "binder/expression.h"

#include "base/stack.h"

/* Beyond this many nodes an operand is not repeated, so that nested repeats cannot multiply without bound. */
enum { MAX_REPEATED_NODES = 200 };

static const Expr *bind_junction(Scope *scope, const AstExpr *ast) {
    bool is_and = ast->kind == AST_AND;
    List terms = {0};
    LIST_EACH (const AstExpr, arg, ast->args) {
        TRY(scope_push(scope, &terms, expression_bind_condition(scope, arg, is_and ? "AND" : "OR")));
    }
    /* Not flattened, as a bracketed part may be a key of GROUP BY. */
    return expr_make(scope->builder, is_and ? EXPR_AND : EXPR_OR, type_of(TYPE_BOOL), terms);
}

static const Expr *bind_truth_test(Scope *scope, const AstExpr *ast) {
    static const char *const constructs[][2] = {
        {"IS TRUE", "IS NOT TRUE"}, {"IS FALSE", "IS NOT FALSE"}, {"IS UNKNOWN", "IS NOT UNKNOWN"}};
    Builder *builder = scope->builder;
    const Expr *test =
        expression_bind_condition(scope, ast->args.items[0], constructs[ast->kind - AST_IS_TRUE][ast->negated]);
    if (ast->kind == AST_IS_FALSE) test = expr_not(builder, test);
    if (ast->kind == AST_IS_UNKNOWN)
        test = expr_is_null(builder, test);
    else
        test = expr_make_of(builder, EXPR_COALESCE, type_of(TYPE_BOOL), EXPRS(test, expr_bool(builder, false)));
    return ast->negated ? expr_not(builder, test) : test;
}

static const Expr *bind_cast(Scope *scope, const AstExpr *ast) {
    const AstExpr *operand = ast->args.items[0];
    Type type;
    TRY(type_name_resolve(scope, ast->type, &type));
    bool types_elements = operand->kind == AST_ARRAY && type_is_array(type.id);
    const Expr *value = types_elements ? array_bind(scope, operand, type) : expression_bind(scope, operand);
    return coerce(scope, value, type, CAST_EXPLICIT, ast->position);
}

/* All of these order text by code point, as Weir always does. */
static bool is_known_collation(const char *name) {
    static const char *const collations[] = {"C", "POSIX", "default", "ucs_basic", "C.utf8"};
    for (size_t i = 0; name != NULL && i < COUNT_OF(collations); i++)
        if (string_equal(name, collations[i])) return true;
    return false;
}

static const Expr *bind_collate(Scope *scope, const AstExpr *ast) {
    const Expr *value = expression_bind(scope, ast->args.items[0]);
    TRY(value);
    TypeId type = type_element(value->type.id);
    if (!type_is_string(type) && type != TYPE_UNKNOWN && type != TYPE_NODE_TREE)
        return scope_fail(scope, ast->position, SQLSTATE_DATATYPE_MISMATCH, "collations are not supported by type %s",
                          type_name(value->type.id));
    if (is_known_collation(builtin_name(ast->name))) return value;
    scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_OBJECT, "collation \"%s\" for encoding \"UTF8\" does not exist",
               dotted_name(scope, ast->name));
    return scope_hint(scope, "Weir compares text by code point, as \"C\" does.");
}

static const Expr *fail_misplaced(Scope *scope, const AstExpr *ast, const char *what) {
    return scope_fail(scope, ast->position, SQLSTATE_SYNTAX_ERROR, "%s is not allowed in this context", what);
}

static const Expr *bind_by_kind(Scope *scope, const AstExpr *ast) {
    switch (ast->kind) {
    case AST_NULL:
    case AST_BOOLEAN:
    case AST_INTEGER:
    case AST_DECIMAL:
    case AST_STRING:
    case AST_BITS: return literal_bind(scope, ast);
    case AST_PARAMETER: return parameter_bind(scope, ast);
    case AST_COLUMN: return column_bind(scope, ast);
    case AST_STAR: return star_bind(scope, ast);
    case AST_OPERATOR: return operator_bind(scope, ast);
    case AST_ANY_ARRAY:
    case AST_ALL_ARRAY: return quantified_array_bind(scope, ast);
    case AST_AND:
    case AST_OR: return bind_junction(scope, ast);
    case AST_NOT: return expr_not(scope->builder, expression_bind_condition(scope, ast->args.items[0], "NOT"));
    case AST_IS_NULL: return null_test_bind(scope, ast);
    case AST_IS_TRUE:
    case AST_IS_FALSE:
    case AST_IS_UNKNOWN: return bind_truth_test(scope, ast);
    case AST_IS_DISTINCT: return distinct_test_bind(scope, ast);
    case AST_BETWEEN: return between_bind(scope, ast);
    case AST_IN_LIST: return in_list_bind(scope, ast);
    case AST_CASE: return case_bind(scope, ast);
    case AST_NULLIF: return nullif_bind(scope, ast);
    case AST_COALESCE: return coalesce_bind(scope, ast);
    case AST_GREATEST:
    case AST_LEAST: return extremum_bind(scope, ast);
    case AST_CAST: return bind_cast(scope, ast);
    case AST_COLLATE: return bind_collate(scope, ast);
    case AST_CALL: return call_bind(scope, ast);
    case AST_SQL_VALUE: return sql_value_bind(scope, ast);
    case AST_ROW: return row_bind(scope, ast);
    case AST_ARRAY: return array_bind(scope, ast, type_of(TYPE_NONE));
    case AST_SUBSCRIPT: return subscript_bind(scope, ast);
    case AST_FIELD: return field_bind(scope, ast);
    case AST_SCALAR_SUBQUERY:
    case AST_EXISTS:
    case AST_ARRAY_SUBQUERY:
    case AST_ANY_SUBQUERY:
    case AST_ALL_SUBQUERY: return subquery_bind(scope, ast);
    case AST_GROUPING: return grouping_call_bind(scope, ast);
    case AST_ALL_FIELDS:
        return scope_fail(scope, ast->position, SQLSTATE_NOT_SUPPORTED,
                          "row expansion via \"*\" is not supported here");
    case AST_DEFAULT: return fail_misplaced(scope, ast, "DEFAULT");
    case AST_NAMED_ARGUMENT: return fail_misplaced(scope, ast, "a named argument");
    case AST_EMPTY_GROUP:
    case AST_ROLLUP:
    case AST_CUBE:
    case AST_GROUPING_SETS: break;
    }
    return fail_misplaced(scope, ast, "a grouping set");
}

const Expr *expression_bind(Scope *scope, const AstExpr *ast) {
    TRY(scope_descend(scope));
    size_t unique_count = scope->unique_count;
    const Expr *expr = bind_by_kind(scope, ast);
    if (expr != NULL && scope->unique_count != unique_count) TRY(expression_spell(scope, expr, ast));
    return expr;
}

const Expr *expression_bind_in(Scope *scope, const AstExpr *ast, Clause clause) {
    Clause outer = scope->clause;
    scope->clause = clause;
    const Expr *expr = expression_bind(scope, ast);
    scope->clause = outer;
    return expr;
}

bool expression_bind_all(Scope *scope, List asts, List *out) {
    LIST_EACH (const AstExpr, ast, asts) TRY(scope_push(scope, out, expression_bind(scope, ast)));
    return true;
}

const Expr *expression_bind_condition(Scope *scope, const AstExpr *ast, const char *construct) {
    size_t mark = references_mark(scope);
    const Expr *condition = expression_bind(scope, ast);
    TRY(condition);
    if (condition->type.id != TYPE_BOOL)
        TRY(condition = coerce_argument(scope, condition, TYPE_BOOL, construct, ast_expr_start(ast)));
    if (scope->set_calls.count > 0 && references_find(scope, mark, REFERENCE_SET) != NULL)
        return scope_fail(scope, ast_expr_start(ast), SQLSTATE_DATATYPE_MISMATCH,
                          "argument of %s must not return a set", construct);
    return condition;
}

const Expr *expression_bind_fixed(Scope *scope, const AstExpr *ast, Clause clause) {
    size_t mark = references_mark(scope);
    const Expr *expr = expression_bind_in(scope, ast, clause);
    TRY(expr);
    const Reference *variable = references_find(scope, mark, REFERENCE_COLUMN);
    if (variable != NULL)
        return scope_fail(scope, variable->position, SQLSTATE_INVALID_COLUMN_REFERENCE,
                          "argument of %s must not contain variables", clause.name);
    return expr;
}

static bool can_repeat(const Expr *expr, size_t *budget) {
    if (*budget == 0 || expr->kind == EXPR_SUBQUERY || expr->kind == EXPR_LET || stack_is_low()) return false;
    if (expr->function != NULL && (expr->function->flags & FUNCTION_VOLATILE)) return false;
    --*budget;
    LIST_EACH (const Expr, arg, expr->args) TRY(can_repeat(arg, budget));
    return true;
}

const Expr *operand_share(Scope *scope, const Expr *operand, List *lets) {
    TRY(operand);
    size_t budget = MAX_REPEATED_NODES;
    if (can_repeat(operand, &budget)) return operand;
    scope->unique_count++;
    return expr_column(scope->builder, assignments_add(scope->builder, lets, "operand", operand));
}

const Expr *operand_wrap(Scope *scope, List lets, const Expr *body) {
    TRY(body);
    for (size_t i = lets.count; i-- > 0;) {
        const Assignment *let = lets.items[i];
        Expr *wrapped = expr_make_of(scope->builder, EXPR_LET, body->type, EXPRS(let->expr, body));
        TRY(wrapped);
        wrapped->column = let->column;
        body = wrapped;
    }
    return body;
}
