/* source/driver.h: what one kind of source provides.
 *
 * A connection is used by one thread at a time. A driver embeds SourceConnection and SourceStream as the first member
 * of its own structures. */
#pragma once

#include "source/source.h"

typedef struct SourceConnection {
    Source *source;
    Environment *environment;   /* of the session that holds it; NULL while it is idle */
    const char *default_schema; /* NULL where the source has no schemas */
    bool in_transaction;        /* between `begin` and `commit` or `rollback` */
    bool is_writing;            /* so the locks that its scans take must last */
    bool is_broken;             /* set by the driver: the connection is closed, not reused */
    uintptr_t last_user;        /* the address of the environment that it had last */
    int64_t lock_timeout;       /* the session's */
    /* The pool sets these. */
    int64_t patience; /* for how many milliseconds the source may say nothing; 0 for ever */
    int64_t taken_at; /* on clock_monotonic() */
    struct SourceConnection *next_idle;
    /* Only without a pool. */
    SourceSession *session;
    void *state; /* the driver's, while it is in a transaction */
} SourceConnection;

/* These return false. The first is for a source that has outlasted the connection's patience. The second is for a
 * cancel that Weir did not ask for, which the message tells from the client's own. The third follows a failed COMMIT,
 * and makes its Error 08007 unless the source itself refused. */
bool source_fail_silent(const SourceConnection *connection, Error *error);
bool source_fail_stopped(const SourceConnection *connection, Text reason, Error *error);
bool source_fail_commit(const SourceConnection *connection, Error *error);

typedef struct SourceStream {
    SourceConnection *connection;
} SourceStream;

/* Where a fetch puts its rows. */
typedef struct RowSink {
    Vector *columns; /* holding anything, `nulls` too */
    size_t column_count, capacity;
    Arena *arena; /* for whatever the values point to: they must outlive the stream */
    size_t row_count;
    bool at_end; /* no row follows these */
} RowSink;

/* Wide rows make short batches, so that memory stays bounded. */
enum { ROW_SINK_MAX_BYTES = 4 << 20 };

static inline bool row_sink_has_room(const RowSink *sink) {
    return sink->row_count < sink->capacity && (sink->arena->size < ROW_SINK_MAX_BYTES || sink->row_count == 0);
}

/* A statement that changes rows, to be run one or more times. */
typedef struct WriteRequest {
    const char *sql;
    const TypeId *types;
    const Value *values; /* parameter_count for each run */
    size_t parameter_count, run_count;
    bool stores_values; /* rather than compares them, so the source must be able to hold them */
    List columns;       /* of Column: what it returns */
    RowSink sink;
    bool (*flush)(struct WriteRequest *request, Error *error); /* empties the sink */
    uint64_t count;                                            /* the driver adds the rows changed, or else returned */
} WriteRequest;

MUST_CHECK static inline bool write_request_make_room(WriteRequest *request, Error *error) {
    return row_sink_has_room(&request->sink) || request->flush(request, error);
}

/* A faster way than INSERT to add rows. The connection serves nothing else from `begin` until `end` or `abandon`.
 * `abandon` follows a failure of `begin` or `send`. */
typedef struct LoadOps {
    bool (*accepts)(const Table *table, const size_t *positions, size_t count);
    bool (*begin)(SourceConnection *connection, const char *target, Error *error); /* "table" ("a", "b") */
    bool (*send)(SourceConnection *connection, const Batch *rows, Error *error);
    bool (*end)(SourceConnection *connection, uint64_t *count, Error *error);
    void (*abandon)(SourceConnection *connection);
} LoadOps;

/* A way to hand on a query's rows without decoding them, as the DataRow messages of PostgreSQL's protocol.
 * `formats` has the protocol's code for each column. The stream is closed like any other. */
typedef struct RelayOps {
    /* Whether the messages would be exactly those that the connection's session writes for the same values. */
    bool (*suits)(SourceConnection *connection, const RemoteQuery *query, const int16_t *formats);
    SourceStream *(*open)(SourceConnection *connection, const RemoteQuery *query, const Value *parameters,
                          const int16_t *formats, Error *error);
    /* At most BATCH_CAPACITY, which last until the next call. None is the end. */
    bool (*fetch)(SourceStream *stream, Text *messages, size_t *count, Error *error);
} RelayOps;

typedef enum SavepointAction { SAVEPOINT_MAKE, SAVEPOINT_RELEASE, SAVEPOINT_ROLL_BACK } SavepointAction;

/* In place of `write` and `execute`, for a source of files. A write's changes are collected in the driver's own way
 * between `start` and `finish`, while streams stay open. `abandon` may follow any of these. */
typedef struct StageOps {
    bool (*start)(SourceConnection *connection, Error *error);
    bool (*finish)(SourceConnection *connection, Error *error);
    void (*abandon)(SourceConnection *connection);
    bool (*savepoint)(SourceConnection *connection, SavepointAction action, size_t depth, Error *error);
} StageOps;

enum { SNAPSHOT_NAME_SIZE = 64 };

