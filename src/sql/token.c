/* sql/token.c: turns lexemes into the grammar's tokens. */
#include <limits.h>

#include "base/utf8.h"
#include "sql/keyword.h"
#include "sql/parser.h"
#include "sql_grammar.h"

static const struct {
    char spelling[3];
    int code;
    const char *text; /* if not the spelling */
} symbols[] = {
    {",", TOKEN_COMMA},        {"(", TOKEN_LPAREN},
    {")", TOKEN_RPAREN},       {".", TOKEN_DOT},
    {"=", TOKEN_EQUALS},       {"*", TOKEN_STAR},
    {"+", TOKEN_PLUS},         {"-", TOKEN_MINUS},
    {"/", TOKEN_SLASH},        {"%", TOKEN_PERCENT},
    {"^", TOKEN_CARET},        {"<", TOKEN_LESS},
    {">", TOKEN_GREATER},      {";", TOKEN_SEMICOLON},
    {"[", TOKEN_LBRACKET},     {"]", TOKEN_RBRACKET},
    {":", TOKEN_COLON},        {"::", TOKEN_DOUBLE_COLON},
    {"<=", TOKEN_LESS_EQUALS}, {">=", TOKEN_GREATER_EQUALS},
    {"<>", TOKEN_NOT_EQUALS},  {"!=", TOKEN_NOT_EQUALS, "<>"},
    {"=>", TOKEN_ARROW},       {":=", TOKEN_ARROW},
};

/* Where the grammar would need to see two tokens ahead, a keyword becomes another token before certain words. */
static const struct {
    int code, replacement;
    const char *followers[6];
} lookaheads[] = {
    {TOKEN_NOT, TOKEN_NOT_AHEAD, {"in", "like", "between", "ilike", "similar"}},
    {TOKEN_NULLS, TOKEN_NULLS_AHEAD, {"first", "last"}},
    {TOKEN_WITH, TOKEN_WITH_AHEAD, {"time", "ordinality"}},
};

static bool copy_text(Parser *parser, Text text, int code, Token *token) {
    token->code = code;
    token->text = arena_string(parser->arena, text, parser->error);
    return token->text != NULL;
}

static int look_ahead(const Parser *parser, int code) {
    for (size_t i = 0; i < COUNT_OF(lookaheads); i++) {
        if (lookaheads[i].code != code) continue;
        for (const char *const *follower = lookaheads[i].followers; *follower != NULL; follower++) {
            if (lexeme_is(parser->sql, parser->ahead, *follower)) return lookaheads[i].replacement;
        }
    }
    return code;
}

static bool read_word(Parser *parser, Text word, Token *token) {
    const Keyword *keyword = keyword_find(word);
    if (keyword != NULL) {
        token->code = look_ahead(parser, keyword->token);
        token->text = keyword->word;
        return true;
    }
    char *name = arena_string(parser->arena, text_slice(word, 0, utf8_clip(word, SQL_MAX_NAME_LENGTH)), parser->error);
    TRY(name);
    for (char *c = name; *c != '\0'; c++) *c = ascii_lower(*c);
    token->code = TOKEN_IDENTIFIER;
    token->text = name;
    return true;
}

/* Takes UESCAPE 'c', if that comes next, into the current lexeme. */
static bool read_escape_character(Parser *parser, char *escape) {
    if (!lexeme_is(parser->sql, parser->ahead, "uescape")) return true;
    Lexeme string = lexer_scan(parser->sql, parser->ahead.end);
    if (string.kind != LEXEME_STRING && string.kind != LEXEME_ESCAPE_STRING && string.kind != LEXEME_DOLLAR_STRING) {
        return parser_reject_near(parser, string, "UESCAPE must be followed by a simple string literal");
    }
    const char *text = parser_unquote(parser, string, 0);
    TRY(text);
    if (strlen(text) != 1 || ascii_hex_value(*text) >= 0 || ascii_is_space(*text) || strchr("+'\"", *text) != NULL) {
        return parser_reject_near(parser, string, "invalid Unicode escape character");
    }
    *escape = *text;
    parser->current.end = string.end;
    parser->ahead = lexer_scan(parser->sql, string.end);
    return true;
}

