/* source/libpq/write.c: runs a statement that changes rows, once or in a pipeline. */
#include <stdlib.h>

#include "source/libpq/stream.h"

static bool read_result(LinkStream *stream, WriteRequest *request, PGresult *result, Error *error) {
    if (result == NULL) return true;
    if (PQresultStatus(result) == PGRES_COMMAND_OK) request->count += strtoull(PQcmdTuples(result), NULL, 10);
    if (PQnfields(result) == 0) return true;
    if (!stream->has_started) TRY(link_stream_start(stream, result, error));
    request->count += (uint64_t)PQntuples(result);
    for (int i = 0; request->columns.count > 0 && i < PQntuples(result); i++) {
        TRY(write_request_make_room(request, error) && link_stream_read_row(stream, result, i, &request->sink, error));
    }
    return true;
}

static bool read_results(LinkStream *stream, WriteRequest *request, Error *error) {
    Link *link = stream_link(stream);
    while (link->is_busy) {
        PGresult *result;
        TRY(link_next_result(link, &result, error));
        bool is_read = read_result(stream, request, result, error);
        PQclear(result);
        TRY(is_read);
    }
    return true;
}

static bool encode_run(LinkStream *stream, const WriteRequest *request, size_t run, LinkParameters *out, Error *error) {
    arena_reset(&out->arena);
    const Value *values = request->values + run * request->parameter_count;
    return link_stream_encode(stream, request->types, values, request->parameter_count, out, error);
}

static bool send_sync(Link *link) {
    link->pending_syncs++;
    return PQpipelineSync(link->pg);
}

/* A server that goes on after an error needs a sync for each run, or libpq would lose count of the results. */
static bool send_pipeline(LinkStream *stream, WriteRequest *request, LinkParameters *parameters, Error *error) {
    Link *link = stream_link(stream);
    bool encoded = true, queued = PQenterPipelineMode(link->pg);
    for (size_t run = 0; queued && run < request->run_count; run++) {
        encoded = encode_run(stream, request, run, parameters, error);
        if (!encoded) break;
        queued = PQsendQueryPrepared(link->pg, "", parameters->count, parameters->values, parameters->lengths,
                                     parameters->formats, stream->codec->has_binary_results) &&
                 (link->server->errors_abort || send_sync(link));
    }
    return link_sent(link, queued && send_sync(link), error) && encoded;
}

static bool send_runs(LinkStream *stream, WriteRequest *request, LinkParameters *parameters, Error *error) {
    Link *link = stream_link(stream);
    TRY(encode_run(stream, request, 0, parameters, error));
    if (request->run_count == 1) return link_stream_send(stream, parameters, error);
    TRY(link_sent(link, PQsendPrepare(link_pg(link), "", request->sql, parameters->count, parameters->types), error));
    return read_results(stream, request, error) && send_pipeline(stream, request, parameters, error);
}

bool link_write(SourceConnection *connection, const LinkCodec *codec, WriteRequest *request, Error *error) {
    RemoteQuery query = {connection->source, request->sql, .columns = request->columns};
    LinkStream stream = {{connection}, codec, &query};
    LinkParameters parameters = {0};
    bool done = link_unguard(stream_link(&stream), error) && send_runs(&stream, request, &parameters, error) &&
                read_results(&stream, request, error);
    link_abandon(stream_link(&stream));
    arena_free(&parameters.arena);
    environment_free(&stream.defaults);
    return done;
}
