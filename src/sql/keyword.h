/* sql/keyword.h: SQL's keywords, in PostgreSQL's four categories. Weir's own are all unreserved. */
#pragma once

#include "base/text.h"

typedef enum KeywordCategory {
    KEYWORD_UNRESERVED,         /* a name for anything */
    KEYWORD_COLUMN_NAME,        /* a name for anything but a function or a type */
    KEYWORD_TYPE_FUNCTION_NAME, /* a name only for a function or a type */
    KEYWORD_RESERVED,
} KeywordCategory;

typedef struct Keyword {
    const char *word; /* in lower case */
    KeywordCategory category;
    bool is_bare_label; /* can label a column without AS */
    bool is_weir_only;  /* not a keyword of PostgreSQL's */
    int token;          /* for the lexer */
} Keyword;

/* Ignores ASCII case. NULL for a word that is no keyword. */
const Keyword *keyword_find(Text word);

/* All of them, in alphabetical order. */
size_t keyword_count(void);
const Keyword *keyword_at(size_t index);

/* Whether a name must be in double quotes to be read back as it is: the test that quote_ident makes. */
bool keyword_name_needs_quotes(Text name);
