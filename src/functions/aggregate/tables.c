/* functions/aggregate/tables.c: lists this folder's function tables. */
#include "functions/aggregate/tables.h"

const Function *const aggregate_function_tables[] = {
    fold_functions, percentile_functions, ranking_functions, statistics_functions, sum_functions, NULL,
};
