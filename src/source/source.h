/* source/source.h: an attached database, and how a Weir connection reads from it.
 *
 * A Source is shared by threads. A session, its scopes and their cursors belong to one thread at a time:
 *
 *     SourceSession   one for each Weir connection; leases at most one pooled connection for each source
 *       SourceScope   one for each running query; its statements to one source share a snapshot
 *         SourceCursor
 *
 * Any number of scopes and cursors may be open at once. When a connection is needed while an earlier cursor still
 * streams from it, the rest of that stream is first read into a buffer. What a driver provides is in source/driver.h.
 */
#pragma once

#include "dialect/dialect.h"
#include "plan/plan.h"
#include "source/mirror.h"
#include "types/batch.h"

typedef struct SourceOps SourceOps; /* source/driver.h */
typedef struct SourceScope SourceScope;
typedef struct SourceCursor SourceCursor;
struct EvalContext;

/* One item of ATTACH's WITH (...). */
typedef struct SourceOption {
    const char *name;
    const char *value; /* NULL if none was given */
} SourceOption;

/* One item of the option column_types. */
typedef struct ColumnOverride {
    const char *table, *column;
    Type type;
} ColumnOverride;

typedef struct SourceSettings {
    bool read_only;
    int pool_size;
    int64_t metadata_ttl, connect_timeout;  /* milliseconds */
    int64_t response_timeout, hold_timeout; /* milliseconds; 0 for none */
    const char *password_env;               /* NULL for none */
    const char *dialect;                    /* a name or a path; NULL for the driver's own */
    List column_types;                      /* of ColumnOverride */
} SourceSettings;

/* Only the atomic members change after it is made. */
struct Source {
    const char *name;
    const char *uri;         /* may hold a password: never show it. A file's path is absolute */
    const char *display_uri; /* the same without the password */
    List options;            /* of SourceOption, as given, with paths made absolute */
    SourceSettings settings;
    /* NULL if it takes no SQL, and is read by PLAN_SCAN. A driver may pick a better one when it first connects. */
    const Dialect *_Atomic dialect;
    const Mirror *_Atomic mirror; /* NULL for none */
    Arena mirror_arena;           /* holds those that the catalog sets later, and is guarded by it */
    const SourceOps *ops;
    void *context; /* for a built-in source's operations */

    _Atomic uint64_t schema_generation; /* grows whenever cached metadata may have gone stale */
    atomic_size_t references;
    struct SourcePool *pool;
    Arena arena;
};

/* Checks the URI and the options (a List of SourceOption) and copies them. Touches no database. */
MUST_CHECK Source *source_create(const char *name, const char *uri, List options, Error *error);

/* A source without a URI, a dialect or connections, such as pg_catalog. */
MUST_CHECK Source *source_create_builtin(const char *name, const SourceOps *ops, void *context, Error *error);

/* Fails if a local file is missing or of the wrong kind. Does not reach for a server. */
MUST_CHECK bool source_probe(Source *source, Error *error);

Source *source_retain(Source *source);
void source_release(Source *source); /* accepts NULL */

/* Keeps the source alive until the arena is reset. */
MUST_CHECK bool source_pin(Source *source, Arena *arena, Error *error);

/* "postgresql", "sqlite", ... */
const char *source_kind(const Source *source);

/* What a source given without NAME= is called: its file without the extension, or its database. */
MUST_CHECK const char *source_name_from_uri(const char *uri, Arena *arena, Error *error);

typedef enum SourceIsolation {
    SOURCE_READ_COMMITTED,
    SOURCE_REPEATABLE_READ,
    SOURCE_SERIALIZABLE,
} SourceIsolation;

typedef struct SourceTransactionMode {
    SourceIsolation isolation;
    bool read_only;
    bool is_implicit; /* no BEGIN asked for it, so DDL that cannot be part of it may commit by itself */
} SourceTransactionMode;

/* See source/transaction.h. */
typedef struct SourceTransaction {
    bool is_open;
    bool has_failed_write;
    SourceTransactionMode mode;
    size_t savepoints;
} SourceTransaction;

/* Start as {.environment = ...}. Waits end when the environment's Cancel says so. */
typedef struct SourceSession {
    Environment *environment;
    _Atomic uint64_t rows_received; /* from all sources; any thread may read it, and the owner may reset it */
    int64_t lock_timeout;           /* milliseconds; 0 leaves it to each source */
    SourceTransaction transaction;
    struct SourceLease *leases;
    void (*warn)(Environment *environment, const char *message); /* optional */
    const Source *last_failed;                                   /* whose cursor failed last; only to be compared */
    struct PartitionDrafts *partition_drafts;                    /* catalog/partitions/folders.h */
} SourceSession;

/* After its last scope is closed. Rolls back an open transaction. */
void source_session_close(SourceSession *session);

/* For a session whose client has done nothing for so long: a source whose hold_timeout that exceeds, and in whose pool
 * others wait for the place that it holds. NULL if there is none. */
const Source *source_session_obstructs(const SourceSession *session, int64_t idle_milliseconds);

/* Runs DDL, in autocommit or else as source_write_define does. A read_only source refuses with 25006. */
MUST_CHECK bool source_execute(SourceSession *session, Source *source, const char *sql, Error *error);

/* Reserves a place in the pool of each source that the plan reads, in an order that cannot deadlock, but connects to
 * none. Close it as soon as the last row is read. `plan` may be NULL: then each cursor stands alone. */
MUST_CHECK SourceScope *source_scope_open(SourceSession *session, const Plan *plan, Error *error);

/* For a scan that turns out to need several statements: from now on the scope reads that source in one snapshot. */
MUST_CHECK bool source_scope_expect_several(SourceScope *scope, const Source *source, Error *error);

/* For a plan that is made while the scope's query runs. With `is_one_of_many`, more such plans will follow. */
MUST_CHECK bool source_scope_extend(SourceScope *scope, const Plan *plan, bool is_one_of_many, Error *error);

/* After its cursors. Accepts NULL. */
void source_scope_close(SourceScope *scope);

/* `parameters` has a value for each of the query's, and is read only during the call. The query outlives the cursor. */
MUST_CHECK SourceCursor *source_cursor_open(SourceScope *scope, const RemoteQuery *query, const Value *parameters,
                                            Error *error);

/* The same for a statement's only query, which needs no scope. With `formats`, the protocol's code for each column, its
 * rows are relayed if the source can do that exactly. They must then be read without a pause for other statements. */
MUST_CHECK SourceCursor *source_cursor_open_alone(SourceSession *session, const RemoteQuery *query,
                                                  const Value *parameters, const int16_t *formats, Error *error);

/* The last batch as DataRow messages, if it was relayed and so has no vectors. Else empty. */
Text source_cursor_relayed(const SourceCursor *cursor);

/* For a PLAN_SCAN. The context, which outlives the cursor, is for evaluating the scan's condition. */
MUST_CHECK SourceCursor *source_cursor_scan(SourceScope *scope, const Plan *scan, struct EvalContext *context,
                                            Error *error);

/* The next rows, without gaps, with a vector for each of the query's or the scan's columns. They last until the next
 * call on this cursor. A batch without rows is the end. After a failure the cursor can only be closed. */
MUST_CHECK bool source_cursor_fetch(SourceCursor *cursor, Batch *out, Error *error);

/* At any point; stops the source's work. Accepts NULL. */
void source_cursor_close(SourceCursor *cursor);
