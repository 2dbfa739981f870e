#include "functions/json/tables.h"

const Function *const json_function_tables[] = {NULL};
