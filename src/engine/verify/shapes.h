/* engine/verify/shapes.h: tests one call with its arguments as columns and as constants, since guards tell those apart.
 */
#pragma once

#include "engine/verify/probe.h"

typedef struct Callee {
    ExprKind kind;
    const Function *function; /* NULL for a construct such as CASE */
    Type args[PROBE_MOST_COLUMNS], result;
    size_t count;
    bool is_distinct;
} Callee;

MUST_CHECK bool verify_callee(Verifier *verifier, const char *name, const Callee *callee);