static bool read_quoted(Parser *parser, int code, Token *token) {
    Lexeme lexeme = parser->current;
    char escape = '\\';
    if (lexeme.kind == LEXEME_UNICODE_NAME || lexeme.kind == LEXEME_UNICODE_STRING) {
        TRY(read_escape_character(parser, &escape));
    }
    char *text = parser_unquote(parser, lexeme, escape);
    TRY(text);
    if (code == TOKEN_IDENTIFIER) {
        if (*text == '\0') return parser_reject_near(parser, lexeme, "zero-length delimited identifier");
        text[utf8_clip(text_of(text), SQL_MAX_NAME_LENGTH)] = '\0';
    }
    token->code = code;
    token->text = text;
    token->is_quoted = true;
    return true;
}

static bool read_small_integer(Text digits, int *out) {
    int64_t value = 0;
    for (size_t i = 0; i < digits.length; i++) {
        if (!ascii_is_digit(digits.data[i])) return false;
        value = value * 10 + (digits.data[i] - '0');
        if (value > INT_MAX) return false;
    }
    *out = (int)value;
    return true;
}

static bool read_symbol(Parser *parser, Text text, Token *token) {
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (symbols[i].spelling[0] != text.data[0] || !text_is(text, symbols[i].spelling)) continue;
        token->code = symbols[i].code;
        token->text = symbols[i].text != NULL ? symbols[i].text : symbols[i].spelling;
        return true;
    }
    if (text.length > SQL_MAX_NAME_LENGTH) return parser_reject_near(parser, parser->current, "operator too long");
    return copy_text(parser, text, parser->current.kind == LEXEME_OPERATOR ? TOKEN_OTHER_OPERATOR : TOKEN_STRAY, token);
}

static bool read_lexeme(Parser *parser, Token *token) {
    Lexeme lexeme = parser->current;
    Text text = lexeme_text(parser->sql, lexeme);
    switch (lexeme.kind) {
    case LEXEME_END: break;
    case LEXEME_WORD: return read_word(parser, text, token);
    case LEXEME_NATIONAL: return read_word(parser, text_of("nchar"), token);
    case LEXEME_QUOTED_NAME:
    case LEXEME_UNICODE_NAME: return read_quoted(parser, TOKEN_IDENTIFIER, token);
    case LEXEME_STRING:
    case LEXEME_ESCAPE_STRING:
    case LEXEME_UNICODE_STRING:
    case LEXEME_DOLLAR_STRING: return read_quoted(parser, TOKEN_STRING, token);
    case LEXEME_BIT_STRING: return read_quoted(parser, TOKEN_BIT_STRING, token);
    case LEXEME_NUMBER:
        return copy_text(parser, text, read_small_integer(text, &token->integer) ? TOKEN_SMALL_INTEGER : TOKEN_NUMBER,
                         token);
    case LEXEME_PARAMETER:
        token->code = TOKEN_PLACEHOLDER;
        return read_small_integer(text_slice(text, 1, text.length), &token->integer) ||
               parser_reject_near(parser, lexeme, "parameter number too large");
    case LEXEME_OPERATOR:
    case LEXEME_PUNCTUATION: return read_symbol(parser, text, token);
    case LEXEME_NUMBER_JUNK: return parser_reject_near(parser, lexeme, "trailing junk after numeric literal");
    case LEXEME_PARAMETER_JUNK: return parser_reject_near(parser, lexeme, "trailing junk after parameter");
    case LEXEME_OPEN_NAME: return parser_reject_near(parser, lexeme, "unterminated quoted identifier");
    case LEXEME_OPEN_STRING: return parser_reject_near(parser, lexeme, "unterminated quoted string");
    case LEXEME_OPEN_DOLLAR_STRING: return parser_reject_near(parser, lexeme, "unterminated dollar-quoted string");
    case LEXEME_OPEN_COMMENT: return parser_reject_near(parser, lexeme, "unterminated /* comment");
    }
    return true;
}

bool parser_next_token(Parser *parser, Token *token) {
    if (token->code == TOKEN_SEMICOLON) parser->statement_start = parser->current.end;
    parser->previous_end = parser->current.end;
    parser->current = parser->ahead;
    parser->ahead = lexer_scan(parser->sql, parser->current.end);
    *token = (Token){.position = (int)parser->current.start + 1};
    TRY(read_lexeme(parser, token));
    token->next = (int)parser->ahead.start + 1;
    return true;
}

const char *parser_text_from(Parser *parser, int position) {
    Text text = text_slice(parser->sql, (size_t)position - 1, parser->previous_end);
    return arena_string(parser->arena, text, parser->error);
}
