/* functions/formatting/tables.c: lists this folder's function tables. */
#include "functions/formatting/tables.h"

#include "functions/formatting/date_template.h"
#include "functions/formatting/number_template.h"

const Function *const formatting_function_tables[] = {date_writing_functions, date_reading_functions,
                                                      number_writing_functions, number_reading_functions, NULL};
