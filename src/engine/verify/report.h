/* engine/verify/report.h: verifies a source by its URI, and writes up the findings for people. */
#pragma once

#include "base/arena.h"

typedef struct VerifyRequest {
    const char *name; /* NULL to take it from the URI */
    const char *uri;
    const char *dialect; /* a name or a path; NULL for the source's own */
} VerifyRequest;

/* `wrong` counts the entries that have a counterexample. */
MUST_CHECK bool verify_report(VerifyRequest request, Arena *arena, Text *report, size_t *wrong, Error *error);
