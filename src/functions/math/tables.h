/* functions/math/tables.h: this folder's function tables, for the registry. */
#pragma once

#include "functions/function.h"

/* Ends with NULL. */
extern const Function *const math_function_tables[];
