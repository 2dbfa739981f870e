/* source/postgres/query.c: writes a query's messages, and follows the server's answer. */
#include "source/postgres/query.h"

#include "source/postgres/channel.h"
#include "source/postgres/decode.h"
#include "source/postgres/forms.h"
#include "source/postgres/prepared.h"

/* The fields that follow a column's name in RowDescription, and the place of its type among them. */
enum { COLUMN_FIELDS_SIZE = 18, COLUMN_TYPE_OFFSET = 6 };

/* A link runs one query at a time, so one stream serves them all. */
typedef struct Querier {
    LinkStream stream;
    Channel channel;
    PreparedSet statements;
    Prepared *prepared; /* the one that was sent, or NULL */
    Buffer arguments;   /* Bind's fields after the two names, for sending the query again */
} Querier;

static void free_querier(void *object) {
    Querier *querier = object;
    channel_free(&querier->channel);
    prepared_set_free(&querier->statements);
    buffer_free(&querier->arguments);
    environment_free(&querier->stream.defaults);
}

bool postgres_queries_set_up(Link *link, Error *error) {
    Querier *querier = arena_alloc(&link->arena, sizeof *querier, error);
    TRY(querier && arena_defer(&link->arena, free_querier, querier, error));
    querier->stream = (LinkStream){{&link->base}, &postgres_codec};
    if (channel_start(&querier->channel, link)) link->querier = querier;
    return true;
}

/* ---- The request ---- */

static void put_int16(Buffer *out, size_t value) { buffer_append(out, &(uint16_t){htobe16((uint16_t)value)}, 2); }
static void put_int32(Buffer *out, uint32_t value) { buffer_append(out, &(uint32_t){htobe32(value)}, 4); }
static void put_string(Buffer *out, const char *string) { buffer_append(out, string, strlen(string) + 1); }

/* Fills in the 32 bits before `start`, with the number of bytes from there on plus `more`. */
static void fill_length(Buffer *out, size_t start, size_t more) {
    if (out->failure == NULL)
        memcpy(out->data + start - 4, &(uint32_t){htobe32((uint32_t)(out->length - start + more))}, 4);
}

static size_t begin_message(Buffer *out, char type) {
    buffer_append(out, (char[CHANNEL_HEADER_SIZE]){type}, CHANNEL_HEADER_SIZE);
    return out->length;
}

static void end_message(Buffer *out, size_t start) { fill_length(out, start, 4); }

static void put_message(Buffer *out, char type, Text body) {
    size_t start = begin_message(out, type);
    buffer_append_text(out, body);
    end_message(out, start);
}

/* Without `formats`, every column is asked for in binary. */
static bool write_arguments(Querier *querier, const Value *values, const int16_t *formats, Error *error) {
    const RemoteQuery *query = querier->stream.query;
    Buffer *out = &querier->arguments;
    TRY(link_check_parameter_count(query->parameters.count, error));
    put_int16(out, query->parameters.count);
    LIST_EACH (const Expr, parameter, query->parameters)
        put_int16(out, postgres_parameter_oid(parameter->type.id) != 0);
    put_int16(out, query->parameters.count);
    LIST_EACH (const Expr, parameter, query->parameters) {
        put_int32(out, UINT32_MAX);
        if (values[parameter_at].is_null) continue;
        size_t start = out->length;
        TRY(value_send(&querier->stream.defaults, parameter->type.id, &values[parameter_at], out, error));
        fill_length(out, start, 0);
    }
    size_t count = formats != NULL ? query->columns.count : 1;
    put_int16(out, count);
    for (size_t i = 0; i < count; i++) put_int16(out, formats == NULL || formats[i] != 0);
    return buffer_check(out, error);
}

static void put_close(Buffer *out, const char *name) {
    size_t start = begin_message(out, 'C');
    buffer_append_char(out, 'S');
    put_string(out, name);
    end_message(out, start);
}

static void put_parse(Buffer *out, const char *name, const RemoteQuery *query) {
    size_t start = begin_message(out, 'P');
    put_string(out, name);
    put_string(out, query->sql);
    put_int16(out, query->parameters.count);
    LIST_EACH (const Expr, parameter, query->parameters) put_int32(out, postgres_parameter_oid(parameter->type.id));
    end_message(out, start);
}

/* A statement that is prepared is not described again, as the server refuses to run it once its columns have changed.
 * Execute asks for every row, which leaves the server its parallel workers. */
static bool send_request(Querier *querier, Error *error) {
    Buffer *out = &querier->channel.output;
    const Prepared *prepared = querier->prepared;
    const char *name = prepared != NULL ? prepared->name : "", *replaced = querier->statements.replaced;
    bool is_ready = prepared != NULL && prepared->is_ready;
    if (prepared != NULL && !is_ready && replaced[0] != '\0') put_close(out, replaced);
    if (!is_ready) put_parse(out, name, querier->stream.query);
    size_t start = begin_message(out, 'B');
    put_string(out, "");
    put_string(out, name);
    buffer_append_text(out, buffer_text(&querier->arguments));
    end_message(out, start);
    if (!is_ready) put_message(out, 'D', (Text){"P", 2});
    put_message(out, 'E', (Text){"\0\0\0\0", 5});
    put_message(out, 'S', (Text){0});
    querier->stream.has_started = false;
    if (is_ready && querier->channel.tls == NULL) link_set_blocking(querier->channel.link, true);
    return channel_send(&querier->channel, error);
}

