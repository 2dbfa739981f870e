/* engine/portal.h: one run of a statement. It does no work between calls, so any number may be open at once. */
#pragma once

#include "engine/statement.h"
#include "exec/exec.h"

enum { PORTAL_TAG_SIZE = 48 };

typedef struct Portal {
    Connection *connection;
    Statement *statement;
    Binding *binding; /* has the columns of this run's rows */
    Arena arena;
    StatementClock clock;
    EvalContext context;

    /* A command leaves its rows in one of these two. */
    Execution *execution;
    List rows;       /* of arrays of Value */
    Vector *vectors; /* for handing out `rows` */

    uint64_t row_count;        /* fetched so far */
    char tag[PORTAL_TAG_SIZE]; /* whole once the last row is fetched */
} Portal;

/* Starts the statement, with a copy of a value for each of its parameters. A command without rows has run by then. */
MUST_CHECK Portal *portal_open(Statement *statement, const Value *parameters, Error *error);

/* The next rows, which last until the next call. After a batch without rows or a failure, it can only be closed. */
MUST_CHECK bool portal_fetch(Portal *portal, Batch *out, Error *error);

/* At any point. Accepts NULL. */
void portal_close(Portal *portal);

/* ---- For commands ---- */

/* Optimizes the binding's query if need be, and starts it. The caller closes it. */
MUST_CHECK Execution *portal_execute(Portal *portal, bool measures_time, Error *error);

/* Adds a row with a copy of one string for each output. NULL is SQL's NULL. */
MUST_CHECK bool portal_add_row(Portal *portal, const char *const *values, Error *error);

void portal_set_tag(Portal *portal, const char *tag);

static inline CatalogLookup portal_lookup(Portal *portal) {
    return connection_lookup(portal->connection, &portal->arena);
}
