/* sql/split.c: finds where a statement ends, without parsing it. */
#include "sql/lexer.h"
#include "sql/parse.h"

static char open_mark(LexemeKind kind) {
    switch (kind) {
    case LEXEME_OPEN_NAME: return '"';
    case LEXEME_OPEN_STRING: return '\'';
    case LEXEME_OPEN_DOLLAR_STRING: return '$';
    case LEXEME_OPEN_COMMENT: return '*';
    default: return 0;
    }
}

SqlSplit sql_split(Text sql) {
    Lexeme lexeme = lexer_scan(sql, 0);
    SqlSplit split = {.start = lexeme.start, .end = sql.length};
    size_t depth = 0;
    for (; lexeme.kind != LEXEME_END; lexeme = lexer_scan(sql, lexeme.end)) {
        split.open = open_mark(lexeme.kind);
        if (lexeme.kind != LEXEME_PUNCTUATION) continue;
        char c = sql.data[lexeme.start];
        if (c == '(') depth++;
        if (c == ')' && depth > 0) depth--;
        if (c == ';' && depth == 0) {
            return (SqlSplit){true, split.start == lexeme.start ? lexeme.end : split.start, lexeme.end};
        }
    }
    if (split.open == 0 && depth > 0) split.open = '(';
    return split;
}
