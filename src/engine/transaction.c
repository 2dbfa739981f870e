/* engine/transaction.c: a connection's transaction and savepoints. */
#include "engine/transaction.h"

#include "base/memory.h"
#include "catalog/partitions/folders.h"
#include "engine/cursor.h"
#include "source/memory/store.h"
#include "source/transaction.h"

/* What a rollback goes back to. */
typedef struct Savepoint {
    struct Savepoint *older;
    size_t settings_mark, temporary_mark, partitions_mark, catalog_changes;
    uint64_t cursor_serial;
    TransactionMode mode;
    char name[];
} Savepoint;

const char *const isolation_names[] = {"read committed", "read uncommitted", "repeatable read", "serializable", NULL};

TransactionStatus transaction_status(const Connection *connection) {
    const Transaction *transaction = &connection->transaction;
    if (transaction->has_failed) return TRANSACTION_FAILED;
    return transaction->is_block ? TRANSACTION_IN_BLOCK : TRANSACTION_IDLE;
}

bool transaction_is_block(const Connection *connection) {
    return connection->transaction.is_block || connection->transaction.acts_as_block;
}

bool transaction_check_usable(const Connection *connection, Error *error) {
    return !connection->transaction.has_failed ||
           error_set(error, SQLSTATE_IN_FAILED_TRANSACTION,
                     "current transaction is aborted, commands ignored until end of transaction block");
}

bool transaction_check_writable(const Connection *connection, const char *command, Error *error) {
    return !connection->transaction.mode.read_only ||
           error_set(error, SQLSTATE_READ_ONLY_TRANSACTION, "cannot execute %s in a read-only transaction", command);
}

/* ---- Starting ---- */

void transaction_hold_implicit(Connection *connection, bool acts_as_block) {
    connection->transaction.is_held = true;
    connection->transaction.acts_as_block = acts_as_block;
}

void transaction_note_request(Connection *connection, int64_t timestamp) {
    Transaction *transaction = &connection->transaction;
    if (transaction->has_started && (transaction->is_block || transaction->is_held)) return;
    transaction->has_started = true;
    transaction->has_queried = false;
    transaction->timestamp = timestamp;
    transaction->mode = connection->settings.default_mode;
}

static SourceTransactionMode mode_for_sources(const Transaction *transaction, TransactionMode mode) {
    SourceIsolation isolation = mode.isolation == ISOLATION_SERIALIZABLE      ? SOURCE_SERIALIZABLE
                                : mode.isolation == ISOLATION_REPEATABLE_READ ? SOURCE_REPEATABLE_READ
                                                                              : SOURCE_READ_COMMITTED;
    return (SourceTransactionMode){isolation, mode.read_only, .is_implicit = !transaction->is_block};
}

static void open_in_sources(Connection *connection) {
    const Transaction *transaction = &connection->transaction;
    if (!connection->session.transaction.is_open)
        source_transaction_begin(&connection->session, mode_for_sources(transaction, transaction->mode));
}

void transaction_begin_block(Connection *connection) {
    connection->transaction.is_block = true;
    open_in_sources(connection);
    connection->session.transaction.mode.is_implicit = false;
}

void transaction_start_query(Connection *connection) {
    connection->transaction.has_queried = true;
    if (connection->transaction.acts_as_block) open_in_sources(connection);
}

bool transaction_start_write(Connection *connection, const char *command, bool is_atomic, Error *error) {
    TRY(transaction_check_writable(connection, command, error) && cursors_settle(connection, error));
    if (!is_atomic || connection->transaction.is_held) open_in_sources(connection);
    return true;
}

static bool check_mode_change(const Transaction *transaction, TransactionMode mode, Error *error) {
    const char *change = NULL;
    if (mode.deferrable != transaction->mode.deferrable) change = "[NOT] DEFERRABLE";
    if (!mode.read_only && transaction->mode.read_only) change = "READ WRITE";
    if (mode.isolation != transaction->mode.isolation) change = "ISOLATION LEVEL";
    if (change == NULL || (!transaction->has_queried && transaction->savepoint_count == 0)) return true;
    return error_set(error, SQLSTATE_ACTIVE_TRANSACTION, "SET TRANSACTION %s must %s", change,
                     transaction->has_queried ? "be called before any query" : "not be called in a subtransaction");
}

bool transaction_set_mode(Connection *connection, TransactionMode mode, Error *error) {
    Transaction *transaction = &connection->transaction;
    TRY(check_mode_change(transaction, mode, error));
    /* The engine itself refuses the writes of a read-only savepoint, as the sources could not take that back. */
    if (connection->session.transaction.is_open && transaction->savepoint_count == 0)
        TRY(source_transaction_set_mode(&connection->session, mode_for_sources(transaction, mode), error));
    transaction->mode = mode;
    return true;
}

/* ---- Ending ---- */

