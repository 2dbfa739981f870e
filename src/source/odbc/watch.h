/* source/odbc/watch.h: a thread that interrupts a blocked ODBC call when its statement is cancelled or takes too long.
 */
#pragma once

#include <pthread.h>

#include "base/cancel.h"
#include "source/odbc/manager.h"

/* A zeroed one has not started. */
typedef struct Watch {
    const Manager *manager;
    pthread_t thread;
    pthread_mutex_t mutex; /* for all below */
    pthread_cond_t changed;
    SQLHSTMT statement; /* NULL while there is nothing to watch */
    const Cancel *cancel;
    int64_t deadline;              /* on clock_monotonic(); 0 for none */
    atomic_bool has_lost_patience; /* the latest call has passed it */
    bool is_asleep, is_stopping;
} Watch;

MUST_CHECK bool watch_start(Watch *watch, const Manager *manager, Error *error);
void watch_stop(Watch *watch);

/* Around calls that may block. The Cancel may be NULL, and the patience, in milliseconds, 0 for no end. */
void watch_begin(Watch *watch, SQLHSTMT statement, const Cancel *cancel, int64_t patience);
void watch_end(Watch *watch);
