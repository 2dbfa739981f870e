/* source/transaction.h: a session's transaction, which may read any number of sources and write to one.
 *
 * A source joins lazily: when it is first written to or, above READ COMMITTED, first read. Until then the transaction
 * costs no round trip and holds no connection. Cursors that are still open when it ends, or when it writes, are first
 * read into a buffer, so close those that end with it beforehand. Which statements a failed transaction refuses is for
 * the caller to decide; here, one whose write failed can only not commit. */
#pragma once

#include "source/source.h"

/* There must be none open. */
void source_transaction_begin(SourceSession *session, SourceTransactionMode mode);

/* Fails with 25001 for another isolation level, or to leave READ ONLY, once a source has joined. */
MUST_CHECK bool source_transaction_set_mode(SourceSession *session, SourceTransactionMode mode, Error *error);

/* Both end the transaction whatever happens, and do nothing if none is open. A connection lost during COMMIT is 08007.
 */
MUST_CHECK bool source_transaction_commit(SourceSession *session, Error *error);
void source_transaction_rollback(SourceSession *session);

/* Savepoints form a stack and are known by their depth, from 1. Making one costs no round trip. */
size_t source_savepoint(SourceSession *session);

/* Forgets that one and those after it. */
MUST_CHECK bool source_savepoint_release(SourceSession *session, size_t depth, Error *error);

/* Undoes what was written since, and forgets those after it. */
MUST_CHECK bool source_savepoint_rollback(SourceSession *session, size_t depth, Error *error);
