/* optimizer/decorrelate/domain.h: the general method for a dependent join.
 *
 * The domain is the set of distinct values that the left input has in the columns that the right one names. It is
 * joined in at the bottom of the right input, and every node on the way up keeps the rows of different domain values
 * apart: an aggregate groups by them, a window partitions by them, a limit counts within them. The result is joined
 * back on those values. */
#pragma once

#include "optimizer/decorrelate/decorrelate.h"

typedef struct Domain {
    Builder *builder;
    List outer; /* of Column */
    List texts; /* of Assignment: those of `outer` that are another column's text, which the left input lacks */
    Bitset outer_set, left_set; /* `outer`, and the left's columns that those are or come from */
    const Expr *guard;
    /* A filter that equates each outer column with its own rows' can stand in for the domain. It then has rows for
     * more values, so nothing above it may fail. */
    bool may_widen;
    /* The left input, once something reads the domain. */
    Plan *left, *definition;
    Plan *scan; /* gives the left's columns from the CTE; only copies of it are used */
    const Cte *cte;
    List widened; /* of Widened */
} Domain;

/* `carried` receives the columns of the result that stand for the outer ones. */

/* The domain's rows. */
MUST_CHECK Plan *domain_read(Domain *domain, List *carried);

/* push.c: the plan's rows for every value of the domain. The second is for an aggregate, and gives no row for a value
 * that has no input. */
MUST_CHECK Plan *domain_push(Domain *domain, Plan *plan, List *carried);
MUST_CHECK Plan *domain_push_into_groups(Domain *domain, Plan *plan, List *carried);

/* The condition, and that each of `left` (of Column) is not distinct from the one at its place in `right`. */
MUST_CHECK const Expr *domain_and_same(Builder *builder, const Expr *condition, List left, List right);
