/* functions/json/tables.h: this folder's function tables, for the registry. */
#pragma once

#include "functions/function.h"

extern const Function json_build_functions[];
extern const Function json_change_functions[];
extern const Function json_path_functions[];
extern const Function json_populate_functions[];
extern const Function json_read_functions[];
extern const Function json_search_functions[];

/* Ends with NULL. */
extern const Function *const json_function_tables[];
