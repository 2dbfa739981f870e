/* source/lease.h: a session's hold on one place in a source's pool, and on the connection in it. */
#pragma once

#include "source/driver.h"

/* One who streams from the lease's connection, and can be asked to get off it. */
typedef struct LeaseReader {
    void (*drain)(struct LeaseReader *reader); /* closes its stream, and leaves the list */
    struct LeaseReader *next;
} LeaseReader;

typedef struct SourceLease {
    SourceSession *session;
    Source *source;
    size_t holds;
    SourceConnection *connection; /* NULL until it is first needed */
    LeaseReader *readers;
    const void *snapshot_owner; /* for whom the connection is in a snapshot, or NULL */
    SourceConnection bare;      /* the connection of a source that has no pool */
    struct SourceLease *next;
} SourceLease;

/* Adds a hold to the session's lease on the source, or waits for a new lease. */
MUST_CHECK SourceLease *lease_acquire(SourceSession *session, Source *source, Error *error);
void lease_release(SourceLease *lease);

/* The connection, ready for a statement, in whatever snapshot it is in. */
MUST_CHECK SourceConnection *lease_connection(SourceLease *lease, Error *error);

/* The same in the snapshot of `owner`, or in autocommit for NULL. Another owner's snapshot ends. */
MUST_CHECK SourceConnection *lease_connection_for(SourceLease *lease, const void *owner, Error *error);

/* Does nothing unless `owner` has the snapshot. */
void lease_end_snapshot(SourceLease *lease, const void *owner);

void lease_add_reader(SourceLease *lease, LeaseReader *reader);
void lease_remove_reader(SourceLease *lease, LeaseReader *reader);

/* To be told of each failed statement, as some failures mean that cached metadata is stale. */
void lease_note_failure(SourceLease *lease, const Error *error);
