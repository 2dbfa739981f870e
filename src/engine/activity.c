/* engine/activity.c: what the connections are doing, and what statements have cost. */
#include "engine/activity.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/utf8.h"
#include "engine/access.h"
#include "types/datetime/zone.h"

#define HIDDEN_QUERY "<insufficient privilege>"

/* At this many totals, the half that took the least time is forgotten. */
enum { MOST_TOTALS = 5000 };

typedef struct Watched {
    Connection *connection;
    void (*terminate)(void *context);
    void *context;
    struct Watched *next;
} Watched;

void monitor_init(Monitor *monitor) { pthread_mutex_init(&monitor->mutex, NULL); }

void monitor_free(Monitor *monitor) {
    pthread_mutex_destroy(&monitor->mutex);
    arena_free(&monitor->arena);
}

static Monitor *lock(const Connection *connection) {
    Monitor *monitor = &connection->engine->monitor;
    pthread_mutex_lock(&monitor->mutex);
    return monitor;
}

static void unlock(Monitor *monitor) { pthread_mutex_unlock(&monitor->mutex); }

/* The link to the connection with this id, or the chain's end. */
static Watched **find_link(Monitor *monitor, int32_t id) {
    Watched **link = &monitor->connections;
    while (*link != NULL && (*link)->connection->id != id) link = &(*link)->next;
    return link;
}

static void copy_clipped(char *to, size_t size, const char *from) {
    size_t length = utf8_clip((Text){from, strnlen(from, size)}, size - 1);
    bytes_copy(to, from, length);
    to[length] = '\0';
}

/* ---- Connections ---- */

bool activity_register(Connection *connection, Error *error) {
    Watched *watched = memory_alloc(1, sizeof *watched, error);
    TRY(watched);
    Activity *activity = &connection->activity;
    activity->id = connection->id;
    activity->transaction_status = TRANSACTION_IDLE;
    activity->connected = activity->changed = timestamp_now();
    copy_clipped(activity->user, sizeof activity->user, connection->user);
    Monitor *monitor = lock(connection);
    *watched = (Watched){.connection = connection, .next = monitor->connections};
    monitor->connections = watched;
    unlock(monitor);
    return true;
}

void activity_unregister(Connection *connection) {
    Monitor *monitor = lock(connection);
    Watched **link = find_link(monitor, connection->id), *watched = *link;
    if (watched != NULL) *link = watched->next;
    unlock(monitor);
    free(watched);
}

void activity_set_client(Connection *connection, const char *address, void (*terminate)(void *context), void *context) {
    Monitor *monitor = lock(connection);
    Watched *watched = *find_link(monitor, connection->id);
    watched->terminate = terminate;
    watched->context = context;
    copy_clipped(connection->activity.client, sizeof connection->activity.client, address);
    unlock(monitor);
}

void activity_set_application(Connection *connection, const char *name) {
    Monitor *monitor = lock(connection);
    copy_clipped(connection->activity.application, sizeof connection->activity.application, name);
    unlock(monitor);
}

void activity_start(Connection *connection, const char *query) {
    Activity *activity = &connection->activity;
    Monitor *monitor = lock(connection);
    copy_clipped(activity->query, sizeof activity->query, query);
    activity->is_active = true;
    activity->query_started = activity->changed = connection->clock.timestamp;
    activity->transaction_started = connection->clock.transaction_timestamp;
    unlock(monitor);
}

void activity_pause(Connection *connection) {
    Activity *activity = &connection->activity;
    int64_t now = timestamp_now();
    Monitor *monitor = lock(connection);
    activity->is_active = false;
    activity->changed = now;
    activity->transaction_status = (char)transaction_status(connection);
    if (activity->transaction_status == TRANSACTION_IDLE) activity->transaction_started = 0;
    unlock(monitor);
}

bool activity_list(Connection *asker, Arena *arena, List *out, Error *error) {
    bool sees_all = access_is_administrator(asker), ok = true;
    Monitor *monitor = lock(asker);
    for (const Watched *watched = monitor->connections; ok && watched != NULL; watched = watched->next) {
        Connection *connection = watched->connection;
        Activity *copy = arena_copy(arena, &connection->activity, sizeof *copy, error);
        ok = list_push_made(arena, out, copy, error);
        if (!ok) break;
        copy->source_rows = atomic_load(&connection->session.rows_received);
        if (sees_all || string_equal(connection->user, asker->user)) continue;
        copy_clipped(copy->query, sizeof copy->query, HIDDEN_QUERY);
        copy->client[0] = '\0';
        copy->source_rows = 0;
    }
    unlock(monitor);
    return ok;
}

