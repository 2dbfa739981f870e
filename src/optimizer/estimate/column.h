/* optimizer/estimate/column.h: what a table's statistics say of one of its columns, before any filter. */
#pragma once

#include "plan/expr.h"

/* For a table without statistics. */
enum { UNKNOWN_ROWS = 1000 };

double table_rows(const Table *table);

/* NULL if it names none. */
const Column *expr_first_column(const Expr *expr);

/* The column that an expression is, casts aside; or NULL. */
const Column *expr_plain_column(const Expr *expr);

/* The same if it is a table's. The functions below take only such columns. */
const Column *expr_stored_column(const Expr *expr);

bool column_leads_an_index(const Column *column);

/* These two guess where there are no statistics. */
double column_distinct(const Column *column);
double column_null_share(const Column *column);

/* These give a share of the table's rows, or a negative number if there is no telling. `value` names no column. */
double column_share_equal(const Column *column, const Expr *value);
double column_share_below(const Column *column, const Expr *value, bool or_equal);

/* For any condition that names no other column: it is run on the values that the statistics hold. */
double column_share_passing(const Column *column, const Expr *condition);
