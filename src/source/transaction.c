#include "source/transaction.h"

#include <stdio.h>

#include "source/joined.h"

static SourceLease *first_joined(const SourceSession *session) {
    SourceLease *lease = session->leases;
    while (lease != NULL && !lease->has_joined) lease = lease->next;
    return lease;
}

SourceLease *transaction_writer(const SourceSession *session) {
    SourceLease *lease = session->leases;
    while (lease != NULL && !lease->has_written) lease = lease->next;
    return lease;
}

void source_transaction_begin(SourceSession *session, SourceTransactionMode mode) {
    session->transaction = (SourceTransaction){.is_open = true, .mode = mode};
}

bool source_transaction_set_mode(SourceSession *session, SourceTransactionMode mode, Error *error) {
    SourceTransactionMode *current = &session->transaction.mode;
    if (first_joined(session) != NULL && mode.isolation != current->isolation) {
        return error_set(error, SQLSTATE_ACTIVE_TRANSACTION,
                         "SET TRANSACTION ISOLATION LEVEL must be called before any query");
    }
    if (first_joined(session) != NULL && current->read_only && !mode.read_only) {
        return error_set(error, SQLSTATE_ACTIVE_TRANSACTION,
                         "transaction read-write mode must be set before any query");
    }
    *current = mode;
    return true;
}

void source_transaction_rollback(SourceSession *session) {
    for (SourceLease *lease; (lease = first_joined(session)) != NULL;) lease_leave(lease);
    session->transaction = (SourceTransaction){0};
}

static bool commit_writer(SourceSession *session, Error *error) {
    if (session->transaction.has_failed_write) {
        return error_set(error, SQLSTATE_IN_FAILED_TRANSACTION,
                         "the transaction was rolled back, because a write in it failed");
    }
    SourceLease *lease = transaction_writer(session);
    if (lease == NULL) return true;
    SourceConnection *connection = lease_connection_as_it_is(lease, error);
    TRY(connection && lease->source->ops->commit(connection, error));
    connection->in_transaction = false;
    return true;
}

/* The sources that were only read have nothing to commit. */
bool source_transaction_commit(SourceSession *session, Error *error) {
    bool committed = commit_writer(session, error);
    source_transaction_rollback(session);
    return committed;
}

/* All databases spell these alike. */
static bool run_on_savepoint(SourceLease *lease, SavepointAction action, size_t depth, Error *error) {
    static const char *const commands[] = {"SAVEPOINT", "RELEASE SAVEPOINT", "ROLLBACK TO SAVEPOINT"};
    const SourceOps *ops = lease->source->ops;
    char sql[64];
    snprintf(sql, sizeof sql, "%s weir_%zu", commands[action], depth);
    SourceConnection *connection = lease_connection_as_it_is(lease, error);
    if (action == SAVEPOINT_ROLL_BACK) lease_note_rollback(lease);
    if (connection != NULL && (ops->stager != NULL ? ops->stager->savepoint(connection, action, depth, error)
                                                   : ops->execute(connection, sql, error))) {
        return true;
    }
    lease->session->transaction.has_failed_write = true;
    return false;
}

size_t source_savepoint(SourceSession *session) { return ++session->transaction.savepoints; }

bool transaction_send_savepoints(SourceLease *lease, Error *error) {
    for (; lease->savepoints < lease->session->transaction.savepoints; lease->savepoints++) {
        TRY(run_on_savepoint(lease, SAVEPOINT_MAKE, lease->savepoints + 1, error));
    }
    return true;
}

bool source_savepoint_release(SourceSession *session, size_t depth, Error *error) {
    SourceLease *lease = transaction_writer(session);
    session->transaction.savepoints = depth - 1;
    if (lease == NULL) return true;
    if (lease->first_write_depth >= depth) lease->first_write_depth = depth - 1;
    if (lease->savepoints < depth) return true;
    lease->savepoints = depth - 1;
    return run_on_savepoint(lease, SAVEPOINT_RELEASE, depth, error);
}

/* A source that has not been told of a savepoint has not been written to since. */
bool source_savepoint_rollback(SourceSession *session, size_t depth, Error *error) {
    SourceTransaction *transaction = &session->transaction;
    SourceLease *lease = transaction_writer(session);
    transaction->savepoints = depth;
    if (lease != NULL && lease->first_write_depth >= depth && transaction->mode.isolation == SOURCE_READ_COMMITTED) {
        lease_leave(lease); /* nothing of it remains, so another source may be written */
    } else if (lease != NULL && lease->savepoints >= depth) {
        TRY(run_on_savepoint(lease, SAVEPOINT_ROLL_BACK, depth, error));
        lease->savepoints = depth;
    }
    transaction->has_failed_write = false;
    return true;
}