static SourceStream *open_query(SourceConnection *connection, const RemoteQuery *query, const Value *parameters,
                                const int16_t *formats, Error *error) {
    Link *link = (Link *)connection;
    Querier *querier = link->querier;
    TRY(link_guard(link, error));
    querier->stream.query = query;
    if (write_arguments(querier, parameters, formats, error)) {
        querier->prepared = prepared_find(&querier->statements, query);
        if (send_request(querier, error)) return &querier->stream.base;
    }
    postgres_close(&querier->stream.base);
    return NULL;
}

SourceStream *postgres_open(SourceConnection *connection, const RemoteQuery *query, const Value *parameters,
                            Error *error) {
    if (((Link *)connection)->querier != NULL) return open_query(connection, query, parameters, NULL, error);
    return link_stream_open(connection, &postgres_codec, query, parameters, error);
}

void postgres_close(SourceStream *base) {
    Querier *querier = ((Link *)base->connection)->querier;
    if (querier == NULL) {
        link_stream_close(base);
        return;
    }
    channel_abandon(&querier->channel);
    buffer_free(&querier->arguments);
}

/* ---- The answer ---- */

static bool check_description(Querier *querier, Text message, bool is_relayed, Error *error) {
    const RemoteQuery *query = querier->stream.query;
    const char *at = message.data + CHANNEL_HEADER_SIZE, *end = message.data + message.length;
    size_t count = end - at >= 2 ? (uint16_t)channel_int16(at) : 0;
    if (count < query->columns.count || (is_relayed && count > query->columns.count))
        return error_set(error, SQLSTATE_DATATYPE_MISMATCH, "source \"%s\" returned too %s columns",
                         query->source->name, count < query->columns.count ? "few" : "many");
    at += 2;
    for (size_t i = 0; i < query->columns.count; i++, at += 1 + COLUMN_FIELDS_SIZE) {
        at = memchr(at, '\0', (size_t)(end - at));
        if (at == NULL || end - at <= COLUMN_FIELDS_SIZE) return link_garbled(querier->channel.link, error);
        TRY(postgres_check_column(query, i, (Oid)channel_int32(at + 1 + COLUMN_TYPE_OFFSET), error));
    }
    if (querier->prepared != NULL) querier->prepared->is_ready = true;
    querier->stream.has_started = true;
    return true;
}

/* A prepared statement may be gone, have its name taken, or refuse to run because a column's type has changed. */
static bool fail_or_send_text(Querier *querier, Text message, Error *error) {
    channel_report(&querier->channel, message, error);
    if (querier->prepared == NULL || querier->stream.has_started || querier->channel.link->base.is_broken ||
        !(error_is(error, SQLSTATE_INVALID_STATEMENT_NAME) || error_is(error, SQLSTATE_DUPLICATE_STATEMENT) ||
          error_is(error, SQLSTATE_NOT_SUPPORTED)))
        return false;
    querier->prepared->is_ready = false;
    querier->prepared = NULL;
    return send_request(querier, error);
}

/* Reads on until the input starts with a row, or the answer has ended. As in PostgreSQL, the rows before an error
 * count: while the caller `holds_rows`, it stops short of one. */
static bool reach_rows(Querier *querier, bool is_relayed, bool holds_rows, bool *has_row, Error *error) {
    Channel *channel = &querier->channel;
    for (*has_row = false; channel->is_busy;) {
        Text message;
        TRY(channel_peek(channel, &message, error));
        switch (message.data[0]) {
        case 'D': return (*has_row = querier->stream.has_started) || link_garbled(channel->link, error);
        case 'Z': channel_finish(channel, message); continue;
        case 'E':
            if (holds_rows) return true;
            TRY(fail_or_send_text(querier, message, error));
            continue;
        case 'T':
        case 'n': TRY(check_description(querier, message, is_relayed, error)); break;
        case '2': querier->stream.has_started = querier->prepared != NULL && querier->prepared->is_ready; break;
        case '1':
        case '3':
        case 'C': break;
        default: return link_garbled(channel->link, error);
        }
        channel_skip(channel, message.length);
    }
    return true;
}

bool postgres_fetch(SourceStream *base, RowSink *sink, Error *error) {
    Querier *querier = ((Link *)base->connection)->querier;
    if (querier == NULL) return link_stream_fetch(base, sink, error);
    while (row_sink_has_room(sink)) {
        bool has_row = false;
        size_t size = 0;
        TRY(reach_rows(querier, false, sink->row_count > 0, &has_row, error));
        if (!has_row) break;
        TRY(postgres_decode_rows(&querier->stream, channel_input(&querier->channel), sink, &size, error));
        channel_skip(&querier->channel, size);
    }
    sink->at_end = !querier->channel.is_busy;
    return true;
}

static bool relay_suits(SourceConnection *connection, const RemoteQuery *query, const int16_t *formats) {
    const Link *link = (Link *)connection;
    LIST_EACH (const Column, column, query->columns) {
        if (!postgres_form_is_same(link, column->type.id, formats[column_at] != 0)) return false;
    }
    return link->querier != NULL && !query->has_filler;
}

static bool relay_fetch(SourceStream *base, Text *messages, size_t *count, Error *error) {
    Querier *querier = (Querier *)base;
    bool has_row = false;
    TRY(reach_rows(querier, true, false, &has_row, error));
    Text input = channel_input(&querier->channel);
    size_t rows = 0, at = 0;
    for (size_t size; rows < BATCH_CAPACITY && (size = channel_row_size(input, at)) > 0; at += size) rows++;
    channel_skip(&querier->channel, at);
    *messages = (Text){input.data, at};
    *count = rows;
    return true;
}

const RelayOps postgres_relay = {relay_suits, open_query, relay_fetch};
