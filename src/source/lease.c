#include "source/lease.h"

#include "base/memory.h"
#include "source/pool.h"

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
        lease->bare = (SourceConnection){.source = source, .environment = session->environment};
        lease->connection = &lease->bare;
    }
    session->leases = lease;
    return lease;
}

static void drain_readers(SourceLease *lease) {
    while (lease->readers != NULL) lease->readers->drain(lease->readers);
}

void lease_end_snapshot(SourceLease *lease, const void *owner) {
    if (owner == NULL || lease->snapshot_owner != owner) return;
    drain_readers(lease);
    lease->connection->in_snapshot = false;
    if (!lease->connection->is_broken) lease->source->ops->end_snapshot(lease->connection);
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
    while (*link != lease) link = &(*link)->next;
    *link = lease->next;
    lease_free(lease);
}

void source_session_close(SourceSession *session) {
    while (session->leases != NULL) {
        SourceLease *lease = session->leases;
        session->leases = lease->next;
        lease_free(lease);
    }
}

SourceConnection *lease_connection(SourceLease *lease, Error *error) {
    const Source *source = lease->source;
    if (source->pool == NULL) return lease->connection;
    if (!source->ops->interleaves) drain_readers(lease);
    if (lease->connection != NULL && lease->connection->is_broken) {
        drain_readers(lease);
        source->ops->disconnect(lease->connection);
        lease->connection = NULL;
        lease->snapshot_owner = NULL;
    }
    if (lease->connection == NULL) lease->connection = pool_take(source->pool, lease->session->environment, error);
    return lease->connection;
}

SourceConnection *lease_connection_for(SourceLease *lease, const void *owner, Error *error) {
    if (lease->snapshot_owner != owner) lease_end_snapshot(lease, lease->snapshot_owner);
    SourceConnection *connection = lease_connection(lease, error);
    TRY(connection);
    if (lease->snapshot_owner == owner || lease->source->ops->begin_snapshot == NULL) return connection;
    TRY(lease->source->ops->begin_snapshot(connection, error));
    connection->in_snapshot = true;
    lease->snapshot_owner = owner;
    return connection;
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
    if (error_is(error, "42") || error_is(error, SQLSTATE_INVALID_SCHEMA_NAME)) {
        atomic_fetch_add(&lease->source->schema_generation, 1);
    }
}

bool source_execute(SourceSession *session, Source *source, const char *sql, Error *error) {
    if (source->settings.read_only || source->ops->execute == NULL) {
        return error_set(error, SQLSTATE_READ_ONLY_TRANSACTION, "source \"%s\" is read-only", source->name);
    }
    SourceLease *lease = lease_acquire(session, source, error);
    TRY(lease);
    drain_readers(lease);
    SourceConnection *connection = lease_connection_for(lease, NULL, error);
    bool done = connection != NULL && source->ops->execute(connection, sql, error);
    if (!done) lease_note_failure(lease, error);
    lease_release(lease);
    return done;
}
