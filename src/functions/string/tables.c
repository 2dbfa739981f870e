#include "functions/string/tables.h"

const Function *const string_function_tables[] = {NULL};
