/* system/hints.h: what a scan's condition says about the rows that are wanted. */
#pragma once

#include "eval/eval.h"
#include "plan/plan.h"
#include "system/row.h"

typedef struct Hints {
    const EvalContext *context;
    List columns; /* of Column: the scan's, which are the row's slots */
    SystemRow *row;
    List terms;
    Batch batch; /* of one row */
    Arena *arena;
} Hints;

MUST_CHECK bool hints_prepare(Hints *hints, const Plan *scan, const EvalContext *context, SystemRow *row, Arena *arena,
                              Error *error);

/* Tests the row as it stands, with the terms that name no other facts than these. `facts` ends with NULL. */
MUST_CHECK bool hints_allow(Hints *hints, const char *const *facts, bool *out, Error *error);

/* The only values that a fact may have, none of them NULL. */
typedef struct HintKeys {
    bool is_known;
    Value *values;
    size_t count;
} HintKeys;

/* From a term of the form `column = value`, `column IN (values)` or `column = ANY (array)`. */
MUST_CHECK bool hints_keys(Hints *hints, const char *fact, HintKeys *out, Error *error);
