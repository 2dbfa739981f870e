/* optimizer/cut.h: decides what each source is sent, and what stays local. */
#pragma once

#include "optimizer/optimizer.h"

/* Replaces every scan of a source that has a dialect, together with as much above it as the dialect can write exactly,
 * by a PLAN_REMOTE. Without pushdown that is the scan alone. What stays local says why in `local_reasons`.
 *
 * The plan comes decorrelated, with filters pushed down, joins ordered, unread columns pruned and rows estimated.
 * `needed` (of Column) is what is read of the root. Estimates and `columns` are derived again afterwards. */
MUST_CHECK bool cut_plan(Optimizer *optimizer, Plan **root, List needed);
