/* functions/general/tables.c: lists this folder's function tables. */
#include "functions/general/tables.h"

const Function *const general_function_tables[] = {
    choice_functions,
    comparison_functions,
    window_functions,
    NULL,
};
