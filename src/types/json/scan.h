/* types/json/scan.h: the scanner that scan.re generates. */
#pragma once

#include "base/text.h"

/* Punctuation is its own character. */
typedef enum JsonToken {
    JSON_TOKEN_END,
    JSON_TOKEN_INVALID,
    JSON_TOKEN_STRING,
    JSON_TOKEN_NUMBER,
    JSON_TOKEN_TRUE,
    JSON_TOKEN_FALSE,
    JSON_TOKEN_NULL,
    JSON_TOKEN_COMMA = ',',
    JSON_TOKEN_COLON = ':',
    JSON_TOKEN_OPEN_ARRAY = '[',
    JSON_TOKEN_CLOSE_ARRAY = ']',
    JSON_TOKEN_OPEN_OBJECT = '{',
    JSON_TOKEN_CLOSE_OBJECT = '}',
} JsonToken;

/* The token at or after `*offset`, which moves past it. */
JsonToken json_scan(Text text, size_t *offset, Text *token);
