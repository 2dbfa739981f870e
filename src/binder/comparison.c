/* binder/comparison.c: comparisons of values and of rows: IS NULL, IS DISTINCT FROM, BETWEEN and IN. */
#include "binder/expression.h"

bool operand_bind(Scope *scope, const AstExpr *ast, Operand *out) {
    *out = (Operand){.is_row = ast->kind == AST_ROW};
    if (out->is_row) return row_bind_values(scope, ast, &out->values);
    return scope_push(scope, &out->values, expression_bind(scope, ast));
}

static const Expr *operand_value(Scope *scope, Operand operand) {
    return operand.is_row ? row_of_values(scope, operand.values) : operand.values.items[0];
}

static bool share_values(Scope *scope, Operand *operand, List *lets) {
    List shared = {0};
    LIST_EACH (const Expr, value, operand->values) TRY(scope_push(scope, &shared, operand_share(scope, value, lets)));
    operand->values = shared;
    return true;
}

static bool check_row_lengths(Scope *scope, Operand left, Operand right, int position) {
    return left.values.count == right.values.count ||
           scope_fail(scope, position, SQLSTATE_SYNTAX_ERROR, "unequal number of entries in row expressions");
}

static const Expr *compare_field(Scope *scope, const char *symbol, Operand left, Operand right, size_t index,
                                 int position) {
    const Expr *test = operator_apply(scope, symbol, left.values.items[index], right.values.items[index], position);
    TRY(test);
    if (test->type.id != TYPE_BOOL)
        return scope_fail(scope, position, SQLSTATE_DATATYPE_MISMATCH,
                          "row comparison operator must yield type boolean, not type %s", type_name(test->type.id));
    return test;
}

/* (a, b) <= (c, d) is a < c OR (a = c AND b <= d). */
static const Expr *compare_in_order(Scope *scope, const char *symbol, Operand left, Operand right, int position) {
    List lets = {0};
    TRY(share_values(scope, &left, &lets) && share_values(scope, &right, &lets));
    size_t index = left.values.count - 1;
    const Expr *rest = compare_field(scope, symbol, left, right, index, position);
    while (rest != NULL && index-- > 0) {
        const Expr *decides = compare_field(scope, symbol[0] == '<' ? "<" : ">", left, right, index, position);
        TRY(decides);
        const Expr *ties = compare_field(scope, "=", left, right, index, position);
        rest = expr_or(scope->builder, decides, expr_and(scope->builder, ties, rest));
    }
    return operand_wrap(scope, lets, rest);
}

static bool is_ordering(const char *symbol) {
    return (symbol[0] == '<' || symbol[0] == '>') && (symbol[1] == '\0' || string_equal(symbol + 1, "="));
}

const Expr *operands_apply(Scope *scope, const char *symbol, Operand left, Operand right, int position) {
    if (!left.is_row || !right.is_row) {
        const Expr *first = operand_value(scope, left);
        TRY(first);
        return operator_apply(scope, symbol, first, operand_value(scope, right), position);
    }
    TRY(check_row_lengths(scope, left, right, position));
    if (left.values.count == 0)
        return scope_fail(scope, position, SQLSTATE_NOT_SUPPORTED, "cannot compare rows of zero length");
    if (left.values.count > 1 && is_ordering(symbol)) return compare_in_order(scope, symbol, left, right, position);
    List tests = {0};
    for (size_t i = 0; i < left.values.count; i++)
        TRY(scope_push(scope, &tests, compare_field(scope, symbol, left, right, i, position)));
    if (tests.count == 1 || string_equal(symbol, "=")) return expr_junction(scope->builder, EXPR_AND, tests);
    if (string_equal(symbol, "<>")) return expr_junction(scope->builder, EXPR_OR, tests);
    return scope_fail(scope, position, SQLSTATE_NOT_SUPPORTED,
                      "could not determine interpretation of row comparison operator %s", symbol);
}

const Expr *null_test_bind(Scope *scope, const AstExpr *ast) {
    const Expr *value = coerce_for_any(scope, expression_bind(scope, ast->args.items[0]));
    TRY(value);
    if (value->type.id == TYPE_RECORD)
        return expr_named_as(scope->builder, ast->negated ? "$row_is_not_null" : "$row_is_null", type_of(TYPE_BOOL),
                             EXPRS(value));
    const Expr *test = expr_is_null(scope->builder, value);
    return ast->negated ? expr_not(scope->builder, test) : test;
}

/* Converts to what `=` takes, and then to one type, as EXPR_NOT_DISTINCT and EXPR_IN need. */
static const Expr *coerce_side(Scope *scope, const Expr *value, const Overload *equals, size_t side) {
    TypeId common = equals->types[0], other = equals->types[1];
    value = coerce_implicitly(scope, value, equals->types[side]);
    if (type_is_integer(common) && type_is_integer(other)) return value;
    if (common == TYPE_NAME || !common_type_add(scope, &common, other)) common = other;
    return coerce(scope, value, type_of(common), CAST_ASSIGNMENT, 0);
}

static const Expr *not_distinct(Scope *scope, const Expr *left, const Expr *right, int position) {
    Overload equals;
    TRY(operator_choose(scope, "=", left, right, position, &equals));
    TRY(left = coerce_side(scope, left, &equals, 0));
    return expr_not_distinct(scope->builder, left, coerce_side(scope, right, &equals, 1));
}

