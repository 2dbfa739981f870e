/* engine/commands/query.c: SELECT, VALUES and TABLE. */
#include "engine/commands/command.h"

bool query_statement_bind(Binding *binding, const AstStatement *ast, Error *error) {
    return binding_bind_query(binding, ast->query);
}

bool query_statement_run(Portal *portal, const AstStatement *ast, Error *error) {
    return portal_stream_query(portal, error);
}
