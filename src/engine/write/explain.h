/* engine/write/explain.h: EXPLAIN of INSERT, UPDATE, DELETE and MERGE. */
#pragma once

#include "engine/commands/explain_plan.h"
#include "engine/write/run.h"

/* Carries out the write, after change_prepare. */
MUST_CHECK bool explain_write_analyze(Portal *portal, Explainer *explainer, Error *error);

/* A node for the write, above the plan that feeds it unless it is one remote statement. */
MUST_CHECK bool explain_write(Explainer *explainer, const PreparedWrite *write);
