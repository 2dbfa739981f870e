#include "source/postgres/snapshot.h"

#include <stdio.h>

#include "source/libpq/link.h"

enum { JOIN_MICROSECONDS = 1000000 }; /* a pooler in between may have no second connection to give */

/* A savepoint forbids the export, so a failure in it would end the transaction. Hence the question first, under the
 * guard: a server that only resembles PostgreSQL may lack the function, and an administrator may have revoked it. */
static bool may_export(Link *link, Arena *arena) {
    const PGresult *result = NULL;
    Error ignored;
    return link_query(link, "SELECT pg_catalog.has_function_privilege('pg_catalog.pg_export_snapshot()', 'execute')",
                      arena, &result, 1, &ignored) &&
           PQntuples(result) == 1 && PQgetvalue(result, 0, 0)[0] == 't';
}

static bool export_snapshot(Link *link, Arena *arena, char name[SNAPSHOT_NAME_SIZE], Error *error) {
    const PGresult *result = NULL;
    TRY(link_guard(link, error));
    if (!may_export(link, arena)) return !link->base.is_broken || link_lost(link, error);
    if (!link_query(link, "RELEASE " LINK_GUARD "; SELECT pg_catalog.pg_export_snapshot(); SAVEPOINT " LINK_GUARD,
                    arena, &result, 1, error)) {
        link->base.is_broken = true;
        return false;
    }
    const char *given = PQntuples(result) == 1 ? PQgetvalue(result, 0, 0) : "";
    size_t length = strlen(given);
    if (length < SNAPSHOT_NAME_SIZE && strspn(given, "0123456789ABCDEF-") == length) memcpy(name, given, length + 1);
    return true;
}

static bool name_snapshot(SourceConnection *connection, char name[SNAPSHOT_NAME_SIZE], Error *error) {
    Arena arena = {0};
    bool named = export_snapshot((Link *)connection, &arena, name, error);
    arena_free(&arena);
    return named;
}

static bool join_snapshot(SourceConnection *connection, const char *name, Error *error) {
    Link *link = (Link *)connection;
    char sql[192 + SNAPSHOT_NAME_SIZE];
    snprintf(sql, sizeof sql,
             "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET TRANSACTION SNAPSHOT '%s'; "
             "SET LOCAL lock_timeout = '100ms'; SAVEPOINT " LINK_GUARD,
             name);
    link->deadline = clock_monotonic() + JOIN_MICROSECONDS;
    link->is_guarded = link_begin(link, sql, error);
    link->deadline = 0;
    return link->is_guarded;
}

const SnapshotOps postgres_snapshots = {name_snapshot, join_snapshot};
