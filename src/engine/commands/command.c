/* engine/commands/command.c: the table of statements. */
#include "engine/commands/command.h"

#define SQLSTATE_SUCCESS "00000"

static const Command commands[] = {
    [STATEMENT_QUERY] = {query_statement_run, query_statement_bind},
    [STATEMENT_EXPLAIN] = {explain_run, explain_bind},
    [STATEMENT_CREATE_VIEW] = {create_view_run},
    [STATEMENT_CREATE_INDEX] = {create_index_run},
    [STATEMENT_DROP_VIEW] = {drop_view_run},
    [STATEMENT_DROP_INDEX] = {drop_index_run},
    [STATEMENT_SHOW_COLUMNS] = {show_columns_run, show_columns_bind},
    [STATEMENT_SHOW_INDEXES] = {show_indexes_run, show_indexes_bind},
    [STATEMENT_SHOW_TABLES] = {show_tables_run, show_tables_bind},
    [STATEMENT_SHOW_SOURCES] = {show_sources_run, show_sources_bind},
    [STATEMENT_REFRESH] = {refresh_run},
    [STATEMENT_ATTACH] = {attach_run},
    [STATEMENT_DETACH] = {detach_run},
    [STATEMENT_SET] = {set_run},
    [STATEMENT_RESET] = {set_run},
    [STATEMENT_PREPARE] = {prepare_run},
    [STATEMENT_EXECUTE] = {.bind = execute_bind},
    [STATEMENT_DISCARD] = {discard_run},
    [STATEMENT_SHOW] = {show_run, show_bind},
    [STATEMENT_DEALLOCATE] = {deallocate_run},
};

const Command *command_find(const AstStatement *ast, Error *error) {
    const Command *command = ast->kind < COUNT_OF(commands) ? &commands[ast->kind] : NULL;
    if (command != NULL && (command->run != NULL || command->bind != NULL)) return command;
    bool sets_transaction = ast->kind == STATEMENT_SET_TRANSACTION || ast->kind == STATEMENT_SET_CHARACTERISTICS;
    error_write(error, ast->position, SQLSTATE_NOT_SUPPORTED, "%s is not supported",
                sets_transaction ? "SET TRANSACTION" : ast_statement_name(ast->kind));
    return NULL;
}

bool command_skip(Portal *portal, bool skips, const Error *error) {
    if (skips) connection_notice(portal->connection, SEVERITY_NOTICE, SQLSTATE_SUCCESS, "%s, skipping", error->message);
    return skips;
}

static void release_binding(void *binding) { binding_release(binding); }

Binder *command_binder(Portal *portal, Error *error) {
    Binding *binding = binding_create(portal->connection, (ParameterTypes){0}, error);
    TRY(binding && arena_defer(&portal->arena, release_binding, binding, error));
    return &binding->binder;
}
