/* functions/aggregate/tables.h: this folder's function tables, for the registry. */
#pragma once

#include "functions/function.h"

extern const Function fold_functions[];
extern const Function percentile_functions[];
extern const Function ranking_functions[];
extern const Function statistics_functions[];
extern const Function sum_functions[];

/* Ends with NULL. */
extern const Function *const aggregate_function_tables[];
