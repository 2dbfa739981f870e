/* binder/query.h: binds queries and their clauses. A statement that writes would use the same pieces: a scope, its
 * WITH, its FROM and a select list. */
#pragma once

#include "binder/expression.h"

/* Each Field is one of the plan's columns, which may have more. */
typedef struct BoundQuery {
    Plan *plan;
    List fields;
} BoundQuery;

typedef enum CteState {
    CTE_WAITING,
    CTE_OPEN,           /* being bound, where it must not name itself */
    CTE_RECURSIVE_TERM, /* being bound, where it may */
    CTE_BOUND,
} CteState;

typedef struct CteDefinition {
    const AstCte *ast;
    CteState state;
    bool may_recurse;
    const Cte *cte; /* what a mention of it reads now: the last round, or the whole result */
    BoundQuery query;
    size_t mentions;
} CteDefinition;

typedef struct QueryOptions {
    bool keeps_untyped;       /* an untyped literal or parameter stays a Field's expr, for the caller to convert */
    CteDefinition *recursion; /* the query is this definition's, under WITH RECURSIVE */
    bool carries_hidden;      /* the hidden columns of a recursive self-reference are output too */
} QueryOptions;

/* The rows that a query gives, before they are projected. */
typedef struct Selection {
    List targets;       /* of Field: the outputs, then what only ORDER BY and DISTINCT ON need */
    size_t shown_count; /* the outputs */
    List order;         /* of OrderItem */
    List distinct_on;   /* of Field, among the targets */
    bool is_distinct;
    SameExprs index; /* of the first `indexed_count` targets */
    size_t indexed_count;
} Selection;

typedef struct OrderItem {
    Field *target;
    SortDirection direction;
    int position;
} OrderItem;

/* ---- binder.c ---- */

/* A statement's outermost scope. */
MUST_CHECK Scope *binder_begin(Binder *binder);

/* Checks that every parameter has a type, and lists the result's columns. */
MUST_CHECK bool binder_finish(const Scope *scope, BoundQuery query, Query *out);

/* ---- query.c ---- */

MUST_CHECK bool query_bind(Scope *parent, const AstQuery *ast, QueryOptions options, BoundQuery *out);

/* Projects these Fields, which become those of the result. */
MUST_CHECK bool query_project(Scope *scope, Plan *input, List fields, BoundQuery *out);

/* ---- select.c, values.c ---- */

MUST_CHECK bool select_bind(Scope *scope, const AstQuery *ast, QueryOptions options, BoundQuery *out);
MUST_CHECK bool values_bind(Scope *scope, const AstQuery *ast, BoundQuery *out);

/* ---- target.c ---- */

/* Appends a Field for each item of a select list, with stars expanded. */
MUST_CHECK bool targets_bind(Scope *scope, List asts, List *targets);

/* Fails with 54011. As in PostgreSQL, keys of ORDER BY and GROUP BY count too. */
MUST_CHECK bool targets_check_count(const Scope *scope, size_t count, int position);

/* The name that PostgreSQL gives the expression's column. */
const char *target_name(const AstExpr *ast, const Expr *bound);

/* ---- order.c ---- */

/* The output that an item of ORDER BY, GROUP BY or DISTINCT ON names, numbers or repeats; else a new Field, which is
 * not among the targets. Either way it is typed. */
MUST_CHECK Field *selection_find(Scope *scope, Selection *selection, const AstExpr *ast, bool prefers_input);
MUST_CHECK bool selection_bind_order(Scope *scope, Selection *selection, List keys);
MUST_CHECK bool selection_bind_distinct(Scope *scope, Selection *selection, const AstSelect *ast);

/* Projects the targets, then applies DISTINCT, ORDER BY and LIMIT. */
MUST_CHECK bool selection_plan(Scope *scope, const Selection *selection, const AstQuery *ast, Plan *input,
                               BoundQuery *out);

/* ---- group_by.c, grouping.c ---- */

typedef struct Grouping {
    List keys;       /* of Expr, without repeats */
    List sets;       /* of Bitset over the keys; empty for plain grouping */
    SameExprs index; /* of the keys */
} Grouping;

MUST_CHECK bool group_by_bind(Scope *scope, Selection *selection, const AstSelect *ast, Grouping *out);

/* Aggregates the input and applies HAVING, which may be NULL. The targets, windows and set-returning calls are
 * rewritten to read the groups, and 42803 is raised where they cannot. */
MUST_CHECK Plan *grouping_plan(Scope *scope, const Grouping *grouping, List targets, const Expr *having, Plan *input);

/* ---- from.c, join.c, from_function.c ---- */

/* A bound item of FROM. */
typedef struct FromItem {
    Plan *plan;
    Range *range; /* the item as a whole */
    List visible; /* of Range: what it lets the query name */
} FromItem;

/* Makes the items visible in the scope. After all clauses are bound, from_finish readies the plan. */
MUST_CHECK Plan *from_bind(Scope *scope, List items);
MUST_CHECK bool from_finish(Scope *scope);

/* The scope's visible ranges are those that a lateral reference can reach. */
MUST_CHECK bool from_item_bind(Scope *scope, const AstFrom *ast, FromItem *out);
MUST_CHECK Range *from_scan(Scope *scope, Plan *scan, const char *name, const AstAlias *alias);
MUST_CHECK Range *from_function_bind(Scope *scope, const AstFrom *ast);
MUST_CHECK bool join_bind(Scope *scope, const AstFrom *ast, FromItem *out);

/* Fails with 42712 if two Lists of Range share a name. */
MUST_CHECK bool join_check_names(Scope *scope, List left, List right);

/* Whether a reference since the mark names a range whose ordinal is in [first, end). */
bool join_is_lateral(const Scope *scope, size_t mark, size_t first, size_t end);

/* ---- set_operation.c ---- */

MUST_CHECK bool set_operation_bind(Scope *scope, const AstQuery *ast, BoundQuery *out);

/* The same for two sides that are already bound. */
MUST_CHECK bool set_operation_combine(Scope *scope, const AstQuery *ast, BoundQuery left, BoundQuery right,
                                      BoundQuery *out);

/* Gives each side's Fields in their common types, as expressions over that side. */
MUST_CHECK bool set_operation_unify(Scope *scope, const AstQuery *ast, List left, List right, List converted[2]);

/* A node that outputs new columns like these Fields, which `out` gets. Its inputs are added one by one. */
MUST_CHECK bool set_node_create(Scope *scope, PlanKind kind, List fields, BoundQuery *out);
MUST_CHECK bool set_node_add(Scope *scope, Plan *node, BoundQuery input);

/* ---- cte.c, recursive.c, search_cycle.c ---- */

MUST_CHECK bool ctes_bind(Scope *scope, const AstWith *with);

/* Puts the definitions that were read around the body. */
MUST_CHECK Plan *ctes_plan(Scope *scope, Plan *body);

/* `out` is NULL if no definition in reach has the name. */
MUST_CHECK bool cte_mention(Scope *scope, const AstFrom *ast, Range **out);

/* A UNION under WITH RECURSIVE, which may turn out not to recurse. */
MUST_CHECK bool recursive_bind(Scope *scope, const AstQuery *ast, CteDefinition *definition, BoundQuery *out);

/* Adds Fields for SEARCH and CYCLE to a term that has yet to be projected. `carried` (of Field) is their values in the
 * row that the recursive term read, and is empty for the first term. */
MUST_CHECK bool search_cycle_extend(Scope *scope, const AstCte *ast, List carried, BoundQuery *term);
