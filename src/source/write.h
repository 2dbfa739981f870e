/* source/write.h: one statement's changes to one source, which happen all together or not at all.
 *
 * A write is part of the session's transaction, or else has one of its own. Begin it before running the query that
 * feeds it: that query's scans of the source then use the same connection and keep the locks that they take. A change
 * first reads any such scan that is open into a buffer. A scan that opens later sees the changes so far, so a
 * statement that reads its own target must finish reading before it writes. After a failure, only abort may follow. */
#pragma once

#include "source/source.h"

typedef struct SourceWrite SourceWrite;

/* Whether it is changed through source/csv/edit.h, and not by the statements below. */
bool source_is_files(const Source *source);

/* Fails with 25006 for a read-only source or transaction, and with 0A000 if the transaction has written to another
 * source. `input` is the plan that feeds it, or NULL: its sources are reserved along with this one. */
MUST_CHECK SourceWrite *source_write_begin(SourceSession *session, Source *source, const Plan *input, Error *error);

/* Both free the write. Finishing commits a transaction of its own; aborting, which accepts NULL, undoes that, and
 * leaves the session's transaction to be rolled back, whole or to a savepoint. */
MUST_CHECK bool source_write_finish(SourceWrite *write, Error *error);
void source_write_abort(SourceWrite *write);

/* A statement in the source's own SQL. */
typedef struct WriteStatement {
    const char *sql;
    /* Of its parameters. Give TYPE_UNKNOWN for text that the source should read as a type that Weir lacks. */
    const TypeId *parameter_types;
    size_t parameter_count;
    List columns; /* of Column: what it returns, if anything */
    /* Gets those rows, which last only for the call. It must not use the session. */
    bool (*receive)(void *context, const Batch *rows, Error *error);
    void *context;
} WriteStatement;

/* Runs it once, and adds the rows that it changed, or else returned, to `count`. */
MUST_CHECK bool source_write_run(SourceWrite *write, const WriteStatement *statement, const Value *parameters,
                                 uint64_t *count, Error *error);

/* The same once for each row, whose columns are the parameters, with no round trip for each. */
MUST_CHECK bool source_write_each(SourceWrite *write, const WriteStatement *statement, const Batch *rows,
                                  uint64_t *count, Error *error);

/* Adds rows in the fastest way that the source has. `positions` gives the table's column for each of the batch's, whose
 * values have that column's type; the others take their defaults. The source may count or refuse rows only at the
 * next call, so the total is known after source_write_inserted. */
MUST_CHECK bool source_write_insert(SourceWrite *write, const Table *table, const size_t *positions, const Batch *rows,
                                    Error *error);
MUST_CHECK bool source_write_inserted(SourceWrite *write, uint64_t *count, Error *error);

/* DDL. Where that is not transactional it is 25001 in a user's transaction, and otherwise commits at once. */
MUST_CHECK bool source_write_define(SourceWrite *write, const char *sql, Error *error);

/* A copy of the table with more columns at its end, whose values together tell one row from all others: tableoid and
 * ctid, a row's number, or the primary key again. Fails with 0A000 if it has none.
 * It is not for catalog_table_is_current. */
MUST_CHECK const Table *source_identified_table(const Table *table, Arena *arena, Error *error);
