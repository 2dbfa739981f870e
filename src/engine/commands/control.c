/* engine/commands/control.c: BEGIN, COMMIT, ROLLBACK, savepoints and transaction modes. */
#include "engine/commands/command.h"

static TransactionMode merge_mode(TransactionMode mode, const AstTransaction *given) {
    static const Isolation isolations[] = {[AST_READ_UNCOMMITTED] = ISOLATION_READ_UNCOMMITTED,
                                           [AST_READ_COMMITTED] = ISOLATION_READ_COMMITTED,
                                           [AST_REPEATABLE_READ] = ISOLATION_REPEATABLE_READ,
                                           [AST_SERIALIZABLE] = ISOLATION_SERIALIZABLE};
    if (given->isolation != AST_ISOLATION_UNSAID) mode.isolation = isolations[given->isolation];
    if (given->read_only != AST_UNSAID) mode.read_only = given->read_only == AST_ON;
    if (given->deferrable != AST_UNSAID) mode.deferrable = given->deferrable == AST_ON;
    return mode;
}

bool begin_run(Portal *portal, const AstStatement *ast, Error *error) {
    Connection *connection = portal->connection;
    if (ast->transaction.is_start) portal_set_tag(portal, "START TRANSACTION");
    if (connection->transaction.is_block)
        connection_notice(connection, SEVERITY_WARNING, SQLSTATE_ACTIVE_TRANSACTION,
                          "there is already a transaction in progress");
    transaction_begin_block(connection);
    return transaction_set_mode(connection, merge_mode(connection->transaction.mode, &ast->transaction), error);
}

static bool require_block(const Connection *connection, const char *command, Error *error) {
    return connection->transaction.is_block ||
           error_set(error, SQLSTATE_NO_ACTIVE_TRANSACTION, "%s can only be used in transaction blocks", command);
}

bool end_run(Portal *portal, const AstStatement *ast, Error *error) {
    Connection *connection = portal->connection;
    bool commits = ast->kind == STATEMENT_COMMIT;
    if (ast->transaction.chain)
        TRY(require_block(connection, commits ? "COMMIT AND CHAIN" : "ROLLBACK AND CHAIN", error));
    if (!connection->transaction.is_block)
        connection_notice(connection, SEVERITY_WARNING, SQLSTATE_NO_ACTIVE_TRANSACTION,
                          "there is no transaction in progress");
    TransactionMode mode = connection->transaction.mode;
    if (commits && !connection->transaction.has_failed) {
        TRY(transaction_commit(connection, error));
    } else {
        portal_set_tag(portal, "ROLLBACK");
        transaction_rollback(connection);
    }
    if (!ast->transaction.chain) return true;
    transaction_note_request(connection, connection->clock.timestamp);
    transaction_begin_block(connection);
    return transaction_set_mode(connection, mode, error);
}

bool savepoint_run(Portal *portal, const AstStatement *ast, Error *error) {
    return require_block(portal->connection, "SAVEPOINT", error) &&
           transaction_add_savepoint(portal->connection, ast->name, error);
}

bool release_run(Portal *portal, const AstStatement *ast, Error *error) {
    return require_block(portal->connection, "RELEASE SAVEPOINT", error) &&
           transaction_release_savepoint(portal->connection, ast->name, error);
}

bool rollback_to_run(Portal *portal, const AstStatement *ast, Error *error) {
    return require_block(portal->connection, "ROLLBACK TO SAVEPOINT", error) &&
           transaction_rollback_to_savepoint(portal->connection, ast->name, error);
}

bool set_transaction_run(Portal *portal, const AstStatement *ast, Error *error) {
    Connection *connection = portal->connection;
    if (!transaction_is_block(connection))
        connection_notice(connection, SEVERITY_WARNING, SQLSTATE_NO_ACTIVE_TRANSACTION,
                          "SET TRANSACTION can only be used in transaction blocks");
    return transaction_set_mode(connection, merge_mode(connection->transaction.mode, &ast->transaction), error);
}

bool set_characteristics_run(Portal *portal, const AstStatement *ast, Error *error) {
    Connection *connection = portal->connection;
    TransactionMode mode = merge_mode(connection->settings.default_mode, &ast->transaction);
    return settings_set(connection, "default_transaction_isolation", isolation_names[mode.isolation], false, error) &&
           settings_set(connection, "default_transaction_read_only", mode.read_only ? "on" : "off", false, error) &&
           settings_set(connection, "default_transaction_deferrable", mode.deferrable ? "on" : "off", false, error);
}
