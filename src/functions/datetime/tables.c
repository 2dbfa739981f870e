/* functions/datetime/tables.c: lists this folder's function tables. */
#include "functions/datetime/tables.h"

#include "functions/datetime/shared.h"

const Function *const datetime_function_tables[] = {
    datetime_arithmetic_functions, datetime_cast_functions,
    datetime_clock_functions,      datetime_compare_functions,
    datetime_extract_functions,    datetime_interval_functions,
    datetime_make_functions,       datetime_truncate_functions,
    datetime_zone_functions,       NULL,
};