static void keep_savepoints(Transaction *transaction, size_t count) {
    for (; transaction->savepoint_count > count; transaction->savepoint_count--) {
        Savepoint *newest = transaction->savepoints;
        transaction->savepoints = newest->older;
        free(newest);
    }
}

static void finish(Connection *connection) {
    Transaction *transaction = &connection->transaction;
    keep_savepoints(transaction, 0);
    *transaction = (Transaction){.is_held = transaction->is_held,
                                 .acts_as_block = transaction->acts_as_block,
                                 .mode = connection->settings.default_mode};
    connection->cursors_committed = connection->cursors_made;
}

/* Takes back what the engine itself holds. */
static void undo(Connection *connection, const Savepoint *to) {
    cursors_close_after(connection, to->cursor_serial);
    settings_roll_back(connection, to->settings_mark);
    memory_store_rollback(connection->temporary, to->temporary_mark);
    partition_drafts_undo(&connection->session, to->partitions_mark);
    if (connection->transaction.catalog_changes > to->catalog_changes)
        connection_notice(
            connection, SEVERITY_WARNING, SQLSTATE_WARNING,
            "changes to views, partitioned tables, users, grants and attached sources are not rolled back");
    connection->transaction.catalog_changes = to->catalog_changes;
}

static void undo_all(Connection *connection) {
    undo(connection, &(Savepoint){.cursor_serial = connection->cursors_committed});
    source_transaction_rollback(&connection->session);
}

void transaction_rollback(Connection *connection) {
    undo_all(connection);
    finish(connection);
}

bool transaction_commit(Connection *connection, Error *error) {
    if (!cursors_commit(connection, error) || !partition_drafts_register(&connection->session, error) ||
        !source_transaction_commit(&connection->session, error)) {
        transaction_rollback(connection);
        return false;
    }
    partition_drafts_undo(&connection->session, 0);
    settings_commit(connection);
    memory_store_commit(connection->temporary);
    finish(connection);
    return true;
}

bool transaction_end_implicit(Connection *connection, Error *error) {
    Transaction *transaction = &connection->transaction;
    transaction->is_held = transaction->acts_as_block = false;
    bool ended = transaction->is_block || transaction_commit(connection, error);
    activity_pause(connection);
    return ended;
}

void transaction_fail(Connection *connection) {
    Transaction *transaction = &connection->transaction;
    transaction->has_failed = transaction->is_block;
    /* Without a savepoint nothing can be saved, so the sources' locks need not wait for the client's ROLLBACK. */
    if (transaction->savepoint_count == 0) undo_all(connection);
    if (!transaction->is_block) finish(connection);
    activity_pause(connection);
}

/* ---- Savepoints ---- */

bool transaction_add_savepoint(Connection *connection, const char *name, Error *error) {
    Transaction *transaction = &connection->transaction;
    Savepoint *savepoint = memory_alloc(1, sizeof *savepoint + strlen(name) + 1, error);
    TRY(savepoint);
    savepoint->older = transaction->savepoints;
    savepoint->settings_mark = settings_mark(&connection->settings);
    savepoint->temporary_mark = memory_store_mark(connection->temporary);
    savepoint->partitions_mark = partition_drafts_mark(&connection->session);
    savepoint->catalog_changes = transaction->catalog_changes;
    savepoint->cursor_serial = connection->cursors_made;
    savepoint->mode = transaction->mode;
    bytes_copy(savepoint->name, name, strlen(name));
    transaction->savepoints = savepoint;
    transaction->savepoint_count = source_savepoint(&connection->session);
    return true;
}

/* The depth of the newest savepoint of this name, from 1; 0 on failure. */
static size_t find_savepoint(const Transaction *transaction, const char *name, Error *error) {
    size_t depth = transaction->savepoint_count;
    for (const Savepoint *savepoint = transaction->savepoints; savepoint != NULL; savepoint = savepoint->older, depth--)
        if (string_equal(savepoint->name, name)) return depth;
    return error_set(error, SQLSTATE_INVALID_SAVEPOINT, "savepoint \"%s\" does not exist", name);
}

bool transaction_release_savepoint(Connection *connection, const char *name, Error *error) {
    Transaction *transaction = &connection->transaction;
    size_t depth = find_savepoint(transaction, name, error);
    TRY(depth > 0 && source_savepoint_release(&connection->session, depth, error));
    keep_savepoints(transaction, depth);
    transaction->mode = transaction->savepoints->mode;
    keep_savepoints(transaction, depth - 1);
    return true;
}

bool transaction_rollback_to_savepoint(Connection *connection, const char *name, Error *error) {
    Transaction *transaction = &connection->transaction;
    size_t depth = find_savepoint(transaction, name, error);
    TRY(depth > 0);
    keep_savepoints(transaction, depth);
    undo(connection, transaction->savepoints);
    transaction->mode = transaction->savepoints->mode;
    TRY(source_savepoint_rollback(&connection->session, depth, error));
    transaction->has_failed = false;
    return true;
}
