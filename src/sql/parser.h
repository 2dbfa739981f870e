/* sql/parser.h: the state of one parse, shared by the token reader, the grammar and the node builders.
 * Private to this folder. A function here that fails has filled `error`. */
#pragma once

#include "sql/lexer.h"
#include "sql/parse.h"

typedef struct Token {
    const char *text; /* decoded; a keyword's is in lower case */
    int code;         /* one of lemon's TOKEN_..., or 0 at the end */
    int position;
    int next;    /* the position of the token after it */
    int integer; /* of a TOKEN_SMALL_INTEGER */
    bool is_quoted;
} Token;

typedef struct Parser {
    Arena *arena;
    Error *error;
    Text sql;
    bool reads_statements;
    bool failed;

    /* Actions run when the token after their rule arrives, so a rule's text ends at `previous_end`. */
    size_t previous_end;
    Lexeme current, ahead;
    size_t statement_start; /* an offset at or before its first token */

    /* SELECT INTO, until the statement around it turns out to allow it. */
    AstStatement *into;
    const AstQuery *into_query;

    union {
        List list;
        AstQuery *query;
        AstExpr *expr;
        AstType *type;
    } result;
} Parser;

/* A new node with the given initializer, or NULL. */
#define NODE(parser, Type, ...) \
    ((Type *)arena_copy((parser)->arena, &(Type){__VA_ARGS__}, sizeof(Type), (parser)->error))

/* Fails on NULL, which is how a builder reports failure. */
MUST_CHECK static inline bool parser_push(Parser *parser, List *list, const void *item) {
    return list_push_made(parser->arena, list, item, parser->error);
}

/* token.c */

/* Replaces `token` with the one after it. */
MUST_CHECK bool parser_next_token(Parser *parser, Token *token);

/* A copy of the input from a position, or from the token after `token`, to the end of the rule being reduced. */
MUST_CHECK const char *parser_text_from(Parser *parser, int position);
MUST_CHECK static inline const char *parser_text_after(Parser *parser, Token token) {
    return parser_text_from(parser, token.next);
}

/* quoted.c */

/* The contents of a quoted name or of any kind of string. `escape` is that of U&. */
MUST_CHECK char *parser_unquote(Parser *parser, Lexeme lexeme, char escape);

/* complain.c: each of these fills the error, and returns false. */

/* 42601, with the message as it is. */
bool parser_reject(Parser *parser, int position, const char *message);

/* 42601: `problem at or near "lexeme"`. */
bool parser_reject_near(Parser *parser, Lexeme lexeme, const char *problem);

/* 0A000: "`what` is not supported". */
bool parser_refuse(Parser *parser, int position, const char *what);

/* For a token that no rule takes: 0A000 in a statement of PostgreSQL's that the grammar lacks, or else 42601. */
bool parser_report_syntax_error(Parser *parser);
