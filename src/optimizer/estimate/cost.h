/* optimizer/estimate/cost.h: the work that a plan takes, in its sources, on the wire and in Weir.
 *
 * That depends on the keys that it is given. A join reads one input first and narrows the other to the keys found:
 * within a source by an index, and across sources by a list, which also saves shipping the other rows. */
#pragma once

#include "plan/plan.h"

/* Only the rows that have one of so many keys in a column are wanted. */
typedef struct Narrowing {
    const Column *column;
    double keys, share;
    bool is_plain; /* the keys are the column's own values, not those of an expression */
} Narrowing;

/* The most selective ones. A zeroed set is empty. */
typedef struct Narrowings {
    Narrowing items[4];
    size_t count;
} Narrowings;

/* Sets a node's costs, from its rows and its inputs' estimates. They leave out shipping its rows from its home. */
void cost_node(Plan *plan);

/* What it takes for Weir to have the plan's rows. */
double cost_to_fetch(const Plan *plan, const Narrowings *given);

/* What a join takes if it starts with the input `first`. */
double cost_of_join(const Plan *join, size_t first, const Narrowings *given);

/* The most keys that pay for themselves in a PLAN_REMOTE, if they are among `domain` values of `target`. */
double cost_most_useful_keys(const Plan *remote, const Expr *target, double domain);

/* Those of a node's narrowings that reach one of its inputs, and for a join's probe side the keys of its build side. */
Narrowings narrowings_of_input(const Plan *plan, size_t input, const Narrowings *given);
