/* source/h2/h2.c: runs statements on H2. */
#include "source/h2/h2.h"

#include "source/h2/describe.h"
#include "source/h2/forms.h"

#define SET_ISOLATION "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL "

static const LinkServer h2_server = {
    .needs_quick_acks = true, .has_own_sqlstates = true, .message_end = "; SQL statement:"};

static SourceConnection *h2_connect(Source *source, Environment *environment, Error *error) {
    return link_connect(source, environment, &h2_server, h2_set_up, error);
}

static SourceStream *h2_open(SourceConnection *connection, const RemoteQuery *query, const Value *parameters,
                             Error *error) {
    return link_stream_open(connection, &h2_codec, query, parameters, error);
}

static bool h2_begin_snapshot(SourceConnection *connection, Error *error) {
    if (link_execute(connection, SET_ISOLATION "SNAPSHOT; BEGIN", error)) return true;
    connection->is_broken = true; /* it may have begun all the same */
    return false;
}

static void h2_end_snapshot(SourceConnection *connection) {
    link_clean_up((Link *)connection, "ROLLBACK; " SET_ISOLATION "READ COMMITTED");
}

const SourceOps h2_ops = {
    .kind = "h2",
    .dialect = "h2",
    .parse_uri = link_parse_uri,
    .connect = h2_connect,
    .disconnect = link_disconnect,
    .is_alive = link_is_alive,
    .list_schemas = h2_list_schemas,
    .list_names = h2_list_names,
    .describe = h2_describe,
    .open = h2_open,
    .fetch = link_stream_fetch,
    .close = link_stream_close,
    .execute = link_execute,
    .begin_snapshot = h2_begin_snapshot,
    .end_snapshot = h2_end_snapshot,
};
