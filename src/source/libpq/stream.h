/* source/libpq/stream.h: a query's rows, one result at a time, in libpq's single-row mode. */
#pragma once

#include "source/libpq/link.h"

typedef struct LinkStream LinkStream;

/* One parameter on the wire. */
typedef struct LinkParameter {
    Oid type;
    bool is_binary;
    Buffer bytes;
} LinkParameter;

/* How one kind of server's values are written and read. Neither sees a NULL's bytes. */
typedef struct LinkCodec {
    bool has_binary_results;
    bool (*encode)(LinkStream *stream, TypeId type, const Value *value, LinkParameter *out, Error *error);
    bool (*check_columns)(LinkStream *stream, const PGresult *result, Error *error); /* optional */
    /* `bytes` last only for the call. */
    bool (*decode)(LinkStream *stream, const Column *column, Text bytes, Arena *arena, Value *out, Error *error);
} LinkCodec;

/* The arrays that libpq takes. Start it zeroed, and free its arena. */
typedef struct LinkParameters {
    int count;
    Oid *types;
    const char **values;
    int *lengths, *formats;
    Arena arena;
} LinkParameters;

struct LinkStream {
    SourceStream base;
    const LinkCodec *codec;
    const RemoteQuery *query;
    Environment defaults; /* the source's text forms are those of the default settings, not the session's */
    bool has_started;     /* its columns are checked */
};

static inline Link *stream_link(const LinkStream *stream) { return (Link *)stream->base.connection; }

MUST_CHECK SourceStream *link_stream_open(SourceConnection *connection, const LinkCodec *codec,
                                          const RemoteQuery *query, const Value *parameters, Error *error);
MUST_CHECK bool link_stream_fetch(SourceStream *base, RowSink *sink, Error *error);
void link_stream_close(SourceStream *base);

/* Checks a result's columns against the query's. */
MUST_CHECK bool link_stream_start(LinkStream *stream, const PGresult *result, Error *error);

MUST_CHECK bool link_stream_read_row(LinkStream *stream, const PGresult *result, int tuple, RowSink *sink,
                                     Error *error);

/* Fails with 54000 for more than the protocol can carry. */
MUST_CHECK bool link_check_parameter_count(size_t count, Error *error);

MUST_CHECK bool link_stream_encode(LinkStream *stream, const TypeId *types, const Value *values, size_t count,
                                   LinkParameters *out, Error *error);

/* Sends the stream's query, in single-row mode. */
MUST_CHECK bool link_stream_send(LinkStream *stream, const LinkParameters *parameters, Error *error);

/* Several runs go in one pipeline. */
MUST_CHECK bool link_write(SourceConnection *connection, const LinkCodec *codec, WriteRequest *request, Error *error);
