/* engine/write/row_rules.h: the defaults and constraints of a table that no source enforces them for. */
#pragma once

#include "engine/portal.h"

typedef struct RowRules {
    const Table *table;
    int64_t *counters;    /* for each column, its last serial value; NULL if the table has no such column */
    Evaluator **defaults; /* for each column, its default or generated value, or NULL */
    List checks;          /* of Evaluator */
    Batch batch;          /* of one row, for those */

    /* The caller's to fill, for each column. */
    Value *row;
    bool *is_given;
} RowRules;

/* They last as long as the portal. */
MUST_CHECK RowRules *row_rules_create(Portal *portal, const Table *table, Error *error);

/* Fills in the rest of the row, with values that last until the next call, and checks it. */
MUST_CHECK bool row_rules_complete(RowRules *rules, Error *error);
