/* source/joined.h: the leases in a session's transaction, for its writes. */
#pragma once

#include "source/lease.h"

/* The one that has been written to, or NULL. */
SourceLease *transaction_writer(const SourceSession *session);

/* Before a write: tells the source of the savepoints made since the last. */
MUST_CHECK bool transaction_send_savepoints(SourceLease *lease, Error *error);
