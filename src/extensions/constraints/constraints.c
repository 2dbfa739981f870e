/* extensions/constraints/constraints.c: the extension's entry point. */
#include "constraints.h"

void weir_extension_init(weir_context *c) {
    weir_inject_parser(c, "alter_table", parse_alter_table, NULL);
    weir_inject_optimizer_rule(c, "drop_redundant_join", drop_redundant_join, NULL);
    weir_inject_function(c, &(WeirFunction){"rely_constraints", .result = "table_name text, name text, definition text",
                                            .flags = WEIR_STABLE, .rows = keys_next_row,
                                            .state_size = keys_row_state_size});
}
