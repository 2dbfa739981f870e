#include "source/lease.h"

#include "base/memory.h"
#include "source/pool.h"
#include "source/transaction.h"

SourceLease *lease_acquire(SourceSession *session, Source *source, Error *error) {
    SourceLease *lease = session->leases;
    while (lease != NULL && lease->source != source) lease = lease->next;
    if (lease != NULL) {
        lease->holds++;
        return lease;
    }
    TRY(lease = memory_alloc(1, sizeof *lease, error));
    if (source->pool != NULL && !pool_reserve(source->pool, session->environment->cancel, error)) {
        free(lease);
        return NULL;
    }
    *lease = (SourceLease){.session = session, .source = source_retain(source), .holds = 1, .next = session->leases};
    if (source->pool == NULL) {
        lease->bare = (SourceConnection){.source = source, .environment = session->environment, .session = session};
        lease->connection = &lease->bare;
    }
    session->leases = lease;
    return lease;
}

static void drain_readers(SourceLease *lease) {
    while (lease->readers != NULL) lease->readers->drain(lease->readers);
}

void lease_note_rollback(SourceLease *lease) {
    if (lease->has_sent_lock_timeout) lease->connection->lock_timeout = -1; /* unknown, so it is sent again */
    if (!lease->connection->in_transaction) lease->has_sent_lock_timeout = false;
}

static void roll_back(SourceLease *lease) {
    drain_readers(lease);
    SourceConnection *connection = lease->connection;
    if (connection->in_transaction && !connection->is_broken) lease->source->ops->rollback(connection);
    connection->in_transaction = false;
    lease_note_rollback(lease);
    lease->snapshot_name[0] = '\0';
}

void lease_end_snapshot(SourceLease *lease, const void *owner) {
    if (owner == NULL || lease->snapshot_owner != owner) return;
    roll_back(lease);
    lease->snapshot_owner = NULL;
}

/* The lease has left its session's list. */
static void lease_free(SourceLease *lease) {
    lease_end_snapshot(lease, lease->snapshot_owner);
    if (lease->source->pool != NULL) pool_release(lease->source->pool, lease->connection);
    source_release(lease->source);
    free(lease);
}

void lease_release(SourceLease *lease) {
    if (--lease->holds > 0) return;
    SourceLease **link = &lease->session->leases;
    while (!lease->is_bonus && *link != lease) link = &(*link)->next;
    if (!lease->is_bonus) *link = lease->next;
    lease_free(lease);
}

void source_session_close(SourceSession *session) {
    source_transaction_rollback(session);
    while (session->leases != NULL) {
        SourceLease *lease = session->leases;
        session->leases = lease->next;
        lease_free(lease);
    }
}

const Source *source_session_obstructs(const SourceSession *session, int64_t idle_milliseconds) {
    for (const SourceLease *lease = session->leases; lease != NULL; lease = lease->next) {
        const Source *source = lease->source;
        int64_t most = source->settings.hold_timeout;
        if (source->pool != NULL && most > 0 && idle_milliseconds >= most && pool_has_waiters(source->pool))
            return source;
    }
    return NULL;
}

static bool fail_lost(const SourceLease *lease, const char *who, Error *error) {
    return error_set(error, SQLSTATE_CONNECTION_FAILURE, "the %s has lost its connection to source \"%s\"", who,
                     lease->source->name);
}

static SourceConnection *working_connection(SourceLease *lease, Error *error) {
    const Source *source = lease->source;
    if (source->pool == NULL) return lease->connection;
    if (!source->ops->interleaves) drain_readers(lease);
    if (lease->connection != NULL && lease->connection->is_broken) {
        TRY(!lease->has_joined || fail_lost(lease, "transaction", error));
        drain_readers(lease);
        pool_discard(source->pool, lease->connection);
        lease->has_sent_lock_timeout = false;
        lease->connection = NULL;
        lease->snapshot_owner = NULL;
        lease->snapshot_name[0] = '\0';
    }
    if (lease->connection == NULL) lease->connection = pool_take(source->pool, lease->session->environment, error);
    return lease->connection;
}

