/* dialect/select.h: builds a remote SELECT from the bottom up, one plan node at a time.
 *
 * A Select never changes. Each step makes a new one from its input without writing that again, and opens a subquery
 * only where SQL's order of clauses forces it. A step that refuses leaves its input usable. Every step keeps the order
 * of its rows wherever the local operator would. */
#pragma once

#include "dialect/expression.h"

typedef struct Select Select;
typedef struct NamedQuery NamedQuery;

/* Never refuses, unless `sample` is given. */
MUST_CHECK const Select *select_scan(Writer *writer, const Plan *scan, const Sample *sample);
MUST_CHECK const Select *select_values(Writer *writer, const Plan *values);

/* Sends as much of the condition as it can, and appends the terms that remain to be checked to `remainder`. */
MUST_CHECK const Select *select_filter(Writer *writer, const Select *input, const Expr *condition, List *remainder);

/* Adds those assignments that it can to the input's columns, and appends the others to `remainder`. */
MUST_CHECK const Select *select_extend(Writer *writer, const Select *input, List assignments, List *remainder);

/* An inner join may leave a `remainder`, as a filter does. Refuses one that the source would be far too slow at. */
MUST_CHECK const Select *select_join(Writer *writer, const Plan *join, const Select *left, const Select *right,
                                     List *remainder);

/* `finish` gains an Assignment, over the result's columns, for each aggregate that is sent in parts. */
MUST_CHECK const Select *select_aggregate(Writer *writer, const Plan *aggregate, const Select *input, List *finish);

MUST_CHECK const Select *select_window(Writer *writer, const Plan *window, const Select *input);
MUST_CHECK const Select *select_distinct_on(Writer *writer, const Plan *distinct, const Select *input);
MUST_CHECK const Select *select_sort(Writer *writer, const Plan *sort, const Select *input);
MUST_CHECK const Select *select_limit(Writer *writer, const Plan *limit, const Select *input);

/* UNION ALL, INTERSECT or EXCEPT of a List of Select. */
MUST_CHECK const Select *select_combine(Writer *writer, const Plan *operation, List inputs);

/* A CTE: its definition, and one reading of it. The statement that reads it also defines it. */
MUST_CHECK const NamedQuery *select_name(Writer *writer, const Select *definition);
MUST_CHECK const Select *select_named(Writer *writer, const NamedQuery *query, const Plan *cte_scan);

/* A PLAN_RECURSIVE: what its step reads, and then the whole. */
MUST_CHECK const NamedQuery *select_working_table(Writer *writer, const Plan *recursive);
MUST_CHECK const Select *select_recursive(Writer *writer, const Plan *recursive, const NamedQuery *working_table,
                                          const Select *start, const Select *step);

/* Drops the columns that are not needed, and notes the expected number of rows. */
MUST_CHECK const Select *select_keep(Writer *writer, const Select *input, Bitset needed, double rows);

/* Refuses if the whole statement is past one of the dialect's limits. */
MUST_CHECK bool select_check(Writer *writer, const Select *select);

/* Of Binding: its columns, in order. */
List select_columns(const Select *select);

/* Fills in all but the source. Never refuses. */
MUST_CHECK bool select_finish(Writer *writer, const Select *select, RemoteQuery *out);
