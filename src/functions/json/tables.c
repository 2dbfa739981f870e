#include "functions/json/tables.h"

const Function *const json_function_tables[] = {json_build_functions,
                                                json_change_functions,
                                                json_path_functions,
                                                json_populate_functions,
                                                json_read_functions,
                                                json_search_functions,
                                                NULL};
