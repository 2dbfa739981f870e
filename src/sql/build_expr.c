/* sql/build_expr.c: makes operators, predicates, calls and window frames. */
#include "sql/build.h"

AstExpr *build_expr(Parser *parser, AstExprKind kind, int position, List args) {
    TRY(build_list(parser, args, &args));
    AstExpr *expr = arena_alloc(parser->arena, sizeof *expr, parser->error);
    TRY(expr);
    expr->kind = kind;
    expr->position = position;
    expr->args = args;
    return expr;
}

AstExpr *build_named(Parser *parser, AstExprKind kind, Name name, List args) {
    AstExpr *expr = build_expr(parser, kind, name.position, args);
    TRY(expr);
    expr->name = name.parts;
    expr->is_quoted = name.is_quoted;
    return expr;
}

AstExpr *build_column(Parser *parser, Token word) {
    Name name;
    TRY(build_name(parser, word, &name));
    return build_named(parser, AST_COLUMN, name, (List){0});
}

AstExpr *build_infix(Parser *parser, Token symbol, AstExpr *left, AstExpr *right) {
    Name name;
    TRY(build_name(parser, symbol, &name));
    return build_named(parser, AST_OPERATOR, name, ARGS(left, right));
}

AstExpr *build_chain(Parser *parser, AstExprKind kind, Token keyword, AstExpr *left, AstExpr *right) {
    if (left->kind != kind) return build_expr(parser, kind, keyword.position, ARGS(left, right));
    return parser_push(parser, &left->args, right) ? left : NULL;
}

AstExpr *build_cast(Parser *parser, int position, AstExpr *operand, AstType *type) {
    TRY(type);
    AstExpr *cast = build_expr(parser, AST_CAST, position, ARGS(operand));
    TRY(cast);
    cast->type = type;
    return cast;
}

AstExpr *build_test(Parser *parser, AstExprKind kind, Test test, List args) {
    AstExpr *expr = build_expr(parser, kind, test.token.position, args);
    TRY(expr);
    expr->negated = test.negated;
    return expr;
}

AstExpr *build_not_if(Parser *parser, Test test, AstExpr *operand) {
    return test.negated ? build_expr(parser, AST_NOT, test.token.position, ARGS(operand)) : operand;
}

AstExpr *build_in_list(Parser *parser, Test test, AstExpr *value, List items) {
    AstExpr *in = build_test(parser, AST_IN_LIST, test, ARGS(value));
    TRY(in && list_extend(parser->arena, &in->args, items, parser->error));
    return in;
}

AstExpr *build_in_query(Parser *parser, Test test, AstExpr *value, AstQuery *query) {
    AstExpr *any = build_subquery(parser, AST_ANY_SUBQUERY, test.token.position, query);
    TRY(any && parser_push(parser, &any->args, value) && parser_push(parser, &any->name, "="));
    return build_not_if(parser, test, any);
}

AstExpr *build_overlaps(Parser *parser, Token keyword, AstExpr *left, AstExpr *right) {
    TRY(left->args.count == 2 ||
        parser_reject(parser, left->position, "wrong number of parameters on left side of OVERLAPS expression"));
    TRY(right->args.count == 2 ||
        parser_reject(parser, right->position, "wrong number of parameters on right side of OVERLAPS expression"));
    TRY(list_extend(parser->arena, &left->args, right->args, parser->error));
    return build_system_call(parser, keyword, "overlaps", left->args);
}

AstExpr *build_subquery(Parser *parser, AstExprKind kind, int position, AstQuery *query) {
    return NODE(parser, AstExpr, kind, position, .query = query);
}

AstExpr *build_field(Parser *parser, AstExpr *record, Token field) {
    AstExpr *expr = build_expr(parser, AST_FIELD, record->position, ARGS(record));
    TRY(expr);
    expr->text = field.text;
    return expr;
}

AstExpr *build_subscripts(Parser *parser, AstExpr *container, List subscripts) {
    AstExpr *expr = build_expr(parser, AST_SUBSCRIPT, container->position, ARGS(container));
    TRY(expr);
    expr->subscripts = subscripts;
    return expr;
}

AstExpr *build_row(Parser *parser, Token first, List items) {
    return NODE(parser, AstExpr, AST_ROW, first.position, .args = items, .explicit_row = first.text[0] != '(');
}

AstExpr *build_sql_value(Parser *parser, Token keyword, List precision) {
    AstSqlValue value = AST_CURRENT_DATE;
    while (!string_equal(ast_sql_value_name(value), keyword.text)) value++;
    return NODE(parser, AstExpr, AST_SQL_VALUE, keyword.position, .args = precision, .sql_value = value);
}

AstExpr *build_call(Parser *parser, Name name, List args, AstCall call) {
    AstExpr *expr = build_named(parser, AST_CALL, name, args);
    TRY(expr && (expr->call = arena_copy(parser->arena, &call, sizeof call, parser->error)));
    return expr;
}

AstExpr *build_system_call(Parser *parser, Token token, const char *name, List args) {
    Name dotted;
    TRY(build_system_name(parser, token, name, &dotted));
    return build_call(parser, dotted, args, (AstCall){0});
}

AstExpr *build_keyword_call(Parser *parser, Token keyword, List args) {
    Name name;
    TRY(build_name(parser, keyword, &name));
    return build_call(parser, name, args, (AstCall){0});
}

bool build_within_group(Parser *parser, AstExpr *expr, Clause order_by) {
    AstCall *call = expr->call;
    if (order_by.items.count == 0) return true;
    const char *clash = call->order_by.count > 0 ? "multiple ORDER BY clauses"
                        : call->distinct         ? "DISTINCT"
                        : call->variadic         ? "VARIADIC"
                                                 : NULL;
    if (clash != NULL) {
        return error_at(parser->error, order_by.position, SQLSTATE_SYNTAX_ERROR, "cannot use %s with WITHIN GROUP",
                        clash);
    }
    call->order_by = order_by.items;
    call->within_group = true;
    return true;
}

static bool check_bounds(Parser *parser, AstBound start, AstBound end, bool has_end) {
    const char *fault = NULL;
    if (start.kind == AST_UNBOUNDED_FOLLOWING) {
        return error_at(parser->error, start.position, SQLSTATE_WINDOWING_ERROR,
                        "frame start cannot be UNBOUNDED FOLLOWING");
    }
    if (end.kind == AST_UNBOUNDED_PRECEDING) {
        fault = "frame end cannot be UNBOUNDED PRECEDING";
    } else if (start.kind > end.kind) {
        fault = !has_end                        ? "frame starting from following row cannot end with current row"
                : start.kind == AST_CURRENT_ROW ? "frame starting from current row cannot have preceding rows"
                                                : "frame starting from following row cannot have preceding rows";
    }
    return fault == NULL || error_at(parser->error, end.position, SQLSTATE_WINDOWING_ERROR, "%s", fault);
}

AstFrame *build_frame(Parser *parser, AstBound start, const AstBound *end) {
    AstBound last = end != NULL ? *end : (AstBound){AST_CURRENT_ROW, NULL, start.position};
    TRY(check_bounds(parser, start, last, end != NULL));
    return NODE(parser, AstFrame, .start = start, .end = last, .position = start.position);
}
