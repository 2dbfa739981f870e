// grammar/prologue.y: lemon's settings and the precedence table. The build joins this file, the rules made from
// keywords.txt and the other .y files into one grammar, which must have no conflicts.
//
// Actions only build nodes; anything longer than a few assignments belongs in src/sql/build_*.c.

%name grammar_
%token_prefix TOKEN_
%token_type {Token}
%default_type {AstExpr *}
%extra_context {Parser *p}
%start_symbol input
%stack_size 0

%include {
#include <stdlib.h>

#include "sql/build.h"
#include "sql/grammar.h"

/* Lemon's tracing would add mutable globals. */
#ifndef NDEBUG
#define NDEBUG
#endif
#define YYNOERRORRECOVERY
#define YYTRACKMAXSTACKDEPTH

/* Lemon's template fetches `p` in functions that do not use it. */
#pragma GCC diagnostic ignored "-Wunused-variable"

/* Leaves the action, and makes lemon stop as it does at a syntax error, so no later action sees a half-made node. */
#define NEED(call)                  \
    do {                            \
        if (UNLIKELY(!(call))) {    \
            p->failed = true;       \
            return YY_ERROR_ACTION; \
        }                           \
    } while (0)

#define MAKE(node, Type, ...) NEED(node = NODE(p, Type, __VA_ARGS__))
#define COMMAND(node, ...) MAKE(node, AstStatement, __VA_ARGS__)
#define REFUSE(token, what) NEED(parser_refuse(p, (token).position, what))
#define NONE ((List){0})
#define PUSH(list, item) NEED(parser_push(p, &(list), item))
#define FIRST_ITEM(list, item) \
    do {                       \
        (list) = NONE;         \
        PUSH(list, item);      \
    } while (0)
}

%syntax_error {
    if (!p->failed) parser_report_syntax_error(p);
    p->failed = true;
}

%stack_overflow { p->failed = !error_out_of_memory(p->error); }

// From the loosest to the tightest. A rule has the precedence of its first token that has any, unless it names another.
// Tokens that end in _AHEAD are keywords that src/sql/token.c tells apart by the word after them.
%nonassoc SET.
%left UNION EXCEPT.
%left INTERSECT.
%left OR.
%left AND.
%right NOT.
%nonassoc IS ISNULL NOTNULL.
%nonassoc LESS GREATER EQUALS LESS_EQUALS GREATER_EQUALS NOT_EQUALS.
%nonassoc BETWEEN IN LIKE ILIKE SIMILAR NOT_AHEAD.
%nonassoc ESCAPE.
%nonassoc AS_A_NAME.
%nonassoc PARTITION RANGE ROWS GROUPS PRECEDING FOLLOWING.
%left OTHER_OPERATOR OPERATOR.
%left PLUS MINUS.
%left STAR SLASH PERCENT.
%left CARET.
%left AT.
%left COLLATE.
%right SIGN.
%left LPAREN RPAREN.
%left DOUBLE_COLON.
%left JOIN CROSS LEFT FULL RIGHT INNER NATURAL.

// What no rule takes.
%token STRAY.
