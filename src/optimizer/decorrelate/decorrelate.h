/* optimizer/decorrelate/decorrelate.h: turns subqueries and lateral joins into plain joins.
 *
 * subqueries.c makes each subquery a dependent join: one whose right input names the left's columns. dependent.c
 * makes that a plain join, directly where the dependence is only in filters and projections. Otherwise domain.h
 * computes the right input for all the distinct values of those columns at once (Neumann and Kemper, "Unnesting
 * Arbitrary Queries", 2015). So nothing is ever run once for each row. */
#pragma once

#include "optimizer/properties.h"

MUST_CHECK bool decorrelate_plan(Builder *builder, Plan **root);

typedef struct DependentJoin {
    JoinKind kind; /* any but JOIN_FULL */
    Plan *left, *right;
    const Expr *condition;
    const Expr *test;   /* JOIN_MARK, optional */
    const Column *mark; /* JOIN_MARK */
    /* NULL, or which left rows will read the result. The right input must raise no error on behalf of the others. */
    const Expr *guard;
    bool skips_empty_groups; /* the right input is a scalar aggregate that need give no row for no input */
    /* Optional: gains columns that the result then lacks, as expressions over it. A projection would have to list all
     * the left's columns, once for each of the subqueries that stand side by side. */
    Substitution *inlined;
} DependentJoin;

/* A plan that has at least the columns that the join would have. */
MUST_CHECK Plan *dependent_join(Builder *builder, DependentJoin join);

/* dependent_join by the general method. */
MUST_CHECK Plan *domain_join(Builder *builder, DependentJoin join);

/* The join as it stands, for a right input that no longer depends on the left. */
MUST_CHECK Plan *independent_join(Builder *builder, DependentJoin join);

/* ---- closed.c ---- */

/* Whether it could raise an error, or never end, on rows that its query would not have read. */
bool plan_can_fail(const Plan *plan);

/* These serve only while decorrelate_plan runs, and take a plan that holds no subquery. */
bool subplan_can_fail(const Plan *plan, Bitset outer); /* conditions that name one of `outer` count too */
bool subplan_depends_on(const Plan *plan, Bitset columns);
bool subplan_is_volatile(const Plan *plan);
MUST_CHECK bool subplan_outer_columns(Builder *builder, Plan *plan, Bitset *out);

/* For a join's finished input. It does nothing to one that still names an outer column. */
MUST_CHECK bool subplan_close(Builder *builder, Plan *plan);

/* ---- per_value.c ---- */

/* A PLAN_LIMIT as a filter on row numbers, counted apart for each value of `partition` (of Column). Its count and
 * offset may name its input's columns. */
MUST_CHECK Plan *limit_by_row_number(Builder *builder, Plan *limit, List partition);

/* Where a scalar aggregate is outer-joined, a group that is missing must read as the aggregates of no rows. Gives the
 * aggregates that this concerns new columns, and appends the assignments that restore the old ones above the join. */
MUST_CHECK bool aggregate_restore_empty(Builder *builder, Plan *aggregate, List *restored);

/* For a grouped aggregate whose input has been padded with rows in which `present` is NULL: makes it ignore those,
 * except that they bring the empty grouping sets, listed in `empty_sets` (of Expr), into being. */
MUST_CHECK Plan *aggregate_ignore_padding(Builder *builder, Plan *aggregate, const Column *present, List empty_sets);
