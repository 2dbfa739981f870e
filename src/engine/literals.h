/* engine/literals.h: turns the literals of a lookup by key into parameters, so that one plan serves every key.
 *
 * The literals are picked by their neighbours alone, without parsing. literals_suit then decides, once for each
 * template, whether it means what the texts that it stands for do. */
#pragma once

#include "engine/statement.h"

enum { MOST_LITERALS = 16 };

typedef struct Literals {
    size_t count;
    Text texts[MOST_LITERALS];   /* without quotes; they borrow from the statement's text */
    TypeId types[MOST_LITERALS]; /* TYPE_UNKNOWN for a string */
    Text template;               /* the statement with $1, $2, ... in their places */
} Literals;

/* Leaves `count` 0 if there are none to take out. */
MUST_CHECK bool literals_extract(Text sql, Arena *arena, Literals *out, Error *error);

/* Whether a statement prepared from a template may run in place of its originals. It may get optimized. */
bool literals_suit(Statement *template);

/* The template's parameters. Fails if a literal is no value of its type. */
MUST_CHECK Value *literals_read(const Literals *literals, const Statement *template, Arena *arena, Error *error);
