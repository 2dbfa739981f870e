/* source/postgres/postgres.c: runs statements on PostgreSQL, with values in their binary forms. */
#include "source/postgres/postgres.h"

#include <stdio.h>

#include "source/describe.h"
#include "source/postgres/copy.h"
#include "source/postgres/describe.h"
#include "source/postgres/load.h"
#include "types/numeric.h"

/* Below this many expected rows, COPY does not repay planning the query twice. */
enum { LEAST_COPY_ROWS = 2000 };

static const LinkServer postgres_server = {.errors_abort = true};

static SourceConnection *postgres_connect(Source *source, Environment *environment, Error *error) {
    return link_connect(source, environment, &postgres_server, postgres_set_up, error);
}

static bool encode_parameter(LinkStream *stream, TypeId type, const Value *value, LinkParameter *out, Error *error) {
    out->type = type == TYPE_UNKNOWN ? 0 : type_info(type)->oid;
    out->is_binary = type != TYPE_UNKNOWN;
    return value->is_null || value_send(&stream->defaults, type, value, &out->bytes, error);
}

static bool is_plain_text(TypeId type) { return type_is_string(type) || type == TYPE_UNKNOWN; }

static bool check_columns(LinkStream *stream, const PGresult *result, Error *error) {
    LIST_EACH (const Column, column, stream->query->columns) {
        TypeId sent = type_from_oid(PQftype(result, (int)column_at)), wanted = column->type.id;
        if (sent == wanted || (is_plain_text(sent) && is_plain_text(wanted))) continue;
        error_write(error, 0, SQLSTATE_DATATYPE_MISMATCH, "source \"%s\" returned column \"%s\" as %s, not as %s",
                    stream->query->source->name, column->name != NULL ? column->name : "?column?",
                    sent != TYPE_NONE ? type_name(sent) : "another type", type_name(wanted));
        return error_hint(error, "If the table has just changed, run the statement again.");
    }
    return true;
}

/* The server has checked the text's encoding, and applied the type's modifier. */
static bool decode_value(LinkStream *stream, const Column *column, Text bytes, Arena *arena, Value *out, Error *error) {
    TypeId type = column->type.id;
    if (is_plain_text(type) || type == TYPE_BYTEA) return arena_copy_text(arena, bytes, &out->text, error);
    if (type == TYPE_NUMERIC) return numeric_receive(bytes, arena, &out->numeric, error);
    if (type_storage(type) == STORAGE_TEXT) TRY(arena_copy_text(arena, bytes, &bytes, error));
    return value_receive(&stream->defaults, (Type){type, -1, column->type.shape}, bytes, arena, out, error);
}

static const LinkCodec postgres_codec = {true, encode_parameter, check_columns, decode_value, .prepares_lookups = true};

static SourceStream *postgres_open(SourceConnection *connection, const RemoteQuery *query, const Value *parameters,
                                   Error *error) {
    if (query->parameters.count > 0 || (query->rows >= 0 && query->rows < LEAST_COPY_ROWS)) {
        return link_stream_open(connection, &postgres_codec, query, parameters, error);
    }
    LinkStream *stream = link_stream_make(connection, &postgres_codec, query, error);
    TRY(stream);
    if (postgres_copy_send(stream, error)) return &stream->base;
    link_stream_close(&stream->base);
    return NULL;
}

static bool postgres_fetch(SourceStream *base, RowSink *sink, Error *error) {
    LinkStream *stream = (LinkStream *)base;
    return stream->is_copy ? postgres_copy_fetch(stream, sink, error) : link_stream_fetch(base, sink, error);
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
    .list_schemas = postgres_list_schemas,
    .list_names = postgres_list_names,
    .list_referrers = postgres_list_referrers,
    .describe = postgres_describe,
    .open = postgres_open,
    .fetch = postgres_fetch,
    .close = link_stream_close,
    .execute = link_execute,
    .begin = postgres_begin,
    .commit = postgres_commit,
    .rollback = postgres_rollback,
    .write = postgres_write,
    .loader = &postgres_loader,
    .write_placeholder = postgres_write_placeholder,
    .row_identity = postgres_row_identity,
};
