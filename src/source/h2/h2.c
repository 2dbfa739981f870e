/* source/h2/h2.c: runs statements on H2. */
#include "source/h2/h2.h"

#include <stdio.h>

#include "source/describe.h"
#include "source/h2/describe.h"
#include "source/h2/forms.h"

#define SET_ISOLATION "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL "
/* A server that shuts down rolls its sessions back, and after H2's own BEGIN their next statement would commit alone.
 */
#define BEGIN "SET AUTOCOMMIT FALSE"
#define RESTORE "SET AUTOCOMMIT TRUE; " SET_ISOLATION "READ COMMITTED"

static const LinkServer h2_server = {
    .needs_quick_acks = true, .has_own_sqlstates = true, .message_end = "; SQL statement:", .keeps_cancels = true};

static SourceConnection *h2_connect(Source *source, Environment *environment, Error *error) {
    return link_connect(source, environment, &h2_server, h2_set_up, error);
}

static SourceStream *h2_open(SourceConnection *connection, const RemoteQuery *query, const Value *parameters,
                             Error *error) {
    return link_stream_open(connection, &h2_codec, query, parameters, error);
}

/* H2's own REPEATABLE READ allows phantoms. */
static bool h2_begin(SourceConnection *connection, SourceTransactionMode mode, bool will_write, Error *error) {
    static const char *const statements[] = {BEGIN, SET_ISOLATION "SNAPSHOT; " BEGIN,
                                             SET_ISOLATION "SERIALIZABLE; " BEGIN};
    return link_begin((Link *)connection, statements[mode.isolation], error);
}

static bool h2_commit(SourceConnection *connection, Error *error) {
    return link_commit((Link *)connection, "COMMIT; " RESTORE, error);
}

static void h2_rollback(SourceConnection *connection) { link_rollback((Link *)connection, "ROLLBACK; " RESTORE); }

static bool h2_send_lock_timeout(SourceConnection *connection, Error *error) {
    char sql[64] = "SET LOCK_TIMEOUT " H2_OWN_LOCK_TIMEOUT;
    if (connection->lock_timeout > 0)
        snprintf(sql, sizeof sql, "SET LOCK_TIMEOUT %lld", (long long)connection->lock_timeout);
    return link_execute(connection, sql, error);
}

static bool h2_write(SourceConnection *connection, WriteRequest *request, Error *error) {
    return link_write(connection, &h2_codec, request, error);
}

/* Text would go into a JSON column as one JSON string. */
static void h2_write_placeholder(size_t number, const TableColumn *column, Buffer *out) {
    buffer_printf(out, "$%zu%s", number, column->type.id == TYPE_JSON ? " FORMAT JSON" : "");
}

static bool h2_row_identity(const Table *table, Arena *arena, List *out, Error *error) {
    if (table->kind != 'r') return true;
    TableColumn *rowid = describe_identity(arena, "_ROWID_", TYPE_INT8, out, error);
    return rowid != NULL && list_push(arena, &rowid->traits, "pseudo", error);
}

const SourceOps h2_ops = {
    .kind = "h2",
    .dialect = "h2",
    .parse_uri = link_parse_uri,
    .connect = h2_connect,
    .disconnect = link_disconnect,
    .is_alive = link_is_alive,
    .trusted_idle_time = LINK_TRUSTED_IDLE_TIME,
    .send_lock_timeout = h2_send_lock_timeout,
    .list_schemas = h2_list_schemas,
    .list_names = h2_list_names,
    .list_referrers = h2_list_referrers,
    .describe = h2_describe,
    .open = h2_open,
    .fetch = link_stream_fetch,
    .close = link_stream_close,
    .execute = link_execute,
    .begin = h2_begin,
    .commit = h2_commit,
    .rollback = h2_rollback,
    .write = h2_write,
    .write_placeholder = h2_write_placeholder,
    .row_identity = h2_row_identity,
};
