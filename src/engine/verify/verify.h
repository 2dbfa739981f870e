/* engine/verify/verify.h: tests a dialect's entries against a live source, which it only reads. */
#pragma once

#include "dialect/entry.h"
#include "source/source.h"

/* How one entry fared. */
typedef struct Finding {
    const Entry *entry;
    size_t checks;              /* the answers compared; 0 if no statement could be made to use it */
    const char *counterexample; /* the first, in several lines; NULL if there was none */
} Finding;

typedef struct Verification {
    const Dialect *dialect;
    Finding *findings; /* one for each of the dialect's entries, in order */
    size_t statement_count;
} Verification;

/* A wrong entry is a finding, not a failure. The result is in the arena, and lasts only as long as the source. */
MUST_CHECK bool verify_source(SourceSession *session, Source *source, Arena *arena, Verification *out, Error *error);
