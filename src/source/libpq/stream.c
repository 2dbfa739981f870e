#include "source/libpq/stream.h"

#include "base/memory.h"
#include "source/libpq/prepared.h"

/* Beyond these, planning is a small part of the server's work. */
enum { MOST_LOOKUP_ROWS = 10, LONGEST_LOOKUP_SQL = 4096 };

LinkStream *link_stream_make(SourceConnection *connection, const LinkCodec *codec, const RemoteQuery *query,
                             Error *error) {
    TRY(link_guard((Link *)connection, error));
    LinkStream *stream = memory_alloc(1, sizeof *stream, error);
    TRY(stream);
    *stream = (LinkStream){{connection}, codec, query};
    return stream;
}

void link_stream_close(SourceStream *base) {
    LinkStream *stream = (LinkStream *)base;
    link_abandon(stream_link(stream));
    environment_free(&stream->defaults);
    arena_free(&stream->parameters.arena);
    free(stream);
}

static bool encode_one(LinkStream *stream, TypeId type, const Value *value, LinkParameters *out, size_t at,
                       Error *error) {
    LinkParameter parameter = {0};
    if (!stream->codec->encode(stream, type, value, &parameter, error)) {
        buffer_free(&parameter.bytes);
        return false;
    }
    out->types[at] = parameter.type;
    out->formats[at] = parameter.is_binary;
    out->lengths[at] = (int)parameter.bytes.length;
    const char *bytes = buffer_finish_string(&parameter.bytes, &out->arena, error);
    out->values[at] = value->is_null ? NULL : bytes;
    return bytes != NULL;
}

bool link_stream_encode(LinkStream *stream, const TypeId *types, const Value *values, size_t count, LinkParameters *out,
                        Error *error) {
    if (count > PQ_QUERY_PARAM_MAX_LIMIT) {
        return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "a remote statement can have at most %d parameters",
                         PQ_QUERY_PARAM_MAX_LIMIT);
    }
    out->count = (int)count;
    if (count == 0) return true;
    TRY(out->types = arena_array(&out->arena, count, sizeof *out->types, error));
    TRY(out->values = arena_array(&out->arena, count, sizeof *out->values, error));
    TRY(out->lengths = arena_array(&out->arena, count, sizeof *out->lengths, error));
    TRY(out->formats = arena_array(&out->arena, count, sizeof *out->formats, error));
    for (size_t i = 0; i < count; i++) TRY(encode_one(stream, types[i], &values[i], out, i, error));
    return true;
}

bool link_stream_send(LinkStream *stream, const LinkParameters *parameters, Error *error) {
    Link *link = stream_link(stream);
    int status =
        PQsendQueryParams(link->pg, stream->query->sql, parameters->count, parameters->types, parameters->values,
                          parameters->lengths, parameters->formats, stream->codec->has_binary_results);
    return link_sent(link, status && PQsetSingleRowMode(link->pg), error);
}

static bool encode_query(LinkStream *stream, const Value *values, LinkParameters *out, Error *error) {
    List expressions = stream->query->parameters;
    if (expressions.count == 0) return true;
    TypeId *types = arena_array(&out->arena, expressions.count, sizeof *types, error);
    TRY(types);
    LIST_EACH (const Expr, expr, expressions) types[expr_at] = expr->type.id;
    return link_stream_encode(stream, types, values, expressions.count, out, error);
}

/* A server may come to run a prepared statement by one plan for all values. That is safe for fetching a few rows of a
 * table, but not for totals or lists of keys, where the values decide how much is read. */
static bool is_lookup(const RemoteQuery *query) {
    if (query->rows < 0 || query->rows > MOST_LOOKUP_ROWS) return false;
    LIST_EACH (const Expr, parameter, query->parameters) {
        if (type_is_array(parameter->type.id)) return false;
    }
    bool has_stored_column = false;
    LIST_EACH (const Column, column, query->columns) has_stored_column |= column->table != NULL;
    return (has_stored_column || query->parameters.count == 0) &&
           strnlen(query->sql, LONGEST_LOOKUP_SQL) < LONGEST_LOOKUP_SQL;
}

