#include "source/bonus.h"

#include "base/memory.h"
#include "source/pool.h"
#include "source/scope.h"

/* A transaction's own changes and locks cannot be shared, and a busy connection cannot name its snapshot. */
static bool can_share(const SourceLease *lease, const SourceScope *scope) {
    const SourceTransaction *transaction = &lease->session->transaction;
    if (lease->has_joined || (transaction->is_open && transaction->mode.isolation != SOURCE_READ_COMMITTED))
        return false;
    return lease->readers == NULL || (lease->snapshot_owner == scope && lease->snapshot_name[0] != '\0');
}

static bool name_snapshot(SourceLease *lease, SourceScope *scope, Error *error) {
    TRY(source_scope_expect_several(scope, lease->source, error));
    if (lease->snapshot_owner == scope && lease->snapshot_name[0] != '\0') return true;
    SourceConnection *connection = lease_connection_for(lease, scope, error);
    return connection != NULL && lease->source->ops->snapshots->name(connection, lease->snapshot_name, error);
}

/* Takes over a place in the pool. */
static SourceBonus *join_snapshot(const SourceLease *lease) {
    Source *source = lease->source;
    Error ignored;
    SourceBonus *bonus = lease->snapshot_name[0] != '\0' ? memory_alloc(1, sizeof *bonus, &ignored) : NULL;
    if (bonus == NULL) {
        pool_release(source->pool, NULL);
        return NULL;
    }
    *bonus = (SourceBonus){lease->session, source_retain(source), .holds = 1, .is_bonus = true};
    bonus->connection = pool_take_at_once(source->pool, lease->session->environment, &ignored);
    if (bonus->connection == NULL || !source->ops->snapshots->join(bonus->connection, lease->snapshot_name, &ignored)) {
        pool_withhold_spares(source->pool);
        lease_release(bonus);
        return NULL;
    }
    bonus->connection->in_transaction = true;
    bonus->snapshot_owner = bonus;
    return bonus;
}

bool source_bonus_take(SourceScope *scope, Source *source, SourceBonus **out, Error *error) {
    *out = NULL;
    if (source->ops->snapshots == NULL || source->pool == NULL) return true;
    SourceLease *lease = lease_acquire(scope->session, source, error);
    TRY(lease);
    bool has_place = can_share(lease, scope) && pool_reserve_spare(source->pool);
    bool is_named = !has_place || name_snapshot(lease, scope, error);
    if (!is_named) pool_release(source->pool, NULL);
    if (has_place && is_named) *out = join_snapshot(lease);
    lease_release(lease);
    return is_named;
}

bool source_bonus_gave_up(const Error *error) { return error_is(error, SQLSTATE_LOCK_NOT_AVAILABLE); }

void source_bonus_release(SourceBonus *bonus) {
    if (bonus != NULL) lease_release(bonus);
}
