/* engine/portal.h: one run of a statement. It does no work between calls, so any number may be open at once. */
#pragma once

#include "engine/statement.h"
#include "exec/exec.h"

enum { PORTAL_TAG_SIZE = 48 };

typedef struct Portal Portal;

/* Gives a portal's next rows. The portal's tag ends with their number. */
typedef bool RowProducer(Portal *portal, Batch *out, Error *error);

struct Portal {
    Connection *connection;
    Statement *statement;
    Binding *binding; /* has the columns of this run's rows */
    Arena arena;
    StatementClock clock;
    EvalContext context;
    bool is_started, is_finished;

    /* A command leaves either a producer, or all its rows. */
    RowProducer *produce;
    Execution *execution; /* the producer's, if it has one */
    SourceCursor *remote; /* likewise, on the short path */
    void *state;          /* likewise */
    List rows;            /* of arrays of Value */
    Vector *vectors;      /* for handing out `rows` */

    /* A door that will read every row at once may set the protocol's format code for each column, before the first
     * fetch. A batch may then have no vectors, and come as DataRow messages instead. */
    const int16_t *relay_formats;
    Text relayed; /* those of the last batch; else empty */

    /* See engine/offload/offload.h. */
    const Source *offloaded;  /* the cluster that this run uses; NULL if it is direct */
    const char *offload_note; /* the choice, for EXPLAIN; NULL if there was none to make */
    bool has_offloaded_rows, measures_time;

    StatementTotals totals;    /* `rows` counts those fetched so far */
    char tag[PORTAL_TAG_SIZE]; /* whole once the last row is fetched */
};

/* Copies a value for each of the statement's parameters, and fixes the result's columns. It runs nothing. */
MUST_CHECK Portal *portal_create(Statement *statement, const Value *parameters, Error *error);

/* The same, and starts it. A command without rows has run by then. */
MUST_CHECK Portal *portal_open(Statement *statement, const Value *parameters, Error *error);

/* The next rows, which last until the next call. A batch without rows is the end, however often it is asked for.
 * After a failure it can only be closed. */
MUST_CHECK bool portal_fetch(Portal *portal, Batch *out, Error *error);

/* At any point. Accepts NULL. */
void portal_close(Portal *portal);

/* Fails with 25P02 if the transaction has failed, unless the statement is a way out of that. */
MUST_CHECK bool portal_check_transaction(const Portal *portal, Error *error);

/* ---- For commands ---- */

/* Optimizes the binding's query if need be, and starts it. The caller closes it. */
MUST_CHECK Execution *portal_execute(Portal *portal, bool measures_time, Error *error);

/* Makes the rows of the binding's query the portal's own. */
MUST_CHECK bool portal_stream_query(Portal *portal, Error *error);

/* Whether that was done. */
bool portal_is_streaming(const Portal *portal);

/* Undoes it, for a command that has read those rows itself. */
void portal_stop_query(Portal *portal);

/* A new portal that streams the rows of another binding's query, with this portal's parameters. */
MUST_CHECK Portal *portal_branch(const Portal *portal, Binding *query, Error *error);

/* Adds a row with a copy of one string for each output. NULL is SQL's NULL. */
MUST_CHECK bool portal_add_row(Portal *portal, const char *const *values, Error *error);

/* A vector for each output, which lasts as long as the portal. */
MUST_CHECK Vector *portal_make_vectors(Portal *portal, size_t capacity, Error *error);

void portal_set_tag(Portal *portal, const char *tag);

/* Appends the number of rows to the tag. */
void portal_count_in_tag(Portal *portal, uint64_t rows);

static inline CatalogLookup portal_lookup(Portal *portal) {
    return connection_lookup(portal->connection, &portal->arena);
}
