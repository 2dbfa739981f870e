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
    const void *snapshot_owner;             /* for whom the connection is in a snapshot, or NULL */
    char snapshot_name[SNAPSHOT_NAME_SIZE]; /* of that snapshot; empty unless it has been shared */
    bool is_bonus;                          /* so it is not in the session's list; see source/bonus.h */
    SourceConnection bare;                  /* the connection of a source that has no pool */
    bool has_joined;               /* the connection is in the session's transaction, which has a hold of its own */
    bool has_written, has_defined; /* in that transaction */
    bool has_sent_lock_timeout;    /* inside a transaction */
    size_t savepoints;             /* how many of that transaction's the source has been told of */
    size_t first_write_depth;      /* how many of them were made before its first write */
    struct SourceLease *next;
} SourceLease;

/* Adds a hold to the session's lease on the source, or waits for a new lease. */
MUST_CHECK SourceLease *lease_acquire(SourceSession *session, Source *source, Error *error);
void lease_release(SourceLease *lease);

/* The connection, ready for a statement, in whatever snapshot it is in. */
MUST_CHECK SourceConnection *lease_connection(SourceLease *lease, Error *error);

/* The same for a scan: in the session's transaction if that needs it, else in the snapshot of `owner`, or in autocommit
 * for NULL. Another owner's snapshot ends. */
MUST_CHECK SourceConnection *lease_connection_for(SourceLease *lease, const void *owner, Error *error);

/* The same with no stream open, and outside any snapshot. */
MUST_CHECK SourceConnection *lease_connection_alone(SourceLease *lease, Error *error);

/* The same for COMMIT and savepoints. It sends the source nothing, as the transaction there may have failed. */
MUST_CHECK SourceConnection *lease_connection_as_it_is(SourceLease *lease, Error *error);

/* To be told when the source may have undone anything. */
void lease_note_rollback(SourceLease *lease);

/* Puts the connection in the session's transaction, unless it is already. */
MUST_CHECK bool lease_join(SourceLease *lease, bool will_write, Error *error);

/* Takes it out again, undoing whatever was not committed. This may free the lease. */
void lease_leave(SourceLease *lease);

/* Does nothing unless `owner` has the snapshot. */
void lease_end_snapshot(SourceLease *lease, const void *owner);

void lease_add_reader(SourceLease *lease, LeaseReader *reader);
void lease_remove_reader(SourceLease *lease, LeaseReader *reader);

/* To be told of each failed statement, as some failures mean that cached metadata is stale. */
void lease_note_failure(SourceLease *lease, const Error *error);