/* A way for several connections to read the same state of the source; see source/bonus.h. */
typedef struct SnapshotOps {
    /* For an idle connection in a read-only REPEATABLE READ transaction. Leaves `name` empty if the server cannot. */
    bool (*name)(SourceConnection *connection, char name[SNAPSHOT_NAME_SIZE], Error *error);
    /* Begins a transaction in that snapshot, whose statements fail with 55P03 rather than wait long for a lock. */
    bool (*join)(SourceConnection *connection, const char *name, Error *error);
} SnapshotOps;

/* A table or an index in a listing. */
typedef struct RemoteName {
    const char *schema; /* NULL where the source has no schemas */
    const char *name;
    const char *table;   /* an index's table; else NULL */
    char kind;           /* as pg_class.relkind */
    const char *comment; /* NULL for none */
} RemoteName;

/* Which names to list. They match without regard to ASCII case; the caller narrows further. */
typedef struct NameFilter {
    bool indexes;       /* rather than tables and views */
    const char *schema; /* NULL for the default one */
    const char *name;   /* NULL for all */
} NameFilter;

typedef struct SourceAddress {
    const char *uri;         /* means the same in any working folder */
    const char *display_uri; /* without secrets */
    const char *name;        /* of its file or database */
    int64_t connect_timeout; /* in seconds, if it is above 0: the default for that option */
} SourceAddress;

struct SourceOps {
    const char *kind;
    const char *dialect; /* NULL if it takes no SQL */
    bool interleaves;    /* a connection can serve several streams at once */
    bool retypes;        /* column_types may name any type, not only text */

    bool (*prepare)(Source *source, Error *error); /* optional: makes the `context`, before any option is set */

    /* Optional: the names, ending with NULL, of the ATTACH options that only this driver has. */
    const char *const *option_names;
    bool (*set_option)(Source *source, const SourceOption *option, Error *error);

    /* Neither reaches a server. `probe` is optional, and says whether a file can be used. */
    bool (*parse_uri)(const char *uri, Arena *arena, SourceAddress *out, Error *error);
    bool (*probe)(Source *source, Error *error);

    /* With no `connect` there is no pool, and the operations get a bare SourceConnection. It fails with 53300 if the
     * source has no room for another. */
    SourceConnection *(*connect)(Source *source, Environment *environment, Error *error);
    void (*disconnect)(SourceConnection *connection);
    bool (*is_alive)(SourceConnection *connection); /* of an idle one, without a round trip */
    /* So many milliseconds after its last turn began, the pool also tries a connection out through `execute`; 0 for
     * never. */
    int64_t trusted_idle_time;
    /* Optional: tells the source the connection's lock_timeout. A rollback may undo that. */
    bool (*send_lock_timeout)(SourceConnection *connection, Error *error);

    /* Metadata goes in the arena. `list_schemas` gives strings, and is NULL where the source has no schemas. */
    bool (*list_schemas)(SourceConnection *connection, Arena *arena, List *out, Error *error);
    bool (*list_names)(SourceConnection *connection, NameFilter filter, Arena *arena, List *out, Error *error);
    /* Optional. Of RemoteName: the tables, in any schema, that have a foreign key to this one. */
    bool (*list_referrers)(SourceConnection *connection, const Table *table, Arena *arena, List *out, Error *error);
    /* By exact name, and with a NULL schema for the default one. Leaves `out->name` NULL if there is no such table.
     * The caller sets `source` and `schema`, and `oid` if it stays 0. */
    bool (*describe)(SourceConnection *connection, const char *schema, const char *name, Arena *arena, Table *out,
                     Error *error);

    /* Only where it can mirror other sources: the same in any of its catalogs, but with no need for statistics. */
    bool (*describe_in)(SourceConnection *connection, const char *catalog, const char *schema, const char *name,
                        Arena *arena, Table *out, Error *error);

    /* `open` if it has a dialect, else `scan`. */
    SourceStream *(*open)(SourceConnection *connection, const RemoteQuery *query, const Value *parameters,
                          Error *error);
    SourceStream *(*scan)(SourceConnection *connection, const Plan *scan, struct EvalContext *context, Error *error);
    bool (*fetch)(SourceStream *stream, RowSink *sink, Error *error); /* adds a row or more, or sets `at_end` */
    void (*close)(SourceStream *stream);                              /* at any point */
    const RelayOps *relay;                                            /* optional */

    /* These run only while no stream is open. What needs one that is NULL fails with 0A000; but without
     * `begin`, a source is still read, in autocommit. */
    bool (*execute)(SourceConnection *connection, const char *sql, Error *error);
    bool (*begin)(SourceConnection *connection, SourceTransactionMode mode, bool will_write, Error *error);
    bool (*commit)(SourceConnection *connection, Error *error); /* `rollback` follows a failure */
    void (*rollback)(SourceConnection *connection);
    bool (*write)(SourceConnection *connection, WriteRequest *request, Error *error);
    const SnapshotOps *snapshots; /* optional */
    const LoadOps *loader;        /* optional */
    const StageOps *stager;       /* optional */

    /* Writes the parameter, counted from 1, whose value goes into this column. */
    void (*write_placeholder)(size_t number, const TableColumn *column, Buffer *out);
    /* Appends the unlisted columns, as TableColumn, that identify a row of this table, if it has such. */
    bool (*row_identity)(const Table *table, Arena *arena, List *out, Error *error);
};
