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

/* Whether the scope sends the source more than one statement. */
bool scope_needs_snapshot(const SourceScope *scope, const Source *source);
