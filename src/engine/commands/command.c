/* engine/commands/command.c: the table of statements. */
#include "engine/commands/command.h"

#include "engine/extension/extension.h"
#include "engine/partitions/commands.h"
#include "engine/write/commands.h"

enum {
    CONTROLS = COMMAND_READS_NO_SOURCE,
    RECOVERS = COMMAND_READS_NO_SOURCE | COMMAND_ENDS_FAILURE,
    ADMINISTERS = COMMAND_FOR_ADMINISTRATORS | COMMAND_CHANGES_CATALOG,
};

static const Command commands[] = {
    [STATEMENT_QUERY] = {query_statement_run, query_statement_bind},
    [STATEMENT_INSERT] = {change_run, change_bind},
    [STATEMENT_UPDATE] = {change_run, change_bind},
    [STATEMENT_DELETE] = {change_run, change_bind},
    [STATEMENT_MERGE] = {change_run, change_bind},
    [STATEMENT_COPY] = {copy_run, copy_bind},
    [STATEMENT_EXPLAIN] = {explain_run, explain_bind},
    [STATEMENT_CREATE_TABLE] = {create_table_run},
    [STATEMENT_CREATE_TABLE_AS] = {create_table_run, create_table_bind},
    [STATEMENT_CACHE_TABLE] = {create_table_run, create_table_bind},
    [STATEMENT_DROP_TABLE] = {drop_table_run},
    [STATEMENT_UNCACHE_TABLE] = {uncache_table_run},
    [STATEMENT_TRUNCATE] = {truncate_run},
    [STATEMENT_CREATE_VIEW] = {create_view_run, .flags = ADMINISTERS},
    [STATEMENT_CREATE_INDEX] = {create_index_run},
    [STATEMENT_DROP_VIEW] = {drop_view_run, .flags = ADMINISTERS},
    [STATEMENT_DROP_INDEX] = {drop_index_run},
    [STATEMENT_SHOW_COLUMNS] = {show_columns_run, show_columns_bind},
    [STATEMENT_SHOW_INDEXES] = {show_indexes_run, show_indexes_bind},
    [STATEMENT_SHOW_TABLES] = {show_tables_run, show_tables_bind},
    [STATEMENT_SHOW_SOURCES] = {show_sources_run, show_sources_bind},
    [STATEMENT_REFRESH] = {refresh_run},
    [STATEMENT_ADD_PARTITION] = {add_partition_run, .flags = ADMINISTERS},
    [STATEMENT_DROP_PARTITION] = {drop_partition_run, .flags = ADMINISTERS},
    [STATEMENT_RECOVER_PARTITIONS] = {recover_partitions_run, .flags = ADMINISTERS},
    [STATEMENT_SHOW_PARTITIONS] = {show_partitions_run, show_partitions_bind},
    [STATEMENT_ATTACH] = {attach_run, .flags = ADMINISTERS},
    [STATEMENT_DETACH] = {detach_run, .flags = ADMINISTERS},
    [STATEMENT_ALTER_SOURCE] = {alter_source_run, .flags = ADMINISTERS},
    [STATEMENT_CREATE_USER] = {create_user_run, .flags = ADMINISTERS},
    [STATEMENT_ALTER_USER] = {alter_user_run, .flags = COMMAND_CHANGES_CATALOG},
    [STATEMENT_DROP_USER] = {drop_user_run, .flags = ADMINISTERS},
    [STATEMENT_GRANT] = {grant_run, .flags = ADMINISTERS},
    [STATEMENT_REVOKE] = {grant_run, .flags = ADMINISTERS},
    [STATEMENT_SET] = {set_run, .flags = CONTROLS},
    [STATEMENT_RESET] = {set_run, .flags = CONTROLS},
    [STATEMENT_BEGIN] = {begin_run, .flags = CONTROLS},
    [STATEMENT_COMMIT] = {end_run, .flags = RECOVERS},
    [STATEMENT_ROLLBACK] = {end_run, .flags = RECOVERS},
    [STATEMENT_SET_TRANSACTION] = {set_transaction_run, .flags = CONTROLS},
    [STATEMENT_SET_CHARACTERISTICS] = {set_characteristics_run, .flags = CONTROLS},
    [STATEMENT_DECLARE] = {declare_run, declare_bind},
    [STATEMENT_FETCH] = {fetch_run, fetch_bind, CONTROLS},
    [STATEMENT_MOVE] = {move_run, .flags = CONTROLS},
    [STATEMENT_PREPARE] = {prepare_run},
    [STATEMENT_EXECUTE] = {.bind = execute_bind},
    [STATEMENT_DISCARD] = {discard_run},
    [STATEMENT_SAVEPOINT] = {savepoint_run, .flags = CONTROLS},
    [STATEMENT_RELEASE] = {release_run, .flags = CONTROLS},
    [STATEMENT_ROLLBACK_TO] = {rollback_to_run, .flags = RECOVERS},
    [STATEMENT_SHOW] = {show_run, show_bind, CONTROLS},
    [STATEMENT_CLOSE] = {close_run},
    [STATEMENT_DEALLOCATE] = {deallocate_run},
    [STATEMENT_UNLISTEN] = {unlisten_run, .flags = CONTROLS},
    [STATEMENT_LOAD] = {load_run, .flags = ADMINISTERS},
    [STATEMENT_UNLOAD] = {unload_run, .flags = ADMINISTERS},
    [STATEMENT_EXTENSION] = {extension_command_run},
};

const Command *command_find(const AstStatement *ast, Error *error) {
    const Command *command = ast->kind < COUNT_OF(commands) ? &commands[ast->kind] : NULL;
    if (command != NULL && (command->run != NULL || command->bind != NULL)) return command;
    error_write(error, ast->position, SQLSTATE_NOT_SUPPORTED, "%s is not supported", ast_statement_name(ast->kind));
    return NULL;
}

bool command_check_transaction(const Command *command, const Connection *connection, Error *error) {
    return (command->flags & COMMAND_ENDS_FAILURE) || transaction_check_usable(connection, error);
}

bool command_skip(Portal *portal, bool skips, const Error *error) {
    if (skips) connection_notice(portal->connection, SEVERITY_NOTICE, SQLSTATE_SUCCESS, "%s, skipping", error->message);
    return skips;
}

Binder *command_binder(Portal *portal, Error *error) {
    return binding_scratch(portal->connection, &portal->arena, error);
}
