/* cli/complete.h: what Tab may complete a word to: a keyword, source, table, column or backslash command. */
#pragma once

#include "base/list.h"
#include "cli/client.h"

typedef struct Completion {
    List candidates;      /* of strings, sorted and distinct */
    const char *addition; /* what they all go on with, to insert at the cursor */
} Completion;

/* Completes the word that ends at byte `cursor`. Columns are those of the tables that the statement names. */
MUST_CHECK bool complete_word(Arena *arena, Client *client, const char *statement, size_t cursor, Completion *out,
                              Error *error);
