#include "source/odbc/watch.h"

#include "base/thread.h"

/* Not cancel_is_due, whose heartbeat belongs to the statement's own thread. */
static bool is_due(const Cancel *cancel) {
    int64_t deadline = atomic_load(&cancel->deadline);
    return atomic_load(&cancel->requested) || (deadline != 0 && clock_monotonic() >= deadline);
}

/* Cancels again at each turn, since a request that overtakes its statement is lost. */
static void *watch_run(void *context) {
    Watch *watch = context;
    pthread_mutex_lock(&watch->mutex);
    while (!watch->is_stopping) {
        watch->is_asleep = watch->statement == NULL;
        if (watch->is_asleep) {
            pthread_cond_wait(&watch->changed, &watch->mutex);
            continue;
        }
        thread_wait_briefly(&watch->changed, &watch->mutex);
        if (watch->statement == NULL) continue;
        if (watch->deadline != 0 && clock_monotonic() >= watch->deadline) watch->has_lost_patience = true;
        if (watch->has_lost_patience || (watch->cancel != NULL && is_due(watch->cancel)))
            watch->manager->SQLCancel(watch->statement);
    }
    pthread_mutex_unlock(&watch->mutex);
    return NULL;
}

bool watch_start(Watch *watch, const Manager *manager, Error *error) {
    *watch = (Watch){.manager = manager, .mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (thread_start(&watch->thread, NULL, watch_run, watch)) return true;
    watch->manager = NULL;
    return error_set(error, SQLSTATE_OUT_OF_MEMORY, "could not start a thread for an ODBC connection");
}

void watch_stop(Watch *watch) {
    if (watch->manager == NULL) return;
    pthread_mutex_lock(&watch->mutex);
    watch->is_stopping = true;
    pthread_cond_signal(&watch->changed);
    pthread_mutex_unlock(&watch->mutex);
    pthread_join(watch->thread, NULL);
}

void watch_begin(Watch *watch, SQLHSTMT statement, const Cancel *cancel, int64_t patience) {
    pthread_mutex_lock(&watch->mutex);
    watch->statement = statement;
    watch->cancel = cancel;
    watch->deadline = patience > 0 ? clock_monotonic() + patience * 1000 : 0;
    watch->has_lost_patience = false;
    if (watch->is_asleep) pthread_cond_signal(&watch->changed);
    pthread_mutex_unlock(&watch->mutex);
}

void watch_end(Watch *watch) {
    pthread_mutex_lock(&watch->mutex);
    watch->statement = NULL;
    pthread_mutex_unlock(&watch->mutex);
}
