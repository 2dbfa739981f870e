/* functions/container/tables.h: this folder's function tables, for the registry. */
#pragma once

#include "functions/function.h"

extern const Function array_aggregate_functions[];
extern const Function array_build_functions[];
extern const Function array_read_functions[];
extern const Function array_search_functions[];
extern const Function record_functions[];

/* Ends with NULL. */
extern const Function *const container_function_tables[];
