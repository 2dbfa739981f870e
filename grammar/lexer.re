/* grammar/lexer.re: finds where each lexeme starts and ends, by PostgreSQL's rules. src/sql/token.c decodes them. */
#include "sql/lexer.h"

/* The input has no terminator, so its end reads as NUL, which no rule steps over. */
static unsigned char peek(Text sql, size_t at) { return at < sql.length ? (unsigned char)sql.data[at] : 0; }

static bool is_pair(Text sql, size_t at, const char *pair) {
    return peek(sql, at) == pair[0] && peek(sql, at + 1) == pair[1];
}

/* Moves from just inside a block comment to just after it. Comments nest. */
static bool skip_comment(Text sql, size_t *at) {
    size_t depth = 1;
    while (depth > 0 && *at < sql.length) {
        bool opens = is_pair(sql, *at, "/*"), closes = is_pair(sql, *at, "*/");
        depth = depth + opens - closes;
        *at += opens || closes ? 2 : 1;
    }
    return depth == 0;
}

static Lexeme dollar_string(Text sql, size_t start, size_t body) {
    const char *close = memmem(sql.data + body, sql.length - body, sql.data + start, body - start);
    if (close == NULL) return (Lexeme){LEXEME_OPEN_DOLLAR_STRING, start, sql.length};
    return (Lexeme){LEXEME_DOLLAR_STRING, start, (size_t)(close - sql.data) + (body - start)};
}

/* An operator stops where a comment starts. So that a=-1 means what SQL says, it can end in + or - only if it has a
 * character that SQL's own operators lack. */
static Lexeme operator_prefix(Text sql, size_t start, size_t limit) {
    size_t end = start;
    bool is_exotic = false;
    do {
        is_exotic |= strchr("~!@#^&|`?%", sql.data[end++]) != NULL;
    } while (end < limit && !is_pair(sql, end, "/*") && !is_pair(sql, end, "--"));
    while (!is_exotic && end > start + 1 && (sql.data[end - 1] == '+' || sql.data[end - 1] == '-')) end--;
    return (Lexeme){LEXEME_OPERATOR, start, end};
}

#define FOUND(kind) return (Lexeme){kind, start, at}

Lexeme lexer_scan(Text sql, size_t at) {
    for (;;) {
        if (at >= sql.length) return (Lexeme){LEXEME_END, sql.length, sql.length};
        size_t start = at, marker = at;
        if (is_pair(sql, at, "/*")) {
            at += 2;
            if (skip_comment(sql, &at)) continue;
            FOUND(LEXEME_OPEN_COMMENT);
        }
        if (is_pair(sql, at, "--")) {
            while (at < sql.length && sql.data[at] != '\n' && sql.data[at] != '\r') at++;
            continue;
        }
        /*!re2c
        re2c:api = custom;
        re2c:api:style = free-form;
        re2c:yyfill:enable = 0;
        re2c:define:YYCTYPE = "unsigned char";
        re2c:define:YYPEEK = "peek(sql, at)";
        re2c:define:YYSKIP = "at++;";
        re2c:define:YYBACKUP = "marker = at;";
        re2c:define:YYRESTORE = "at = marker;";

        space = [ \t\n\r\f];
        line_end = ("--" [^\n\r\x00]*)? [\n\r];
        letter = [A-Za-z_\x80-\xff];
        word = letter (letter | [0-9$])*;

        // Two strings with a line break between them are one.
        seam = "'" [ \t\f]* line_end (space | line_end)* "'";
        open_string = "'" ([^'\x00] | "''" | seam)*;
        open_escape_string = 'e' "'" ([^'\\\x00] | "\\" [^\x00] | "''" | seam)*;
        open_bit_string = [bBxX] "'" ([^'\x00] | seam)*;
        open_name = ["] ([^"\x00] | ["]["])*;

        digits = [0-9]+;
        decimal = digits "." [0-9]* | "." digits;
        number = (digits | decimal) ('e' [+-]? digits)?;

        space+                                   { continue; }
        word                                     { FOUND(LEXEME_WORD); }
        open_name ["]                            { FOUND(LEXEME_QUOTED_NAME); }
        'u&' open_name ["]                       { FOUND(LEXEME_UNICODE_NAME); }
        'u&'? open_name                          { FOUND(LEXEME_OPEN_NAME); }

        open_string "'"                          { FOUND(LEXEME_STRING); }
        open_escape_string "'"                   { FOUND(LEXEME_ESCAPE_STRING); }
        'u&' open_string "'"                     { FOUND(LEXEME_UNICODE_STRING); }
        open_bit_string "'"                      { FOUND(LEXEME_BIT_STRING); }
        'u&'? open_string | open_bit_string      { FOUND(LEXEME_OPEN_STRING); }
        open_escape_string "\\"?                 { FOUND(LEXEME_OPEN_STRING); }
        'n' "'"                                  { at--; FOUND(LEXEME_NATIONAL); }
        "$" (letter (letter | [0-9])*)? "$"      { return dollar_string(sql, start, at); }

        digits ".."                              { at -= 2; FOUND(LEXEME_NUMBER); }
        number                                   { FOUND(LEXEME_NUMBER); }
        number word | (digits | decimal) 'e' [+-] { FOUND(LEXEME_NUMBER_JUNK); }
        "$" digits                               { FOUND(LEXEME_PARAMETER); }
        "$" digits word                          { FOUND(LEXEME_PARAMETER_JUNK); }

        [~!@#^&|`?+\-*/%<>=]+                    { return operator_prefix(sql, start, at); }
        "::" | ":=" | ".."                       { FOUND(LEXEME_PUNCTUATION); }
        *                                        { FOUND(LEXEME_PUNCTUATION); }
        */
    }
}