bool activity_signal(Connection *asker, int32_t id, bool terminates, bool *found, Error *error) {
    bool is_administrator = access_is_administrator(asker);
    Monitor *monitor = lock(asker);
    const Watched *watched = *find_link(monitor, id);
    *found = watched != NULL;
    bool is_allowed = !*found || is_administrator || string_equal(watched->connection->user, asker->user);
    if (*found && is_allowed) {
        if (terminates && watched->terminate != NULL) watched->terminate(watched->context);
        cancel_request(&watched->connection->cancel);
    }
    unlock(monitor);
    return is_allowed || access_require_administrator(asker, "stopping another user's connection", error);
}

/* ---- Totals ---- */

static StatementTotals *copy_totals(Arena *arena, const StatementTotals *totals, Error *error) {
    StatementTotals *copy = arena_copy(arena, totals, sizeof *copy, error);
    TRY(copy && (copy->user = arena_strdup(arena, totals->user, error)) &&
        (copy->query = arena_strdup(arena, totals->query, error)));
    return copy;
}

/* The entry for this user and query, which starts as a copy of `initial`. */
static StatementTotals *claim_totals(Monitor *monitor, const StatementTotals *initial, Error *error) {
    char bytes[ACTIVITY_NAME_SIZE + ACTIVITY_QUERY_SIZE];
    copy_clipped(bytes, ACTIVITY_NAME_SIZE, initial->user);
    char *query = bytes + strlen(bytes) + 1;
    copy_clipped(query, ACTIVITY_QUERY_SIZE, initial->query);
    Text key = {bytes, (size_t)(query - bytes) + strlen(query)};
    StatementTotals *totals = map_get(&monitor->totals_by_key, key);
    if (totals != NULL) return totals;
    Arena *arena = &monitor->arena;
    const char *kept = arena_string(arena, key, error);
    TRY(kept && (totals = arena_copy(arena, initial, sizeof *totals, error)));
    totals->user = key.data = kept;
    totals->query = kept + (query - bytes);
    TRY(map_put(arena, &monitor->totals_by_key, key, totals, error) &&
        list_push(arena, &monitor->totals, totals, error));
    return totals;
}

static int compare_by_time_descending(const void *a, const void *b) {
    int64_t left = (*(StatementTotals *const *)a)->total_micros, right = (*(StatementTotals *const *)b)->total_micros;
    return (left < right) - (left > right);
}

static void forget_cheaper_half(Monitor *monitor, Error *error) {
    Arena old_arena = monitor->arena;
    List old = monitor->totals;
    qsort(old.items, old.count, sizeof *old.items, compare_by_time_descending);
    monitor->arena = (Arena){0};
    monitor->totals_by_key = (Map){0};
    monitor->totals = (List){0};
    for (size_t i = 0; i < old.count / 2; i++) claim_totals(monitor, old.items[i], error);
    arena_free(&old_arena);
}

void activity_count(Connection *connection, StatementTotals run) {
    Error ignored;
    Monitor *monitor = lock(connection);
    if (monitor->totals.count >= MOST_TOTALS) forget_cheaper_half(monitor, &ignored);
    StatementTotals *totals =
        claim_totals(monitor, &(StatementTotals){.user = connection->user, .query = run.query}, &ignored);
    if (totals != NULL) {
        totals->calls += run.calls;
        totals->failures += run.failures;
        totals->rows += run.rows;
        totals->source_rows += run.source_rows;
        totals->total_micros += run.total_micros;
        totals->longest_micros = MAX(totals->longest_micros, run.total_micros);
    }
    unlock(monitor);
}

bool activity_list_totals(Connection *asker, Arena *arena, List *out, Error *error) {
    bool sees_all = access_is_administrator(asker), ok = true;
    Monitor *monitor = lock(asker);
    LIST_EACH (const StatementTotals, totals, monitor->totals) {
        if (ok && (sees_all || string_equal(totals->user, asker->user)))
            ok = list_push_made(arena, out, copy_totals(arena, totals, error), error);
    }
    unlock(monitor);
    return ok;
}
