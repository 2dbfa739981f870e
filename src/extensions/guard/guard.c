/* extensions/guard/guard.c: refuses an UPDATE or a DELETE that has no WHERE. */
#include <string.h>

#include "weir_extension.h"

static void require_where(weir_context *c, void *data, const weir_plan *plan) {
    if (plan != NULL) return;
    const WeirStatement *statement = weir_statement(c);
    const char *command = statement->command;
    if (statement->has_where || (strcmp(command, "UPDATE") != 0 && strcmp(command, "DELETE") != 0)) return;
    weir_fail(c, "42501", "%s of %s without WHERE is refused by extension guard\nWrite WHERE true to change every row.",
              command, statement->table);
}

void weir_extension_init(weir_context *c) { weir_inject_check_rule(c, "require_where", require_where, NULL); }