static bool send_query(LinkStream *stream, Error *error) {
    Link *link = stream_link(stream);
    const LinkParameters *parameters = &stream->parameters;
    if (stream->codec->prepares_lookups && !link->base.in_transaction && is_lookup(stream->query))
        TRY(link_find_prepared(link, stream->query->sql, parameters, &stream->prepared, error));
    if (stream->prepared == NULL) return link_stream_send(stream, parameters, error);
    int status = PQsendQueryPrepared(link->pg, stream->prepared, parameters->count, parameters->values,
                                     parameters->lengths, parameters->formats, stream->codec->has_binary_results);
    return link_sent(link, status && PQsetSingleRowMode(link->pg), error);
}

SourceStream *link_stream_open(SourceConnection *connection, const LinkCodec *codec, const RemoteQuery *query,
                               const Value *parameters, Error *error) {
    LinkStream *stream = link_stream_make(connection, codec, query, error);
    TRY(stream);
    if (encode_query(stream, parameters, &stream->parameters, error) && send_query(stream, error)) return &stream->base;
    link_stream_close(&stream->base);
    return NULL;
}

bool link_stream_start(LinkStream *stream, const PGresult *result, Error *error) {
    stream->has_started = true;
    if ((size_t)PQnfields(result) < stream->query->columns.count) {
        return error_set(error, SQLSTATE_DATATYPE_MISMATCH, "source \"%s\" returned too few columns",
                         stream->query->source->name);
    }
    return stream->codec->check_columns == NULL || stream->codec->check_columns(stream, result, error);
}

bool link_stream_read_row(LinkStream *stream, const PGresult *result, int tuple, RowSink *sink, Error *error) {
    size_t row = sink->row_count++;
    for (int i = 0; i < (int)sink->column_count; i++) {
        Value value = {.is_null = PQgetisnull(result, tuple, i)};
        if (!value.is_null) {
            Text bytes = {PQgetvalue(result, tuple, i), (size_t)PQgetlength(result, tuple, i)};
            TRY(stream->codec->decode(stream, stream->query->columns.items[i], bytes, sink->arena, &value, error));
        }
        vector_set(&sink->columns[i], row, &value);
    }
    return true;
}

static bool read_result(LinkStream *stream, const PGresult *result, RowSink *sink, Error *error) {
    if (!stream->has_started) TRY(link_stream_start(stream, result, error));
    return PQresultStatus(result) != PGRES_SINGLE_TUPLE || link_stream_read_row(stream, result, 0, sink, error);
}

/* A prepared statement may be gone, or refuse to run because a column's type has changed. Then its text is sent. */
static bool next_result(LinkStream *stream, PGresult **out, Error *error) {
    Link *link = stream_link(stream);
    if (link_next_result(link, out, error)) return true;
    if (stream->prepared == NULL || stream->has_started || link->base.is_broken ||
        !(error_is(error, SQLSTATE_INVALID_STATEMENT_NAME) || error_is(error, SQLSTATE_NOT_SUPPORTED)))
        return false;
    link_distrust_prepared(link, stream->prepared);
    stream->prepared = NULL;
    return link_stream_send(stream, &stream->parameters, error) && link_next_result(link, out, error);
}

bool link_stream_fetch(SourceStream *base, RowSink *sink, Error *error) {
    LinkStream *stream = (LinkStream *)base;
    while (row_sink_has_room(sink) && !sink->at_end) {
        PGresult *result;
        TRY(next_result(stream, &result, error));
        sink->at_end = result == NULL;
        bool is_read = sink->at_end || read_result(stream, result, sink, error);
        PQclear(result);
        TRY(is_read);
    }
    return true;
}
