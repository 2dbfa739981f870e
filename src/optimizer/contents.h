/* optimizer/contents.h: which sources a plan reads, and whether it aggregates.
 *
 * Rules ask this at every level, so a node remembers its answer until it is refreshed or replaced by a rule. The
 * answers choose between plans that are both right, and must never decide whether a rewrite is sound. */
#pragma once

#include "plan/plan_walk.h"

/* The source of all its tables. NULL if they have several, or it has none or reads a CTE. */
Source *plan_sole_source(const Plan *plan);
bool plan_reads_source(const Plan *plan, const Source *source);
bool plan_has_aggregate(const Plan *plan);
