#include "source/libpq/stream.h"

#include "base/memory.h"

void link_stream_close(SourceStream *base) {
    LinkStream *stream = (LinkStream *)base;
    link_abandon(stream_link(stream));
    environment_free(&stream->defaults);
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

bool link_check_parameter_count(size_t count, Error *error) {
    return count <= PQ_QUERY_PARAM_MAX_LIMIT ||
           error_set(error, SQLSTATE_LIMIT_EXCEEDED, "a remote statement can have at most %d parameters",
                     PQ_QUERY_PARAM_MAX_LIMIT);
}

bool link_stream_encode(LinkStream *stream, const TypeId *types, const Value *values, size_t count, LinkParameters *out,
                        Error *error) {
    TRY(link_check_parameter_count(count, error));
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
        PQsendQueryParams(link_pg(link), stream->query->sql, parameters->count, parameters->types, parameters->values,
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

SourceStream *link_stream_open(SourceConnection *connection, const LinkCodec *codec, const RemoteQuery *query,
                               const Value *parameters, Error *error) {
    TRY(link_guard((Link *)connection, error));
    LinkStream *stream = memory_alloc(1, sizeof *stream, error);
    TRY(stream);
    *stream = (LinkStream){{connection}, codec, query};
    LinkParameters encoded = {0};
    bool is_sent = encode_query(stream, parameters, &encoded, error) && link_stream_send(stream, &encoded, error);
    arena_free(&encoded.arena);
    if (is_sent) return &stream->base;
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
