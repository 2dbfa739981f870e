/* functions/math/tables.h: this folder's function tables, for the registry. */
#pragma once

#include "functions/function.h"

extern const Function bucket_functions[];
extern const Function number_cast_functions[];
extern const Function float_functions[];
extern const Function float_higher_functions[];
extern const Function integer_functions[];
extern const Function numeric_functions[];
extern const Function numeric_higher_functions[];
extern const Function number_series_functions[];
extern const Function size_functions[];

/* Ends with NULL. */
extern const Function *const math_function_tables[];
