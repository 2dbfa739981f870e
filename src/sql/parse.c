/* sql/parse.c: feeds tokens to the grammar. */
#include <stdlib.h>

#include "base/utf8.h"
#include "sql/build.h"
#include "sql/grammar.h"
#include "sql_grammar.h"

/* Entries on lemon's stack. PostgreSQL's parser stops at the same depth. */
enum { MAX_DEPTH = 10000 };

static bool feed(Parser *parser, void *engine, int start_code) {
    parser->ahead = lexer_scan(parser->sql, 0);
    Token token = {.code = start_code, .next = (int)parser->ahead.start + 1};
    for (;;) {
        grammar_(engine, token.code, token);
        if (parser->failed) return false;
        if (token.code == 0) return true;
        if (grammar_StackPeak(engine) > MAX_DEPTH) {
            return error_at(parser->error, token.position, SQLSTATE_TOO_COMPLEX,
                            "statement is nested too deeply: the parser's limit is %d levels", MAX_DEPTH);
        }
        TRY(parser_next_token(parser, &token));
    }
}

static bool run(Parser *parser, int start_code) {
    if (parser->sql.length > TEXT_MAX_LENGTH) {
        return error_set(parser->error, SQLSTATE_LIMIT_EXCEEDED, "statement is longer than 1 GB");
    }
    TRY(utf8_validate(parser->sql, parser->error));
    void *engine = grammar_Alloc(malloc, parser);
    if (engine == NULL) return error_out_of_memory(parser->error);
    bool parsed = feed(parser, engine, start_code);
    grammar_Free(engine, free);
    return parsed && build_check_no_into(parser);
}

bool sql_parse(Arena *arena, Text sql, List *statements, Error *error) {
    Parser parser = {arena, error, sql, .reads_statements = true};
    TRY(run(&parser, TOKEN_START_STATEMENTS));
    *statements = parser.result.list;
    return true;
}

AstQuery *sql_parse_query(Arena *arena, Text sql, Error *error) {
    Parser parser = {arena, error, sql};
    return run(&parser, TOKEN_START_QUERY) ? parser.result.query : NULL;
}

AstExpr *sql_parse_expr(Arena *arena, Text sql, Error *error) {
    Parser parser = {arena, error, sql};
    return run(&parser, TOKEN_START_EXPR) ? parser.result.expr : NULL;
}

AstType *sql_parse_type(Arena *arena, Text sql, Error *error) {
    Parser parser = {arena, error, sql};
    return run(&parser, TOKEN_START_TYPE) ? parser.result.type : NULL;
}

bool sql_parse_typed_names(Arena *arena, Text sql, List *columns, Error *error) {
    Parser parser = {arena, error, sql};
    TRY(run(&parser, TOKEN_START_TYPED_NAMES));
    *columns = parser.result.list;
    return true;
}
