/* exec/exec.h: runs an optimized query, a batch at a time.
 *
 * The plan is only read, so it can be cached and run again, also by several executions at once. Nothing runs between
 * two calls, so an execution may stay suspended for as long as its plan, context and session last. */
#pragma once

#include "eval/eval.h"
#include "plan/plan.h"

typedef struct Execution Execution;

typedef struct ExecOptions {
    EvalContext context;
    struct SourceSession *session; /* may be NULL if the plan reads no source */
    bool measures_time;
    struct SourceScope *scope; /* of the execution that this is part of; NULL to have its own */
} ExecOptions;

/* What one plan node has done so far, over all its loops. */
typedef struct NodeStatistics {
    uint64_t rows;
    uint64_t loops;                       /* 0 if it never ran */
    int64_t startup_micros, total_micros; /* until its first batch, and in all; its inputs' time included */
    size_t peak_bytes;                    /* of the rows and tables that it held */
    uint64_t spilled_bytes;               /* written to temporary files */
    size_t threads;                       /* that shared its work; 0 unless it tried to */
    size_t connections;                   /* over which it read one source at once; 0 unless several */
    const char *remote_sql;               /* a remote scan's statement as sent; NULL if none was */
    uint64_t remote_rows;                 /* what a scan's source returned */
    struct PartitionReport *partitions;   /* exec/partitions.h: of a scan of a partitioned table that has opened */
} NodeStatistics;

/* What is left of a remote scan once its plan is gone. */
typedef struct RemoteStatistics {
    const char *source, *sql;
    uint64_t rows;
} RemoteStatistics;

/* Touches no source yet. */
MUST_CHECK Execution *exec_start(const Query *query, const ExecOptions *options, Error *error);

/* The next rows, with a column for each of the query's outputs. They last until the next call. A batch without rows
 * is the end, by which time every scan is closed. After a failure, only exec_statistics and exec_close may follow. */
MUST_CHECK bool exec_next(Execution *execution, Batch *out, Error *error);

/* Zeroed for a node that never ran. The SQL lasts until exec_close. */
NodeStatistics exec_statistics(const Execution *execution, const Plan *node);

/* Lets go of the sources, as its end does. Only exec_statistics and exec_close may follow. Accepts NULL. */
void exec_stop(Execution *execution);

/* At any point. Accepts NULL. */
void exec_close(Execution *execution);

/* The values of a List of Expr that name no column, such as a remote statement's parameters. */
MUST_CHECK Value *exec_constants(const EvalContext *context, List exprs, Arena *arena, Error *error);
