/* dialect/spelling.h: the entries that a function brings with it, for dialects whose files do not know it. */
#pragma once

#include "dialect/entry.h"
#include "functions/function.h"

typedef struct Spellings {
    Map by_dialect; /* of List of Entry */
} Spellings;

/* Adds an exact entry with this template. Its faults are reported as a dialect file's are, at `origin` and `line`. */
MUST_CHECK bool spellings_add(Spellings *spellings, const char *dialect, const Function *function, const char *template,
                              const char *origin, int line, Arena *arena, Error *error);

/* Of Entry: those for the dialect, or else for the nearest one that it extends. Accepts NULL. */
List spellings_find(const Spellings *spellings, const Dialect *dialect);
