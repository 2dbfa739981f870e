/* functions/general/tables.h: this folder's function tables, for the registry. */
#pragma once

#include "functions/function.h"

extern const Function choice_functions[];
extern const Function comparison_functions[];
extern const Function window_functions[];

/* Ends with NULL. */
extern const Function *const general_function_tables[];
