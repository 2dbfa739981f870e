/* engine/write/target.h: the table that a statement changes, in a source or in the connection's own memory.
 * Its changes count only once it is finished, and are undone with the transaction if the statement fails. */
#pragma once

#include "binder/write/write.h"
#include "engine/portal.h"
#include "source/memory/spool.h"
#include "source/write.h"

/* Start as {portal}. */
typedef struct Target {
    Portal *portal;
    const Table *table;
    SourceWrite *remote;                /* NULL for a table in memory, and once it is closed */
    struct RowRules *rules;             /* of a table in memory: made at its first change */
    const struct CsvPlace *file;        /* likewise, for a table in a file */
    struct PartitionTarget *partitions; /* NULL unless it is an open partitioned table */
    uint64_t count;                     /* of the rows changed; whole only after target_flush */
    uint64_t inserted;                  /* what the source has reported of its batches so far */
} Target;

/* One change, ready to be made for the rows of a query. */
typedef struct Step {
    const Change *change;
    const ChangeSql *sql; /* without text for rows that are only added, or held in memory */
    List columns;         /* of Column: the batches' */
    List carried;         /* of Column: see Returning */
    Spool *returned;      /* gets a row for each change; NULL for none */
} Step;

/* Starts to write to a source, of which `table` may be NULL. `input` is the plan that will feed it, or NULL. */
MUST_CHECK bool target_open(Target *target, Source *source, const Table *table, const Plan *input, Error *error);

/* Goes on to another table of the same source. */
MUST_CHECK bool target_switch(Target *target, const Table *table, Error *error);

MUST_CHECK bool target_apply(Target *target, const Step *step, const Batch *rows, Error *error);

/* Runs a statement that has no parameters, and whose rows are not counted. */
MUST_CHECK bool target_execute(Target *target, const char *sql, Error *error);

/* Keeps other writers from the table until the transaction ends, where its source can. */
MUST_CHECK bool target_lock(Target *target, Error *error);

MUST_CHECK bool target_flush(Target *target, Error *error);

/* Finishes if `is_done`, and else aborts. Returns whether it finished. It may be one that was never opened. */
MUST_CHECK bool target_close(Target *target, bool is_done, Error *error);

/* ---- For the three kinds of target ---- */

MUST_CHECK bool remote_target_apply(Target *target, const Step *step, const Batch *rows, Error *error);
MUST_CHECK bool local_target_apply(Target *target, const Step *step, const Batch *rows, Error *error);
MUST_CHECK bool file_target_apply(Target *target, const Step *step, const Batch *rows, Error *error);

/* These act on the target's table, which is a file. */
MUST_CHECK bool file_target_truncate(Target *target, Error *error);
MUST_CHECK bool file_target_drop(Target *target, Error *error);

MUST_CHECK bool file_target_create(Target *target, const TableDefinition *definition, Error *error);

/* The vector of a value that is one of the step's columns. */
const Vector *step_vector(const Step *step, const Batch *rows, const Column *column);

/* `row` has the returned columns' values, and room for the carried ones, which come from the batch at `position`. */
MUST_CHECK bool step_return(const Step *step, Value *row, const Batch *rows, size_t position, Error *error);

/* Fails with 23502. */
bool target_refuse_null(const Table *table, const TableColumn *column, Error *error);

/* For SQL in the source's dialect. */
Writer target_writer(Connection *connection, Builder *builder, const Source *source);

/* After a writer has failed: makes its refusal, if that is why, a failure with 0A000. */
bool target_refused(const Writer *writer, const char *command, const Source *source, Error *error);
