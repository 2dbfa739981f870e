#include "source/pool.h"

#include <pthread.h>
#include <time.h>

enum { POOL_WAIT_SECONDS = 30, NO_SPARES_SECONDS = 60 };

typedef struct Waiter {
    pthread_cond_t signal;
    bool has_place;
    struct Waiter *next;
} Waiter;

struct SourcePool {
    Source *source;
    pthread_mutex_t mutex;
    int free_places; /* 0 while anyone waits, as a place passes straight to the first waiter */
    Waiter *waiters;
    SourceConnection *idle;
    _Atomic int64_t no_spares_until; /* on clock_monotonic() */
    atomic_bool is_retired;
};

SourcePool *pool_create(Source *source, Error *error) {
    SourcePool *pool = arena_alloc(&source->arena, sizeof *pool, error);
    TRY(pool);
    pool->source = source;
    pool->free_places = source->settings.pool_size;
    pthread_mutex_init(&pool->mutex, NULL);
    return pool;
}

/* A session gets its last connection again if it can, or else the one that was used last. The two ends of a connection
 * then tend to share a processor, and it has that session's statements prepared. */
static SourceConnection *pop_idle(SourcePool *pool, const Environment *user) {
    pthread_mutex_lock(&pool->mutex);
    SourceConnection **link = &pool->idle;
    while (*link != NULL && (*link)->last_user != (uintptr_t)user) link = &(*link)->next_idle;
    if (*link == NULL) link = &pool->idle;
    SourceConnection *connection = *link;
    if (connection != NULL) *link = connection->next_idle;
    pthread_mutex_unlock(&pool->mutex);
    return connection;
}

void pool_retire(SourcePool *pool) {
    if (pool == NULL) return;
    atomic_store(&pool->is_retired, true);
    for (SourceConnection *connection; (connection = pop_idle(pool, NULL)) != NULL;) {
        pool->source->ops->disconnect(connection);
    }
}

void pool_destroy(SourcePool *pool) {
    if (pool == NULL) return;
    pool_retire(pool);
    pthread_mutex_destroy(&pool->mutex);
}

/* The link that points to `waiter`; for NULL, the end of the queue. */
static Waiter **find_link(SourcePool *pool, const Waiter *waiter) {
    Waiter **link = &pool->waiters;
    while (*link != waiter) link = &(*link)->next;
    return link;
}

static void wait_briefly(SourcePool *pool, Waiter *waiter) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += CANCEL_POLL_MILLISECONDS * 1000000L;
    until.tv_sec += until.tv_nsec / 1000000000L;
    until.tv_nsec %= 1000000000L;
    pthread_cond_timedwait(&waiter->signal, &pool->mutex, &until);
}

static bool may_wait(const SourcePool *pool, const Cancel *cancel, int64_t deadline, Error *error) {
    TRY(cancel_check(cancel, error));
    if (clock_monotonic() < deadline) return true;
    error_write(error, 0, SQLSTATE_TOO_MANY_CONNECTIONS, "no connection to source \"%s\" came free in %d seconds",
                pool->source->name, POOL_WAIT_SECONDS);
    return error_hint(error, "Close idle cursors, or attach it with a pool_size above %d.",
                      pool->source->settings.pool_size);
}

/* Holds the mutex on entry and on return. */
static bool wait_for_place(SourcePool *pool, const Cancel *cancel, Error *error) {
    Waiter waiter = {0};
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&waiter.signal, &attributes);
    pthread_condattr_destroy(&attributes);

    *find_link(pool, NULL) = &waiter;
    int64_t deadline = clock_monotonic() + POOL_WAIT_SECONDS * INT64_C(1000000);
    for (bool waits = true; waits && !waiter.has_place;) {
        wait_briefly(pool, &waiter);
        if (waiter.has_place) break;
        pthread_mutex_unlock(&pool->mutex); /* the check may call a heartbeat */
        waits = may_wait(pool, cancel, deadline, error);
        pthread_mutex_lock(&pool->mutex);
    }
    if (!waiter.has_place) *find_link(pool, &waiter) = waiter.next;
    pthread_cond_destroy(&waiter.signal);
    return waiter.has_place;
}

bool pool_reserve(SourcePool *pool, const Cancel *cancel, Error *error) {
    bool reserved = true;
    pthread_mutex_lock(&pool->mutex);
    if (pool->free_places > 0) {
        pool->free_places--;
    } else {
        reserved = wait_for_place(pool, cancel, error);
    }
    pthread_mutex_unlock(&pool->mutex);
    return reserved;
}

bool pool_reserve_spare(SourcePool *pool) {
    if (clock_monotonic() < pool->no_spares_until) return false;
    pthread_mutex_lock(&pool->mutex);
    bool reserved = pool->free_places > pool->source->settings.pool_size / 2;
    pool->free_places -= reserved;
    pthread_mutex_unlock(&pool->mutex);
    return reserved;
}

void pool_withhold_spares(SourcePool *pool) {
    pool->no_spares_until = clock_monotonic() + NO_SPARES_SECONDS * INT64_C(1000000);
}

SourceConnection *pool_take(SourcePool *pool, Environment *environment, Error *error) {
    const SourceOps *ops = pool->source->ops;
    for (SourceConnection *connection; (connection = pop_idle(pool, environment)) != NULL;) {
        if (ops->is_alive(connection)) {
            connection->environment = environment;
            return connection;
        }
        ops->disconnect(connection);
    }
    return ops->connect(pool->source, environment, error);
}

void pool_release(SourcePool *pool, SourceConnection *connection) {
    if (connection != NULL && (connection->is_broken || atomic_load(&pool->is_retired))) {
        pool->source->ops->disconnect(connection);
        connection = NULL;
    }
    pthread_mutex_lock(&pool->mutex);
    if (connection != NULL) {
        connection->last_user = (uintptr_t)connection->environment;
        connection->environment = NULL;
        connection->next_idle = pool->idle;
        pool->idle = connection;
    }
    Waiter *first = pool->waiters;
    if (first != NULL) {
        pool->waiters = first->next;
        first->has_place = true;
        pthread_cond_signal(&first->signal);
    } else {
        pool->free_places++;
    }
    pthread_mutex_unlock(&pool->mutex);
}
