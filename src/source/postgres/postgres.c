/* source/postgres/postgres.c: runs statements on PostgreSQL, with values in their binary forms. */
#include "source/postgres/postgres.h"

#include <stdio.h>

#include "source/describe.h"
#include "source/postgres/describe.h"
#include "source/postgres/forms.h"
#include "source/postgres/load.h"
#include "source/postgres/query.h"
#include "source/postgres/snapshot.h"

static const LinkServer postgres_server = {.errors_abort = true};

static bool set_up(Link *link, Error *error) {
    return postgres_set_up(link, error) && postgres_queries_set_up(link, error);
}

static SourceConnection *postgres_connect(Source *source, Environment *environment, Error *error) {
    return link_connect(source, environment, &postgres_server, set_up, error);
}

static bool postgres_begin(SourceConnection *connection, SourceTransactionMode mode, bool will_write, Error *error) {
    static const char *const levels[] = {"READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"};
    Link *link = (Link *)connection;
    char sql[128];
    snprintf(sql, sizeof sql, "BEGIN ISOLATION LEVEL %s%s%s", levels[mode.isolation],
             mode.read_only ? " READ ONLY" : "", will_write ? "" : "; SAVEPOINT " LINK_GUARD);
    TRY(link_begin(link, sql, error));
    link->is_guarded = !will_write;
    return true;
}

static bool postgres_commit(SourceConnection *connection, Error *error) {
    return link_commit((Link *)connection, "COMMIT", error);
}

static void postgres_rollback(SourceConnection *connection) { link_rollback((Link *)connection, "ROLLBACK"); }

static bool postgres_send_lock_timeout(SourceConnection *connection, Error *error) {
    char sql[64] = "RESET lock_timeout";
    if (connection->lock_timeout > 0)
        snprintf(sql, sizeof sql, "SET lock_timeout = %lld", (long long)connection->lock_timeout);
    return link_execute(connection, sql, error);
}

static bool postgres_write(SourceConnection *connection, WriteRequest *request, Error *error) {
    return link_write(connection, &postgres_codec, request, error);
}

static void postgres_write_placeholder(size_t number, const TableColumn *column, Buffer *out) {
    buffer_printf(out, "$%zu", number);
}

/* A ctid repeats across partitions and child tables. */
static bool postgres_row_identity(const Table *table, Arena *arena, List *out, Error *error) {
    if (table->kind != 'r' && table->kind != 'p') return true;
    TableColumn *position = NULL;
    TRY(describe_identity(arena, "tableoid", TYPE_OID, out, error));
    TRY(position = describe_identity(arena, "ctid", TYPE_TEXT, out, error));
    position->remote_type = "tid";
    return list_push(arena, &position->traits, "type=foreign", error);
}

const SourceOps postgres_ops = {
    .kind = "postgresql",
    .dialect = "postgres",
    .parse_uri = link_parse_uri,
    .connect = postgres_connect,
    .disconnect = link_disconnect,
    .is_alive = link_is_alive,
    .trusted_idle_time = LINK_TRUSTED_IDLE_TIME,
    .send_lock_timeout = postgres_send_lock_timeout,
    .list_schemas = postgres_list_schemas,
    .list_names = postgres_list_names,
    .list_referrers = postgres_list_referrers,
    .describe = postgres_describe,
    .open = postgres_open,
    .fetch = postgres_fetch,
    .close = postgres_close,
    .relay = &postgres_relay,
    .execute = link_execute,
    .snapshots = &postgres_snapshots,
    .begin = postgres_begin,
    .commit = postgres_commit,
    .rollback = postgres_rollback,
    .write = postgres_write,
    .loader = &postgres_loader,
    .write_placeholder = postgres_write_placeholder,
    .row_identity = postgres_row_identity,
};
