/* engine/commands/query.c: SELECT, VALUES and TABLE. */
#include "engine/commands/command.h"
#include "engine/write/with.h"

bool query_statement_bind(Binding *binding, const AstStatement *ast, Error *error) {
    return with_writes_bind(binding, ast->query->with, error) && binding_bind_query(binding, ast->query) &&
           with_writes_check(binding, error);
}

bool query_statement_run(Portal *portal, const AstStatement *ast, Error *error) {
    return portal_stream_query(portal, error);
}
