/* source/scope.h: the inside of a SourceScope, for its cursors. */
#pragma once

#include "source/lease.h"

typedef struct ScopeSource {
    Source *source;
    size_t scan_count;
    SourceLease *lease; /* NULL if the scope need not hold one */
} ScopeSource;

struct SourceScope {
    SourceSession *session;
    List sources; /* of ScopeSource */
    Arena arena;
};

/* As source_scope_open, with a place in the pool of one more source. */
MUST_CHECK SourceScope *scope_open_with(SourceSession *session, const Plan *plan, Source *target, Error *error);

/* The connection in the scope's snapshot or the session's transaction, for a source that the plan may not name. */
MUST_CHECK SourceConnection *scope_snapshot_connection(SourceScope *scope, Source *source, Error *error);

/* Whether the scope sends the source more than one statement. */
bool scope_needs_snapshot(const SourceScope *scope, const Source *source);
