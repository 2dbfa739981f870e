/* engine/commands/query.c: SELECT, VALUES and TABLE. */
#include "engine/commands/command.h"

bool query_statement_bind(Binding *binding, const AstStatement *ast, Error *error) {
    TRY(binder_bind_query(&binding->binder, ast->query, &binding->query));
    binding->returns_rows = true;
    binding->outputs = binding->query.outputs;
    return true;
}

bool query_statement_run(Portal *portal, const AstStatement *ast, Error *error) {
    portal->execution = portal_execute(portal, false, error);
    return portal->execution != NULL;
}
