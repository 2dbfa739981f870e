#include "source/pool.h"

#include <poll.h>

#include "base/thread.h"

enum { POOL_WAIT_SECONDS = 30, NO_SPARES_SECONDS = 60, NO_ROOM_SECONDS = 1, MOST_LONE_ATTEMPTS = 5 };

typedef struct Waiter {
    pthread_cond_t signal;
    bool has_place;
    struct Waiter *next;
} Waiter;

struct SourcePool {
    Source *source;
    pthread_mutex_t mutex;
    int places, held_places; /* none is free while anyone waits, as a place passes straight to the first waiter */
    int64_t shrunk_until;    /* while there are fewer places than pool_size. All times are on clock_monotonic() */
    Waiter *waiters;
    SourceConnection *idle;    /* the latest first */
    atomic_int connections;    /* open, or being opened */
    _Atomic int64_t last_loss; /* when a connection last broke */
    _Atomic int64_t no_spares_until;
    atomic_bool is_retired;
};

static int64_t seconds_from_now(int seconds) { return clock_monotonic() + seconds * INT64_C(1000000); }

SourcePool *pool_create(Source *source, Error *error) {
    SourcePool *pool = arena_alloc(&source->arena, sizeof *pool, error);
    TRY(pool);
    pool->source = source;
    pool->places = source->settings.pool_size;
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

void pool_discard(SourcePool *pool, SourceConnection *connection) {
    if (connection->is_broken) pool->last_loss = clock_monotonic();
    pool->source->ops->disconnect(connection);
    pool->connections--;
}

static void discard_idle(SourcePool *pool) {
    for (SourceConnection *connection; (connection = pop_idle(pool, NULL)) != NULL;) pool_discard(pool, connection);
}

void pool_retire(SourcePool *pool) {
    if (pool == NULL) return;
    atomic_store(&pool->is_retired, true);
    discard_idle(pool);
}

void pool_destroy(SourcePool *pool) {
    if (pool == NULL) return;
    pool_retire(pool);
    pthread_mutex_destroy(&pool->mutex);
}

/* ---- Places. The static functions run with the mutex held. ---- */

static void serve_waiters(SourcePool *pool) {
    int size = pool->source->settings.pool_size;
    if (pool->places < size && clock_monotonic() >= pool->shrunk_until) pool->places = size;
    for (Waiter *first; pool->held_places < pool->places && (first = pool->waiters) != NULL; pool->held_places++) {
        pool->waiters = first->next;
        first->has_place = true;
        pthread_cond_signal(&first->signal);
    }
}

/* The link that points to `waiter`; for NULL, the end of the queue. */
static Waiter **find_link(SourcePool *pool, const Waiter *waiter) {
    Waiter **link = &pool->waiters;
    while (*link != waiter) link = &(*link)->next;
    return link;
}

/* Joins the queue at `link`. Running out of time leaves the Error alone. */
static bool wait_for_place(SourcePool *pool, Waiter **link, int64_t deadline, const Cancel *cancel, Error *error) {
    Waiter waiter = {.signal = PTHREAD_COND_INITIALIZER, .next = *link};
    *link = &waiter;
    for (bool waits = true; serve_waiters(pool), waits && !waiter.has_place;) {
        thread_wait_briefly(&waiter.signal, &pool->mutex);
        if (waiter.has_place) break;
        pthread_mutex_unlock(&pool->mutex); /* the check may call a heartbeat */
        waits = cancel_check(cancel, error) && clock_monotonic() < deadline;
        pthread_mutex_lock(&pool->mutex);
    }
    if (!waiter.has_place) *find_link(pool, &waiter) = waiter.next;
    pthread_cond_destroy(&waiter.signal);
    return waiter.has_place;
}

bool pool_reserve(SourcePool *pool, const Cancel *cancel, Error *error) {
    pthread_mutex_lock(&pool->mutex);
    bool reserved = pool->held_places < pool->places;
    pool->held_places += reserved;
    if (!reserved)
        reserved = wait_for_place(pool, find_link(pool, NULL), seconds_from_now(POOL_WAIT_SECONDS), cancel, error);
    pthread_mutex_unlock(&pool->mutex);
    if (reserved) return true;
    TRY(cancel_check(cancel, error));
    error_write(error, 0, SQLSTATE_TOO_MANY_CONNECTIONS, "no connection to source \"%s\" came free in %d seconds",
                pool->source->name, POOL_WAIT_SECONDS);
    return error_hint(error, "Close idle cursors, or attach it with a pool_size above %d.",
                      pool->source->settings.pool_size);
}

bool pool_reserve_spare(SourcePool *pool) {
    if (clock_monotonic() < pool->no_spares_until) return false;
    pthread_mutex_lock(&pool->mutex);
    bool reserved = pool->places - pool->held_places > pool->source->settings.pool_size / 2;
    pool->held_places += reserved;
    pthread_mutex_unlock(&pool->mutex);
    return reserved;
}

void pool_withhold_spares(SourcePool *pool) { pool->no_spares_until = seconds_from_now(NO_SPARES_SECONDS); }

bool pool_has_waiters(SourcePool *pool) {
    pthread_mutex_lock(&pool->mutex);
    bool has_waiters = pool->waiters != NULL;
    pthread_mutex_unlock(&pool->mutex);
    return has_waiters;
}

/* ---- Connections ---- */

/* A firewall can drop a connection without a word. Asking first is safer than running a statement twice.
 * An error is an answer too, so the question need not suit every database. */
static bool still_answers(SourcePool *pool, SourceConnection *connection) {
    const Source *source = pool->source;
    int64_t trusted = source->ops->trusted_idle_time * 1000, since = connection->taken_at;
    if (trusted == 0) return true;
    connection->taken_at = clock_monotonic(); /* not when it comes back, as its holder need not notice a loss */
    if (since > pool->last_loss && connection->taken_at - since < trusted) return true;
    Error ignored;
    int64_t usual = connection->patience, most = source->settings.connect_timeout;
    connection->patience = usual > 0 ? MIN(usual, most) : most;
    bool answers = source->ops->execute(connection, "SELECT 1", &ignored) || !connection->is_broken;
    connection->patience = usual;
    return answers;
}

SourceConnection *pool_take_at_once(SourcePool *pool, Environment *environment, Error *error) {
    const SourceOps *ops = pool->source->ops;
    SourceConnection *connection;
    while ((connection = pop_idle(pool, environment)) != NULL && !ops->is_alive(connection))
        pool_discard(pool, connection);
    if (connection != NULL) {
        connection->environment = environment;
        if (still_answers(pool, connection)) return connection;
        pool_discard(pool, connection);
        TRY(cancel_check(environment->cancel, error));
        discard_idle(pool); /* each of them could cost the same wait */
    }
    pool->connections++;
    connection = ops->connect(pool->source, environment, error);
    if (connection == NULL) pool->connections--;
    TRY(connection);
    connection->patience = pool->source->settings.response_timeout;
    connection->taken_at = clock_monotonic();
    return connection;
}

/* Trades the caller's place for the next one that has a connection. It holds a place again even if that fails. */
static bool wait_for_another(SourcePool *pool, int64_t deadline, const Cancel *cancel, Error *error) {
    pthread_mutex_lock(&pool->mutex);
    int others = pool->connections;
    bool has_traded = false;
    if (others > 0) {
        pool->places = others;
        pool->shrunk_until = seconds_from_now(NO_ROOM_SECONDS);
        pool->held_places--;
        has_traded = wait_for_place(pool, &pool->waiters, deadline, cancel, error);
        pool->held_places += !has_traded;
    }
    pthread_mutex_unlock(&pool->mutex);
    return has_traded;
}

/* Attempts that overlap can all be refused, and a server needs a moment to free the slot of one. So a pool without any
 * connection tries a few times. */
SourceConnection *pool_take(SourcePool *pool, Environment *environment, Error *error) {
    for (int64_t deadline = 0, lone_attempts = 0;;) {
        SourceConnection *connection = pool_take_at_once(pool, environment, error);
        if (connection != NULL || !error_is(error, SQLSTATE_TOO_MANY_CONNECTIONS)) return connection;
        if (deadline == 0) deadline = seconds_from_now(POOL_WAIT_SECONDS);
        if (wait_for_another(pool, deadline, environment->cancel, error) && clock_monotonic() < deadline) continue;
        TRY(cancel_check(environment->cancel, error) && clock_monotonic() < deadline &&
            ++lone_attempts < MOST_LONE_ATTEMPTS);
        poll(NULL, 0, CANCEL_POLL_MILLISECONDS);
    }
}

void pool_release(SourcePool *pool, SourceConnection *connection) {
    if (connection != NULL && (connection->is_broken || atomic_load(&pool->is_retired))) {
        pool_discard(pool, connection);
        connection = NULL;
    }
    pthread_mutex_lock(&pool->mutex);
    if (connection != NULL) {
        connection->last_user = (uintptr_t)connection->environment;
        connection->environment = NULL;
        connection->next_idle = pool->idle;
        pool->idle = connection;
    }
    pool->held_places--;
    serve_waiters(pool);
    pthread_mutex_unlock(&pool->mutex);
}
