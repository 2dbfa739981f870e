/* catalog/partitions/monotony.h: which expressions keep the order of a column. */
#pragma once

#include "plan/expr_walk.h"

/* Whether the expression never falls as the column grows, and is NULL only if the column or a constant is. The column
 * is an integer, a date or a time. False when in doubt. */
bool expr_grows_with(const Expr *expr, const Column *column);
