/* functions/math/tables.c: lists this folder's function tables. */
#include "functions/math/tables.h"

const Function *const math_function_tables[] = {
    bucket_functions,  number_cast_functions,    float_functions,         float_higher_functions, integer_functions,
    numeric_functions, numeric_higher_functions, number_series_functions, size_functions,         NULL,
};
