/* engine/planning.h: bounds on the memory and the time that a statement may take before it runs.
 * Trees and plans cannot spill, and some grow much faster than their text. Past a bound it fails with 54001. */
#pragma once

#include "engine/binding.h"
#include "optimizer/optimizer.h"

/* For an arena that holds a syntax tree or a plan. Once it is large, growing also checks for a cancel. */
void planning_limit_arena(Connection *connection, Arena *arena);

/* The statements of a text. The arena is limited meanwhile. */
MUST_CHECK bool planning_parse(Connection *connection, Arena *arena, Text sql, List *statements, Error *error);

typedef struct PlanningTimer {
    int64_t deadline, limit; /* the statement's own, and the one that stands in for it; 0 for none */
} PlanningTimer;

/* These go around one stage of planning. The second returns `ok`, and names the limit if that ended the stage. */
PlanningTimer planning_start_timer(Connection *connection);
MUST_CHECK bool planning_stop_timer(Connection *connection, PlanningTimer timer, bool ok, Error *error);

/* extensions_optimize, within the time limit. */
MUST_CHECK bool planning_optimize(Binding *binding, const struct PreparedWrite *write, Optimizer *optimizer,
                                  Query *query);
