#include "functions/formatting/tables.h"

const Function *const formatting_function_tables[] = {NULL};
