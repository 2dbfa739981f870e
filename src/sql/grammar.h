/* sql/grammar.h: the functions that lemon generates from grammar/. */
#pragma once

#include "sql/parser.h"

void *grammar_Alloc(void *(*allocate)(size_t), Parser *p);
void grammar_Free(void *engine, void (*release)(void *));

/* Takes one token, and sets the parser's `failed` if that or an action fails. */
void grammar_(void *engine, int code, Token token);

/* The most entries that its stack has held. */
int grammar_StackPeak(void *engine);

/* Unused, but lemon defines them, and each global function needs a prototype. */
void grammar_Init(void *engine, Parser *p);
void grammar_Finalize(void *engine);
int grammar_Fallback(int code);
