/* dialect/expression.h: writes expressions. A scope is a List of Binding: the columns that they may name. */
#pragma once

#include "dialect/term.h"

typedef struct Binding {
    const Column *column;
    const Term *term;
    const Sql *shown; /* how a statement selects it */
} Binding;

/* NULL if it is not there. */
const Binding *scope_find_binding(List scope, const Column *column);

/* Refuses if it is not there. */
MUST_CHECK const Term *scope_term(Writer *writer, List scope, const Column *column);

/* The term may lack a value if it is only a column, a constant or a parameter. */
MUST_CHECK const Term *write_expr(Writer *writer, List scope, const Expr *expr);

/* An aggregate or a window function. `over` is its OVER clause, with a blank before it, or NULL. */
MUST_CHECK const Term *write_aggregate(Writer *writer, List scope, const Expr *expr, const Sql *over, bool is_ordered);

/* An ORDER BY item. */
MUST_CHECK const Sql *write_sort_key(Writer *writer, const Term *term, SortDirection direction);

/* A condition whose only use is to keep rows. Unless it is exact it keeps too many, and `reasons` says why. */
MUST_CHECK const Sql *write_condition(Writer *writer, List scope, const Expr *expr, bool *is_exact);

/* The steps of write_expr. The first turns `= ANY` of a constant array into IN, and the second writes the arguments. */
MUST_CHECK const Expr *expr_in_plain_form(Writer *writer, const Expr *expr);
MUST_CHECK bool write_site(Writer *writer, List scope, const Expr *expr, Site *site);
MUST_CHECK const Term *write_call(Writer *writer, const Site *site);
