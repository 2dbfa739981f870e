#include "functions/container/tables.h"

const Function *const container_function_tables[] = {NULL};