static const Expr *bind_not_distinct(Scope *scope, const AstExpr *ast) {
    const AstExpr *first = ast->args.items[0], *second = ast->args.items[1];
    if (first->kind == AST_NULL || second->kind == AST_NULL) {
        const Expr *value = expression_bind(scope, first->kind == AST_NULL ? second : first);
        return expr_is_null(scope->builder, coerce_for_any(scope, value));
    }
    Operand left, right;
    TRY(operand_bind(scope, first, &left) && operand_bind(scope, second, &right));
    if (!left.is_row || !right.is_row)
        return not_distinct(scope, operand_value(scope, left), operand_value(scope, right), ast->position);
    TRY(check_row_lengths(scope, left, right, ast->position));
    List tests = {0};
    LIST_EACH (const Expr, value, left.values) {
        TRY(scope_push(scope, &tests, not_distinct(scope, value, right.values.items[value_at], ast->position)));
    }
    return expr_junction(scope->builder, EXPR_AND, tests);
}

const Expr *distinct_test_bind(Scope *scope, const AstExpr *ast) {
    const Expr *same = bind_not_distinct(scope, ast);
    return ast->negated ? same : expr_not(scope->builder, same);
}

static const Expr *test_range(Scope *scope, const AstExpr *ast, Operand value, Operand low, Operand high) {
    const Expr *from = operands_apply(scope, ast->negated ? "<" : ">=", value, low, ast->position);
    TRY(from);
    const Expr *to = operands_apply(scope, ast->negated ? ">" : "<=", value, high, ast->position);
    return (ast->negated ? expr_or : expr_and)(scope->builder, from, to);
}

const Expr *between_bind(Scope *scope, const AstExpr *ast) {
    Operand value, low, high;
    List lets = {0};
    TRY(operand_bind(scope, ast->args.items[0], &value) && operand_bind(scope, ast->args.items[1], &low) &&
        operand_bind(scope, ast->args.items[2], &high));
    TRY(share_values(scope, &value, &lets));
    if (ast->symmetric) TRY(share_values(scope, &low, &lets) && share_values(scope, &high, &lets));
    const Expr *test = test_range(scope, ast, value, low, high);
    TRY(test);
    if (ast->symmetric)
        test = (ast->negated ? expr_and : expr_or)(scope->builder, test, test_range(scope, ast, value, high, low));
    return operand_wrap(scope, lets, test);
}

/* The type in which the value and all the items can be compared at once, or TYPE_NONE. */
static TypeId in_list_type(Scope *scope, Operand value, List items) {
    if (value.is_row || items.count < 2) return TYPE_NONE;
    TypeId own = ((const Expr *)value.values.items[0])->type.id, common = own;
    LIST_EACH (const Operand, item, items) {
        if (item->is_row || !common_type_add(scope, &common, operand_value(scope, *item)->type.id)) return TYPE_NONE;
    }
    if (common == TYPE_UNKNOWN) return TYPE_TEXT;
    LIST_EACH (const Operand, item, items) {
        if (!coerce_is_possible(scope, operand_value(scope, *item)->type.id, common, CAST_IMPLICIT)) return TYPE_NONE;
    }
    bool is_scalar = common != TYPE_RECORD && !type_is_array(common);
    return is_scalar && coerce_is_possible(scope, own, common, CAST_IMPLICIT) ? common : TYPE_NONE;
}

static const Expr *test_membership(Scope *scope, const Expr *value, List items, TypeId type, int position) {
    Overload equals;
    TRY(operator_choose(scope, "=", value, expr_null(scope->builder, type_of(type)), position, &equals));
    List args = {0};
    TRY(scope_push(scope, &args, coerce_side(scope, value, &equals, 0)));
    LIST_EACH (const Operand, item, items) {
        const Expr *typed = coerce_implicitly(scope, item->values.items[0], type);
        TRY(scope_push(scope, &args, coerce_side(scope, typed, &equals, 1)));
    }
    return expr_make(scope->builder, EXPR_IN, type_of(TYPE_BOOL), args);
}

/* As in PostgreSQL, the items that name no column share one type if they can. The others are compared one by one. */
const Expr *in_list_bind(Scope *scope, const AstExpr *ast) {
    Operand value;
    List fixed = {0}, separate = {0}, lets = {0}, tests = {0};
    TRY(operand_bind(scope, ast->args.items[0], &value));
    for (size_t i = 1; i < ast->args.count; i++) {
        size_t mark = references_mark(scope);
        Operand *item = builder_alloc(scope->builder, sizeof *item);
        TRY(item && operand_bind(scope, ast->args.items[i], item));
        TRY(scope_push(scope, references_find(scope, mark, REFERENCE_COLUMN) != NULL ? &separate : &fixed, item));
    }
    TypeId type = in_list_type(scope, value, fixed);
    if (type == TYPE_NONE) TRY(scope_extend(scope, &separate, fixed));
    if (separate.count + (type != TYPE_NONE) > 1) TRY(share_values(scope, &value, &lets));
    if (type != TYPE_NONE) {
        const Expr *test = test_membership(scope, value.values.items[0], fixed, type, ast->position);
        TRY(scope_push(scope, &tests, ast->negated ? expr_not(scope->builder, test) : test));
    }
    LIST_EACH (const Operand, item, separate) {
        TRY(scope_push(scope, &tests, operands_apply(scope, ast->negated ? "<>" : "=", value, *item, ast->position)));
    }
    return operand_wrap(scope, lets, expr_junction(scope->builder, ast->negated ? EXPR_AND : EXPR_OR, tests));
}
