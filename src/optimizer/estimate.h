/* optimizer/estimate.h: how many rows a plan gives, what it costs, and where its rows come from. */
#pragma once

#include "plan/plan.h"

/* Sets the estimates of every node. A cost of 1 is about 100 rows' worth of local work, as in PostgreSQL. */
MUST_CHECK bool estimate_plan(Builder *builder, Plan *plan);

/* Sets one node's, from its inputs'. */
MUST_CHECK bool estimate_node(Builder *builder, Plan *plan);

/* The share of the rows for which a condition on the plan's columns is true. */
double estimate_selectivity(const Plan *plan, const Expr *condition);

/* How many values an expression over the plan's columns takes. */
double estimate_distinct(const Plan *plan, const Expr *expr);

/* The share of one input's rows whose keys the join's other input has. */
MUST_CHECK bool estimate_key_share(Builder *builder, const Plan *join, size_t side, double *out);

/* The source of all its tables. NULL if they have several, or it has none or reads a CTE. */
Source *plan_sole_source(const Plan *plan);

bool plan_reads_source(const Plan *plan, const Source *source);
