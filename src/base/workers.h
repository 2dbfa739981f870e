/* base/workers.h: the threads that all of an engine's statements share for computing.
 *
 * Threads start when first needed, with every signal blocked. Work is only offered to them: whatever none has begun,
 * its owner does itself, so nobody depends on a free worker. In return, work never waits on a client, a source or other
 * work. Any thread may use a pool, and a NULL pool is one without threads. */
#pragma once

#include "base/error.h"

typedef struct Workers Workers;

enum { WORKERS_MAX_LANES = 64 };

MUST_CHECK Workers *workers_create(Error *error);

/* After all its jobs are finished or withdrawn. Accepts NULL. */
void workers_destroy(Workers *workers);

/* How many processors this process may use, up to WORKERS_MAX_LANES. */
size_t workers_processors(Workers *workers);

/* One piece of work that may run while its owner does something else. Start as {.run = ..., .context = ...}. */
typedef struct Job {
    void (*run)(void *context);
    void *context;
    enum { JOB_IDLE, JOB_QUEUED, JOB_RUNNING, JOB_DONE } state;
    struct Job *next;
} Job;

/* The job stays where it is until workers_finish or workers_withdraw, after which it may be offered again. */
void workers_offer(Workers *workers, Job *job);

/* Runs an offered job here if no worker has begun it, or else waits for it. */
void workers_finish(Workers *workers, Job *job);

/* Takes the job back, waiting for it if a worker has begun it. Returns whether one did. Accepts one never offered. */
bool workers_withdraw(Workers *workers, Job *job);

/* A lane is one thread's place in a workers_run, for state of its own. Lane 0 is the caller's. */
typedef bool WorkerTask(void *context, size_t index, size_t lane, Error *error);

/* Calls the task for each index below `count`, begun in ascending order, on at most `lanes` threads at once. After a
 * failure no more are begun, and the error is that of the lowest index: the one that a plain loop would give. */
MUST_CHECK bool workers_run(Workers *workers, size_t lanes, size_t count, WorkerTask *task, void *context,
                            Error *error);
