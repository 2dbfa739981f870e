#include "functions/datetime/tables.h"

const Function *const datetime_function_tables[] = {NULL};
