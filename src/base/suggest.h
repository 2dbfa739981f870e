/* base/suggest.h: finds the name that a misspelt one was meant to be, for "did you mean" hints. */
#pragma once

#include "base/compiler.h"

/* Start as {.wanted = name}, and offer each candidate. */
typedef struct Suggestion {
    const char *wanted;
    const char *best; /* NULL while nothing is near enough */
    size_t distance;
} Suggestion;

/* Returns whether the candidate is the best so far. */
bool suggestion_offer(Suggestion *suggestion, const char *candidate);
