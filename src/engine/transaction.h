/* engine/transaction.h: a connection's transaction and savepoints.
 *
 * Every statement runs in a transaction. Without BEGIN it is an implicit one, and the door says where that ends:
 *
 *     transaction_hold_implicit     only if several statements are to share it
 *     ... statements ...            and after any error, of whatever origin, transaction_fail
 *     transaction_end_implicit
 *
 * A transaction covers the sources and the settings. Views, users, grants and attachments change at once. */
#pragma once

#include "base/list.h"
#include "sql/ast_statement.h"

typedef struct Connection Connection;

/* The values are those of the protocol's ReadyForQuery. */
typedef enum TransactionStatus {
    TRANSACTION_IDLE = 'I',
    TRANSACTION_IN_BLOCK = 'T',
    TRANSACTION_FAILED = 'E',
} TransactionStatus;

typedef enum Isolation {
    ISOLATION_READ_COMMITTED,
    ISOLATION_READ_UNCOMMITTED,
    ISOLATION_REPEATABLE_READ,
    ISOLATION_SERIALIZABLE,
} Isolation;

/* By Isolation, as SHOW prints them; ends with NULL. */
extern const char *const isolation_names[];

typedef struct TransactionMode {
    Isolation isolation;
    bool read_only, deferrable;
} TransactionMode;

/* A zeroed one is idle. */
typedef struct Transaction {
    bool is_block, has_failed;   /* after BEGIN; and after an error in that */
    bool is_held, acts_as_block; /* see transaction_hold_implicit */
    bool has_started;            /* it has its timestamp and mode */
    bool has_queried;            /* its isolation level is fixed */
    size_t catalog_changes;      /* which a rollback will not undo */
    int64_t timestamp;           /* now() */
    TransactionMode mode;
    struct Savepoint *savepoints; /* newest first */
    size_t savepoint_count;
} Transaction;

/* ---- For doors ---- */

TransactionStatus transaction_status(const Connection *connection);

/* The statements from now to transaction_end_implicit commit or fail together. `acts_as_block` is for a script sent as
 * one Query message, in which DECLARE and SET LOCAL work as they do after BEGIN. */
void transaction_hold_implicit(Connection *connection, bool acts_as_block);

/* Commits, unless a block is open. A failure has rolled back. */
MUST_CHECK bool transaction_end_implicit(Connection *connection, Error *error);

/* Fails an open block, or rolls back an implicit transaction. Either may close cursors. Calling it again is harmless.
 */
void transaction_fail(Connection *connection);

/* ---- For commands ---- */

/* Gives the transaction its timestamp and mode, unless an earlier request of the same one did. */
void transaction_note_request(Connection *connection, int64_t timestamp);

/* Fails with 25P02 in a failed block. */
MUST_CHECK bool transaction_check_usable(const Connection *connection, Error *error);

/* Whether later statements will run in the same transaction, as far as DECLARE and SET LOCAL care. */
bool transaction_is_block(const Connection *connection);

/* Before a statement that may read a source. */
void transaction_start_query(Connection *connection);

/* Before a statement changes rows or tables in a source: refuses with 25006 if the transaction is read-only, has open
 * cursors read the rest of their rows, and opens the sources' transaction, which the engine ends. That last is left out
 * for a statement that stands alone and `is_atomic`, being a single remote statement. `command` is for the message. */
MUST_CHECK bool transaction_start_write(Connection *connection, const char *command, bool is_atomic, Error *error);
MUST_CHECK bool transaction_check_writable(const Connection *connection, const char *command, Error *error);

/* Fails with 25001 for a change that comes too late. */
MUST_CHECK bool transaction_set_mode(Connection *connection, TransactionMode mode, Error *error);

void transaction_begin_block(Connection *connection);

/* Each ends the transaction, whether implicit or not; a commit that fails rolls back. */
MUST_CHECK bool transaction_commit(Connection *connection, Error *error);
void transaction_rollback(Connection *connection);

/* An unknown name is 3B001. */
MUST_CHECK bool transaction_add_savepoint(Connection *connection, const char *name, Error *error);
MUST_CHECK bool transaction_release_savepoint(Connection *connection, const char *name, Error *error);
MUST_CHECK bool transaction_rollback_to_savepoint(Connection *connection, const char *name, Error *error);
