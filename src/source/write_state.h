/* source/write_state.h: the inside of a SourceWrite. */
#pragma once

#include "source/lease.h"
#include "source/write.h"

struct SourceWrite {
    LeaseReader loader; /* on the lease while rows are being loaded */
    SourceSession *session;
    SourceScope *scope;
    SourceLease *lease;
    bool owns_transaction;
    char *load_target; /* NULL unless rows are being loaded */
    uint64_t inserted;
    bool has_failed; /* when another use of the connection ended the load */
    Error failure;
};

/* Ends a load, if there is one, and reports how it went. */
MUST_CHECK bool write_end_load(SourceWrite *write, Error *error);
void write_abandon_load(SourceWrite *write);

/* The connection, free for a change. */
MUST_CHECK SourceConnection *write_connection(SourceWrite *write, Error *error);

MUST_CHECK bool write_send(SourceWrite *write, WriteRequest *request, Error *error);

/* A batch's values, row after row. The caller frees them. */
MUST_CHECK Value *write_list_values(const Batch *rows, Error *error);
