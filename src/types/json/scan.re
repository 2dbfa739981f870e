/* types/json/scan.re: the tokens of JSON (RFC 8259). */
#include "types/json/scan.h"

JsonToken json_scan(Text text, size_t *offset, Text *token) {
    size_t at = *offset, marker = 0;
    while (at < text.length && text.data[at] != '\0' && strchr(" \t\n\r", text.data[at]) != NULL) at++;
    size_t start = at;
    JsonToken kind = JSON_TOKEN_END;
    if (at == text.length) goto done;
    /*!re2c
    re2c:api = custom;
    re2c:api:style = free-form;
    re2c:yyfill:enable = 0;
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYPEEK = "(at < text.length ? (unsigned char)text.data[at] : 0)";
    re2c:define:YYSKIP = "at++;";
    re2c:define:YYBACKUP = "marker = at;";
    re2c:define:YYRESTORE = "at = marker;";

    hex = [0-9a-fA-F];
    character = [^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" hex{4});
    number = "-"? ("0" | [1-9] [0-9]*) ("." [0-9]+)? ([eE] [+-]? [0-9]+)?;
    word = [a-zA-Z0-9_\x80-\xff];

    [{}[\]:,]          { kind = (JsonToken)text.data[start]; goto done; }
    ["] character* ["] { kind = JSON_TOKEN_STRING; goto done; }
    number             { kind = JSON_TOKEN_NUMBER; goto done; }
    "true"             { kind = JSON_TOKEN_TRUE; goto done; }
    "false"            { kind = JSON_TOKEN_FALSE; goto done; }
    "null"             { kind = JSON_TOKEN_NULL; goto done; }
    ["] character*     { kind = JSON_TOKEN_INVALID; goto done; }
    number? word+      { kind = JSON_TOKEN_INVALID; goto done; }
    *                  { kind = JSON_TOKEN_INVALID; goto done; }
    */
done:
    *token = text_slice(text, start, at);
    *offset = at;
    return kind;
}
