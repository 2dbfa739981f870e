/* sql/lexer.h: cuts SQL text into lexemes, without decoding them and without failing. See grammar/lexer.re. */
#pragma once

#include "base/text.h"

typedef enum LexemeKind {
    LEXEME_END,
    LEXEME_WORD,
    LEXEME_QUOTED_NAME,
    LEXEME_UNICODE_NAME,
    LEXEME_STRING,
    LEXEME_ESCAPE_STRING,
    LEXEME_UNICODE_STRING,
    LEXEME_DOLLAR_STRING,
    LEXEME_BIT_STRING, /* B'' or X'' */
    LEXEME_NATIONAL,   /* the N of N'' */
    LEXEME_NUMBER,
    LEXEME_PARAMETER,
    LEXEME_OPERATOR,
    LEXEME_PUNCTUATION, /* also any stray byte */

    /* Followed by letters. */
    LEXEME_NUMBER_JUNK,
    LEXEME_PARAMETER_JUNK,

    /* The input ends inside these. */
    LEXEME_OPEN_NAME,
    LEXEME_OPEN_STRING,
    LEXEME_OPEN_DOLLAR_STRING,
    LEXEME_OPEN_COMMENT,
} LexemeKind;

typedef struct Lexeme {
    LexemeKind kind;
    size_t start, end; /* offsets */
} Lexeme;

/* The first lexeme from offset `at` on, after any white space and comments. */
Lexeme lexer_scan(Text sql, size_t at);

static inline Text lexeme_text(Text sql, Lexeme lexeme) { return text_slice(sql, lexeme.start, lexeme.end); }
static inline bool lexeme_is(Text sql, Lexeme lexeme, const char *word) {
    return text_is_folded(lexeme_text(sql, lexeme), word);
}
