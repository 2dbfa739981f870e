/* engine/offload/work.h: how much of an optimized plan's work falls to the gateway. */
#pragma once

#include "plan/plan.h"

/* An estimate, in rows: those that it receives from sources, and those that its own joins make or try. */
MUST_CHECK bool work_estimate(Builder *builder, const Plan *plan, double *out);
