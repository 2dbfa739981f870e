/* engine/write/run.h: runs a prepared write into an open target. */
#pragma once

#include "engine/write/prepared.h"
#include "engine/write/target.h"

/* Set the first three. */
typedef struct WriteRun {
    Target *target;
    const PreparedWrite *write;
    bool measures_time;
    Execution *execution; /* of the plan's query, if that ran; it lasts as long as the portal */
    Spool *returned;      /* the rows that RETURNING reads, if there is one */
} WriteRun;

MUST_CHECK bool write_run(WriteRun *run, Error *error);

/* Prepares a write that is bound for this run only, and runs it. */
MUST_CHECK bool write_run_once(Target *target, PreparedWrite *write, Error *error);

/* For target_open: the plan whose sources the write will read, or NULL. */
static inline const Plan *write_input(const PreparedWrite *write) {
    return write->is_whole ? NULL : write->plan->rows.plan;
}

/* ---- clear.c ---- */

/* Deletes the target's rows that have one of the keys; see binder_bind_clearing. They are not counted. */
MUST_CHECK bool write_clear(Target *target, List columns, List keys, Error *error);

/* Begins on the source that holds those rows of a partitioned table, if there are any, and changes nothing. */
MUST_CHECK bool write_clear_reserve(Target *target, List columns, List keys, Error *error);

/* ---- overwrite.c ---- */

typedef struct Replacement Replacement;

/* Before any row is read. */
MUST_CHECK Replacement *replacement_begin(Target *target, const WritePlan *plan, Error *error);

/* With every new row, if the overwrite has varying columns or its query may read the target. */
MUST_CHECK bool replacement_note(Replacement *replacement, const Batch *rows, Error *error);

/* After the last of those, which show what partitions to lock. If another writer may have changed what the query read
 * before that, the rows are forgotten, and the query must run again. */
MUST_CHECK bool replacement_lock(Replacement *replacement, bool *is_stale, Error *error);

/* Deletes the rows that are replaced. */
MUST_CHECK bool replacement_clear(Replacement *replacement, Error *error);

/* ---- change.c ---- */

/* The three stages of INSERT, UPDATE, DELETE and MERGE. The second checks the user's privileges. The third opens and
 * closes the run's target, and adds RETURNING's rows to its portal. */
MUST_CHECK PreparedWrite *change_bind_one(Binding *binding, const AstStatement *ast, Error *error);
MUST_CHECK bool change_prepare(Portal *portal, PreparedWrite *write, Error *error);
MUST_CHECK bool change_execute(WriteRun *run, Error *error);
