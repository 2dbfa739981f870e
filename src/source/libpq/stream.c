#include "source/libpq/stream.h"

#include "base/memory.h"

LinkStream *link_stream_make(SourceConnection *connection, const LinkCodec *codec, const RemoteQuery *query,
                             Error *error) {
    LinkStream *stream = memory_alloc(1, sizeof *stream, error);
    TRY(stream);
    *stream = (LinkStream){{connection}, codec, query};
    return stream;
}

void link_stream_close(SourceStream *base) {
    LinkStream *stream = (LinkStream *)base;
    link_abandon(stream_link(stream));
    environment_free(&stream->defaults);
    free(stream);
}

/* The arrays that PQsendQueryParams takes. */
typedef struct Parameters {
    Oid *types;
    const char **values;
    int *lengths, *formats;
    Arena arena;
} Parameters;

static bool encode_one(LinkStream *stream, TypeId type, const Value *value, Parameters *out, size_t at, Error *error) {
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

static bool encode_all(LinkStream *stream, const Value *values, Parameters *out, Error *error) {
    List expressions = stream->query->parameters;
    if (expressions.count == 0) return true;
    if (expressions.count > PQ_QUERY_PARAM_MAX_LIMIT) {
        return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "a remote statement can have at most %d parameters",
                         PQ_QUERY_PARAM_MAX_LIMIT);
    }
    TRY(out->types = arena_array(&out->arena, expressions.count, sizeof *out->types, error));
    TRY(out->values = arena_array(&out->arena, expressions.count, sizeof *out->values, error));
    TRY(out->lengths = arena_array(&out->arena, expressions.count, sizeof *out->lengths, error));
    TRY(out->formats = arena_array(&out->arena, expressions.count, sizeof *out->formats, error));
    LIST_EACH (const Expr, expr, expressions)
        TRY(encode_one(stream, expr->type.id, &values[expr_at], out, expr_at, error));
    return true;
}

static bool send_query(LinkStream *stream, const Parameters *parameters, Error *error) {
    Link *link = stream_link(stream);
    int status = PQsendQueryParams(link->pg, stream->query->sql, (int)stream->query->parameters.count,
                                   parameters->types, parameters->values, parameters->lengths, parameters->formats,
                                   stream->codec->has_binary_results);
    return link_sent(link, status && PQsetSingleRowMode(link->pg), error);
}

SourceStream *link_stream_open(SourceConnection *connection, const LinkCodec *codec, const RemoteQuery *query,
                               const Value *parameters, Error *error) {
    LinkStream *stream = link_stream_make(connection, codec, query, error);
    TRY(stream);
    Parameters encoded = {0};
    bool sent = encode_all(stream, parameters, &encoded, error) && send_query(stream, &encoded, error);
    arena_free(&encoded.arena);
    if (sent) return &stream->base;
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

static bool read_result(LinkStream *stream, const PGresult *result, RowSink *sink, Error *error) {
    if (!stream->has_started) TRY(link_stream_start(stream, result, error));
    if (PQresultStatus(result) != PGRES_SINGLE_TUPLE) return true;
    size_t row = sink->row_count++;
    for (int i = 0; i < (int)sink->column_count; i++) {
        Value value = {.is_null = PQgetisnull(result, 0, i)};
        if (!value.is_null) {
            Text bytes = {PQgetvalue(result, 0, i), (size_t)PQgetlength(result, 0, i)};
            TRY(stream->codec->decode(stream, stream->query->columns.items[i], bytes, sink->arena, &value, error));
        }
        vector_set(&sink->columns[i], row, &value);
    }
    return true;
}

bool link_stream_fetch(SourceStream *base, RowSink *sink, Error *error) {
    LinkStream *stream = (LinkStream *)base;
    while (row_sink_has_room(sink) && !sink->at_end) {
        PGresult *result;
        TRY(link_next_result(stream_link(stream), &result, error));
        sink->at_end = result == NULL;
        bool is_read = sink->at_end || read_result(stream, result, sink, error);
        PQclear(result);
        TRY(is_read);
    }
    return true;
}