static bool follow_lock_timeout(SourceLease *lease, Error *error) {
    SourceConnection *connection = lease->connection;
    if (connection->lock_timeout == lease->session->lock_timeout) return true;
    connection->lock_timeout = lease->session->lock_timeout;
    if (lease->source->ops->send_lock_timeout == NULL) return true;
    lease->has_sent_lock_timeout |= connection->in_transaction;
    if (lease->source->ops->send_lock_timeout(connection, error)) return true;
    connection->lock_timeout = -1;
    return false;
}

SourceConnection *lease_connection(SourceLease *lease, Error *error) {
    return working_connection(lease, error) && follow_lock_timeout(lease, error) ? lease->connection : NULL;
}

SourceConnection *lease_connection_as_it_is(SourceLease *lease, Error *error) {
    drain_readers(lease);
    lease_end_snapshot(lease, lease->snapshot_owner);
    return working_connection(lease, error);
}

SourceConnection *lease_connection_alone(SourceLease *lease, Error *error) {
    return lease_connection_as_it_is(lease, error) && follow_lock_timeout(lease, error) ? lease->connection : NULL;
}

static bool begin(SourceLease *lease, SourceTransactionMode mode, bool will_write, Error *error) {
    SourceConnection *connection = lease_connection_alone(lease, error);
    TRY(connection && lease->source->ops->begin(connection, mode, will_write, error));
    connection->in_transaction = true;
    return true;
}

bool lease_join(SourceLease *lease, bool will_write, Error *error) {
    if (lease->has_joined) return true;
    TRY(begin(lease, lease->session->transaction.mode, will_write, error));
    lease->has_joined = true;
    lease->holds++;
    return true;
}

void lease_leave(SourceLease *lease) {
    roll_back(lease);
    if (lease->has_defined) atomic_fetch_add(&lease->source->schema_generation, 1);
    lease->has_joined = lease->has_written = lease->has_defined = false;
    lease->savepoints = 0;
    lease_release(lease);
}

SourceConnection *lease_connection_for(SourceLease *lease, const void *owner, Error *error) {
    static const SourceTransactionMode snapshot = {SOURCE_REPEATABLE_READ, .read_only = true};
    const SourceTransaction *transaction = &lease->session->transaction;
    if (lease->source->ops->begin == NULL) return lease_connection(lease, error);
    if (transaction->is_open && transaction->mode.isolation != SOURCE_READ_COMMITTED)
        TRY(lease_join(lease, false, error));
    if (!lease->has_joined && lease->snapshot_owner != owner) {
        lease_end_snapshot(lease, lease->snapshot_owner);
        if (owner != NULL) TRY(begin(lease, snapshot, false, error));
        lease->snapshot_owner = owner;
    }
    TRY(lease_connection(lease, error));
    /* A new connection would show the rest of the query other rows. */
    TRY(lease->has_joined || lease->snapshot_owner == owner || fail_lost(lease, "query", error));
    return lease->connection;
}

void lease_add_reader(SourceLease *lease, LeaseReader *reader) {
    reader->next = lease->readers;
    lease->readers = reader;
}

void lease_remove_reader(SourceLease *lease, LeaseReader *reader) {
    LeaseReader **link = &lease->readers;
    while (*link != reader) link = &(*link)->next;
    *link = reader->next;
}

void lease_note_failure(SourceLease *lease, const Error *error) {
    lease->session->last_failed = lease->source;
    /* Where values come without their types, a column's new type shows only as a value that does not fit. */
    static const char *const signs[] = {"42", SQLSTATE_INVALID_SCHEMA_NAME, SQLSTATE_INVALID_TEXT,
                                        SQLSTATE_OUT_OF_RANGE, SQLSTATE_INVALID_DATETIME_FORMAT};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (error_is(error, signs[i])) atomic_fetch_add(&lease->source->schema_generation, 1);
    }
}
