/* sql/build_query.c: makes queries and the items of FROM. */
#include "base/buffer.h"
#include "sql/build.h"

static bool reject_long_name(Parser *parser, Name name) {
    Buffer dotted = {0};
    LIST_EACH (const char, part, name.parts) buffer_printf(&dotted, "%s%s", part_at > 0 ? "." : "", part);
    const char *text = buffer_finish_string(&dotted, parser->arena, parser->error);
    return text && error_at(parser->error, name.position, SQLSTATE_SYNTAX_ERROR,
                            "improper qualified name (too many dotted names): %s", text);
}

AstRelation *build_relation(Parser *parser, Name name) {
    TRY(name.parts.count <= 3 || reject_long_name(parser, name));
    return NODE(parser, AstRelation, name.parts, .is_quoted = name.is_quoted, .position = name.position);
}

AstTarget *build_star_target(Parser *parser, Token star) {
    AstExpr *expr = build_expr(parser, AST_STAR, star.position, (List){0});
    TRY(expr);
    return NODE(parser, AstTarget, expr, NULL, star.position);
}

AstQuery *build_table_query(Parser *parser, Token keyword, AstRelation *table) {
    AstQuery *query = NODE(parser, AstQuery, AST_QUERY_SELECT, keyword.position, .select = {0});
    TRY(query && parser_push(parser, &query->select.targets, build_star_target(parser, keyword)));
    AstFrom *from = NODE(parser, AstFrom, AST_FROM_RELATION, table->position, .table = {table});
    TRY(parser_push(parser, &query->select.from, from));
    return query;
}

AstFrom *build_from_subquery(Parser *parser, AstQuery *query, AstAlias alias) {
    if (alias.name == NULL) {
        bool is_values = query->kind == AST_QUERY_VALUES;
        error_write(parser->error, query->position, SQLSTATE_SYNTAX_ERROR, "%s in FROM must have an alias",
                    is_values ? "VALUES" : "subquery");
        error_write_hint(parser->error, "For example, FROM (%s ...) [AS] foo.", is_values ? "VALUES" : "SELECT");
        return NULL;
    }
    return NODE(parser, AstFrom, AST_FROM_SUBQUERY, query->position, alias, .subquery = query);
}

AstFrom *build_join(Parser *parser, AstJoinKind kind, AstFrom *left, AstFrom *right) {
    return NODE(parser, AstFrom, AST_FROM_JOIN, left->position, .join = {kind, left, right});
}

static bool reject_repeated(Parser *parser, int position, const char *clause) {
    return error_at(parser->error, position, SQLSTATE_SYNTAX_ERROR, "multiple %s clauses not allowed", clause);
}

static bool check_ties(Parser *parser, const AstQuery *query) {
    if (!query->with_ties) return true;
    if (query->order_by.count == 0) {
        return parser_reject(parser, 0, "WITH TIES cannot be specified without ORDER BY clause");
    }
    LIST_EACH (const AstLock, lock, query->locks) {
        if (lock->wait != AST_LOCK_SKIP_LOCKED) continue;
        return parser_reject(parser, 0, "SKIP LOCKED and WITH TIES options cannot be used together");
    }
    return true;
}

bool build_add_tail(Parser *parser, AstQuery *query, const AstQuery *tail) {
    if (tail->order_by.count > 0) {
        const AstSortKey *first = tail->order_by.items[0];
        if (query->order_by.count > 0) return reject_repeated(parser, first->position, "ORDER BY");
        query->order_by = tail->order_by;
    }
    if (tail->offset != NULL) {
        if (query->offset != NULL) return reject_repeated(parser, ast_expr_start(tail->offset), "OFFSET");
        query->offset = tail->offset;
    }
    if (tail->limit != NULL) {
        if (query->limit != NULL) return reject_repeated(parser, ast_expr_start(tail->limit), "LIMIT");
        query->limit = tail->limit;
        query->with_ties = tail->with_ties;
    }
    return list_extend(parser->arena, &query->locks, tail->locks, parser->error) && check_ties(parser, query);
}

bool build_add_with(Parser *parser, AstQuery *query, AstWith *with) {
    if (query->with != NULL) return reject_repeated(parser, with->position, "WITH");
    query->with = with;
    return true;
}

static bool reject_into(Parser *parser, const AstStatement *into) {
    return parser_reject(parser, into->create_table.table->position, "SELECT ... INTO is not allowed here");
}

bool build_select_into(Parser *parser, const AstQuery *query, AstStatement *into) {
    if (into == NULL) return true;
    if (parser->into != NULL) return reject_into(parser, into);
    parser->into = into;
    parser->into_query = query;
    return true;
}

AstStatement *build_query_statement(Parser *parser, AstQuery *query) {
    const AstQuery *first = query;
    while (first->kind != AST_QUERY_SELECT && first->kind != AST_QUERY_VALUES) first = first->set.left;
    if (first != parser->into_query) return NODE(parser, AstStatement, STATEMENT_QUERY, .query = query);
    AstStatement *statement = parser->into;
    statement->kind = STATEMENT_CREATE_TABLE_AS;
    statement->create_table.query = query;
    parser->into = NULL;
    return statement;
}

bool build_check_no_into(Parser *parser) { return parser->into == NULL || reject_into(parser, parser->into); }
