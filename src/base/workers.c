#include "base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/memory.h"
#include "base/thread.h"

/* As much as a main thread usually has, so that an expression which its owner can evaluate does not fail here. */
enum { STACK_BYTES = 8 << 20 };

struct Workers {
    pthread_mutex_t lock;
    pthread_cond_t offered, finished;
    Job *queue; /* oldest first */
    size_t queued_count, idle_count, thread_count;
    size_t processors;
    bool is_closing;
    pthread_t threads[WORKERS_MAX_LANES];
};

Workers *workers_create(Error *error) {
    Workers *workers = memory_alloc(1, sizeof *workers, error);
    TRY(workers);
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->offered, NULL);
    pthread_cond_init(&workers->finished, NULL);
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    workers->processors = (size_t)MIN(MAX(count, 1), WORKERS_MAX_LANES);
    return workers;
}

void workers_destroy(Workers *workers) {
    if (workers == NULL) return;
    pthread_mutex_lock(&workers->lock);
    workers->is_closing = true;
    pthread_cond_broadcast(&workers->offered);
    pthread_mutex_unlock(&workers->lock);
    for (size_t i = 0; i < workers->thread_count; i++) pthread_join(workers->threads[i], NULL);
    pthread_cond_destroy(&workers->finished);
    pthread_cond_destroy(&workers->offered);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

size_t workers_processors(Workers *workers) { return workers == NULL ? 1 : workers->processors; }

static void dequeue(Workers *workers, Job *job) {
    Job **link = &workers->queue;
    while (*link != job) link = &(*link)->next;
    *link = job->next;
    workers->queued_count--;
}

static void *serve(void *context) {
    Workers *workers = context;
    pthread_mutex_lock(&workers->lock);
    while (!workers->is_closing) {
        Job *job = workers->queue;
        if (job == NULL) {
            pthread_cond_wait(&workers->offered, &workers->lock);
            continue;
        }
        dequeue(workers, job);
        job->state = JOB_RUNNING;
        workers->idle_count--;
        pthread_mutex_unlock(&workers->lock);
        job->run(job->context);
        pthread_mutex_lock(&workers->lock);
        workers->idle_count++;
        job->state = JOB_DONE;
        pthread_cond_broadcast(&workers->finished);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

/* A failure only leaves the work to its owner. */
static void start_thread(Workers *workers) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (thread_start(&workers->threads[workers->thread_count], &attributes, serve, workers)) {
        workers->thread_count++;
        workers->idle_count++;
    }
    pthread_attr_destroy(&attributes);
}

void workers_offer(Workers *workers, Job *job) {
    if (workers == NULL) return;
    pthread_mutex_lock(&workers->lock);
    Job **link = &workers->queue;
    while (*link != NULL) link = &(*link)->next;
    *link = job;
    job->next = NULL;
    job->state = JOB_QUEUED;
    if (++workers->queued_count > workers->idle_count && workers->thread_count < workers->processors)
        start_thread(workers);
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_signal(&workers->offered);
}

bool workers_withdraw(Workers *workers, Job *job) {
    if (workers == NULL) return false;
    pthread_mutex_lock(&workers->lock);
    if (job->state == JOB_QUEUED) dequeue(workers, job);
    while (job->state == JOB_RUNNING) pthread_cond_wait(&workers->finished, &workers->lock);
    bool has_run = job->state == JOB_DONE;
    job->state = JOB_IDLE;
    pthread_mutex_unlock(&workers->lock);
    return has_run;
}

void workers_finish(Workers *workers, Job *job) {
    if (!workers_withdraw(workers, job)) job->run(job->context);
}

/* ---- Loops ---- */

typedef struct Loop {
    WorkerTask *task;
    void *context;
    size_t count;
    atomic_size_t next;
} Loop;

typedef struct LoopLane {
    Job job;
    Loop *loop;
    size_t number, failed_index;
    Error error;
} LoopLane;

static void run_lane(void *context) {
    LoopLane *lane = context;
    Loop *loop = lane->loop;
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        if (loop->task(loop->context, index, lane->number, &lane->error)) continue;
        lane->failed_index = index;
        atomic_store(&loop->next, loop->count);
    }
}

bool workers_run(Workers *workers, size_t lanes, size_t count, WorkerTask *task, void *context, Error *error) {
    lanes = workers == NULL ? 1 : MIN(lanes, count);
    if (lanes <= 1) {
        for (size_t i = 0; i < count; i++) TRY(task(context, i, 0, error));
        return true;
    }
    Loop loop = {task, context, count};
    LoopLane *all = memory_alloc(lanes, sizeof *all, error), *first_failed = all;
    TRY(all);
    for (size_t i = 0; i < lanes; i++) {
        all[i] = (LoopLane){{run_lane, &all[i]}, &loop, i, .failed_index = count};
        if (i > 0) workers_offer(workers, &all[i].job);
    }
    run_lane(&all[0]);
    for (size_t i = 1; i < lanes; i++) {
        workers_withdraw(workers, &all[i].job);
        if (all[i].failed_index < first_failed->failed_index) first_failed = &all[i];
    }
    bool succeeded = first_failed->failed_index == count;
    if (!succeeded) *error = first_failed->error;
    free(all);
    return succeeded;
}
