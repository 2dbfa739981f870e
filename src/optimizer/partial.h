/* optimizer/partial.h: an aggregate in two steps, so that the first can run where the rows are. */
#pragma once

#include "optimizer/rule.h"
#include "plan/expr_index.h"

typedef struct Partial {
    Builder *builder;
    List groups, aggregates; /* of Assignment: the first step */
    ExprIndex group_index, aggregate_index;
    List finals;  /* of Assignment: the second step's aggregates */
    List results; /* of Assignment: from those, the original aggregate's columns */
} Partial;

/* Whether the aggregate call can be computed from partial ones. */
bool partial_can_split(const Expr *call);

/* Whether its answer is the same however often, and in whatever order, it is given each row. */
bool partial_ignores_repeats(const Expr *call);

/* Makes `expr` a key of the first step, once, and gives what stands for it above. */
MUST_CHECK const Expr *partial_add_group(Partial *partial, const Expr *expr);

MUST_CHECK bool partial_split(Partial *partial, const Assignment *aggregate);

/* Leaves an aggregate wholly to the second step. */
MUST_CHECK bool partial_keep(Partial *partial, const Assignment *aggregate, const Expr *call);

/* Turns `aggregate`, whose input already holds the first step, into the second. */
MUST_CHECK Plan *partial_finish(Partial *partial, Plan *aggregate);
