#include "engine/planning.h"

#include "engine/extension/extension.h"

enum { MEGABYTE = 1 << 20, LEAST_MEGABYTES = 256, MOST_MEGABYTES = 1024, MOST_SECONDS = 60 };

/* A small statement is never refused here, so that ROLLBACK works whatever came before it. */
static bool may_grow(void *owner, size_t size, Error *error) {
    const Connection *connection = owner;
    if (size < MEGABYTE) return true;
    size_t allowed = budget_memory_limit(&connection->budget) / MEGABYTE;
    size_t limit = MIN(MAX(allowed, (size_t)LEAST_MEGABYTES), (size_t)MOST_MEGABYTES);
    if (size / MEGABYTE < limit) return cancel_check(&connection->cancel, error);
    error_set(error, SQLSTATE_TOO_COMPLEX, "statement needs more than the limit of %zu MB to plan", limit);
    return error_hint(error, "Split the statement, or put long lists of values in a table.");
}

void planning_limit_arena(Connection *connection, Arena *arena) {
    arena->may_grow = may_grow;
    arena->owner = connection;
}

bool planning_parse(Connection *connection, Arena *arena, Text sql, List *statements, Error *error) {
    planning_limit_arena(connection, arena);
    bool ok = extensions_parse(connection, arena, sql, statements, error);
    arena->may_grow = NULL;
    return ok;
}

/* The statement's deadline is brought forward, as everything that can take long already checks that. */
PlanningTimer planning_start_timer(Connection *connection) {
    PlanningTimer timer = {connection->cancel.deadline, clock_monotonic() + MOST_SECONDS * INT64_C(1000000)};
    if (timer.deadline != 0 && timer.deadline <= timer.limit) return (PlanningTimer){0};
    connection->cancel.deadline = timer.limit;
    return timer;
}

bool planning_stop_timer(Connection *connection, PlanningTimer timer, bool ok, Error *error) {
    if (timer.limit == 0) return ok;
    Cancel *cancel = &connection->cancel;
    cancel->deadline = timer.deadline;
    if (ok || !error_is(error, SQLSTATE_QUERY_CANCELED) || cancel->requested || clock_monotonic() < timer.limit)
        return ok;
    return error_set(error, SQLSTATE_TOO_COMPLEX, "statement needs more than the limit of %d seconds to plan",
                     MOST_SECONDS);
}

bool planning_optimize(Binding *binding, const struct PreparedWrite *write, Optimizer *optimizer, Query *query) {
    PlanningTimer timer = planning_start_timer(binding->connection);
    bool ok = extensions_optimize(binding, write, optimizer, query);
    return planning_stop_timer(binding->connection, timer, ok, optimizer->builder->error);
}
