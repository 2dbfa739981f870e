/* functions/math/tables.c: lists this folder's function tables. */
#include "functions/math/tables.h"

const Function *const math_function_tables[] = {
    number_cast_functions, float_functions, integer_functions, numeric_functions, NULL,
};
