/* optimizer/estimate.h: how many rows a plan gives, and what it costs. */
#pragma once

#include "plan/plan.h"

/* Sets the estimates of every node. A cost of 1 is about 100 rows' worth of local work, as in PostgreSQL. */
MUST_CHECK bool estimate_plan(Builder *builder, Plan *plan);

/* Sets one node's, from its inputs'. */
MUST_CHECK bool estimate_node(Builder *builder, Plan *plan);

/* The same without its costs, which take longer to find. */
MUST_CHECK bool estimate_rows(Builder *builder, Plan *plan);

/* The share of the rows for which a condition on the plan's columns is true. */
double estimate_selectivity(const Plan *plan, const Expr *condition);

/* How many values an expression over the plan's columns takes. */
double estimate_distinct(const Plan *plan, const Expr *expr);

/* Among how many values those are found: what the filters on the expression itself leave of its table's. */
double estimate_domain(const Plan *plan, const Expr *expr);

/* Whether a join is better done in Weir, as its inputs have far fewer rows to ship. Estimates are rough, and a second
 * statement costs about as much as 100 rows. */
static inline bool estimate_is_inflated(double rows, double input_rows) { return rows > 2 * input_rows + 100; }
