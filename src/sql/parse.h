/* sql/parse.h: turns SQL text into syntax trees, in the caller's arena.
 *
 * Errors have a position in `sql`: 42601 for bad syntax, 22021 for bad UTF-8, 54001 for nesting that is too deep, and
 * 0A000 for a statement or clause of PostgreSQL's that Weir lacks. */
#pragma once

#include "sql/ast_statement.h"

/* The longest name, in bytes. Longer ones are cut at a character boundary. */
enum { SQL_MAX_NAME_LENGTH = 63 };

/* Statements between semicolons, as a List of AstStatement. Empty statements are left out. */
MUST_CHECK bool sql_parse(Arena *arena, Text sql, List *statements, Error *error);

/* One query, such as a view's text. */
MUST_CHECK AstQuery *sql_parse_query(Arena *arena, Text sql, Error *error);
MUST_CHECK AstExpr *sql_parse_expr(Arena *arena, Text sql, Error *error);
MUST_CHECK AstType *sql_parse_type(Arena *arena, Text sql, Error *error);

/* "id bigint, name text", as a List of AstTypedName. */
MUST_CHECK bool sql_parse_typed_names(Arena *arena, Text sql, List *columns, Error *error);

typedef struct SqlSplit {
    bool is_complete; /* a semicolon outside quotes, comments and brackets ends the first statement */
    size_t start;     /* the offset of its first token; `end` if it has none */
    size_t end;       /* the offset after that semicolon, or else the length of the input */
    char open;        /* what the input ends inside, for a prompt: one of ' " $ * ( or else 0 */
} SqlSplit;

/* Finds the first statement in input that may be unfinished or invalid. It allocates nothing. */
SqlSplit sql_split(Text sql);
