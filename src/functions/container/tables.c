#include "functions/container/tables.h"

const Function *const container_function_tables[] = {
    array_aggregate_functions, array_build_functions, array_read_functions,
    array_search_functions,    record_functions,      NULL,
};
