/* harness/plan_check.h: a query's checks on its plan. */
#pragma once

#include "harness/run.h"

typedef struct PlanCheck {
    const struct PlanCheckKind *kind;
    const char *argument;
} PlanCheck;

/* Reads a query option such as "fires=rule", or a line such as "remote_has WHERE". NULL if the text is neither. */
const PlanCheck *plan_check_parse(Run *run, const char *text);

/* Explains the query, and reports the first of the PlanChecks that fails. */
bool plan_check_all(Run *run, const char *sql, List checks);
