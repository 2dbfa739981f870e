/* plan/print.h: expressions as SQL-like text, for EXPLAIN and for messages. */
#pragma once

#include "plan/plan.h"

/* What is very deep or very long is cut short with "...". */
void expr_print(Environment *environment, const Expr *expr, Buffer *out);
void sort_key_print(Environment *environment, const SortKey *key, Buffer *out);
