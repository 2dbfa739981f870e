/* engine/literals.h: turns a statement's literals into parameters, so that one plan serves every value.
 *
 * The literals are picked by their neighbours alone, without parsing. template_suits then decides, once for each
 * template, whether it may stand for the texts that it came from. */
#pragma once

#include "engine/statement.h"

enum { MOST_LITERALS = 64 };

typedef struct Literals {
    size_t count;
    Text texts[MOST_LITERALS];   /* without quotes; they borrow from the statement's text */
    TypeId types[MOST_LITERALS]; /* TYPE_UNKNOWN for a string */
    Text template;               /* the statement with $1, $2, ... in their places */
    Text trimmed;                /* the statement from its first token to its last, as the parser would give it */
} Literals;

/* Leaves `count` 0 if there are none to take out. */
MUST_CHECK bool literals_extract(Text sql, Arena *arena, Literals *out, Error *error);

/* The template's parameters, which borrow from the text. Fails if a literal is no value of its type. */
MUST_CHECK Value *literals_read(const Literals *literals, const Statement *template, Arena *arena, Error *error);
