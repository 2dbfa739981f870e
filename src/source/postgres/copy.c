#include "source/postgres/copy.h"

#include <endian.h>

#include "types/numeric.h"

static const char signature[] = "PGCOPY\n\377\r\n"; /* its NUL is part of it */

/* After the signature come flags, and the length of an extension. */
enum { HEADER_LENGTH = sizeof signature + 8 };

static inline int16_t read_int16(const char *bytes) {
    uint16_t value;
    memcpy(&value, bytes, sizeof value);
    return (int16_t)be16toh(value);
}

static inline int32_t read_int32(const char *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return (int32_t)be32toh(value);
}

static inline int64_t read_int64(const char *bytes) {
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return (int64_t)be64toh(value);
}

/* COPY does not report column types, so an empty query goes first. They share a transaction, and so the locks that
 * keep those types from changing. The line break ends any comment. */
bool postgres_copy_send(LinkStream *stream, Error *error) {
    Link *link = stream_link(stream);
    const char *query = stream->query->sql;
    Buffer buffer = {0};
    buffer_printf(&buffer, "SELECT * FROM (%s\n) q LIMIT 0; COPY (%s\n) TO STDOUT (FORMAT binary)", query, query);
    const char *sql = buffer_string(&buffer, error);
    bool sent = sql != NULL && link_sent(link, PQsendQuery(link->pg, sql), error);
    buffer_free(&buffer);
    stream->is_copy = true;
    return sent;
}

static bool begin_copy(LinkStream *stream, Error *error) {
    Link *link = stream_link(stream);
    PGresult *result;
    TRY(link_next_result(link, &result, error));
    bool checked = link_stream_start(stream, result, error);
    PQclear(result);
    TRY(checked && link_next_result(link, &result, error));
    PQclear(result);
    return link->in_copy || link_garbled(link, error);
}

/* The commonest types skip the general decoder. False leaves the field to it. */
static inline bool decode_fixed(Vector *vector, size_t row, const char *bytes, size_t length) {
    switch (vector->type) {
    case TYPE_INT8:
    case TYPE_FLOAT8:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        if (length != 8) return false;
        memcpy(vector->ints + row, &(int64_t){read_int64(bytes)}, 8);
        return true;
    case TYPE_INT4:
    case TYPE_DATE:
        if (length != 4) return false;
        vector->ints[row] = read_int32(bytes);
        return true;
    case TYPE_INT2:
        if (length != 2) return false;
        vector->ints[row] = read_int16(bytes);
        return true;
    case TYPE_BOOL:
        if (length != 1) return false;
        vector->ints[row] = bytes[0] != 0;
        return true;
    default: return false;
    }
}

static bool decode_row(LinkStream *stream, const char *at, const char *end, RowSink *sink, Error *error) {
    size_t row = sink->row_count++;
    for (size_t i = 0; i < sink->column_count; i++) {
        if (UNLIKELY(end - at < 4)) return link_garbled(stream_link(stream), error);
        int32_t length = read_int32(at);
        at += 4;
        if (UNLIKELY(length > end - at)) return link_garbled(stream_link(stream), error);
        Vector *vector = &sink->columns[i];
        vector->nulls[row] = length < 0;
        if (length < 0) continue;
        Text bytes = {at, (size_t)length};
        at += length;
        if (decode_fixed(vector, row, bytes.data, bytes.length)) continue;
        if (type_is_string(vector->type)) {
            TRY(arena_copy_text(sink->arena, bytes, &vector->texts[row], error));
            continue;
        }
        if (vector->type == TYPE_NUMERIC) {
            TRY(numeric_receive(bytes, sink->arena, &vector->numerics[row], error));
            continue;
        }
        Value value = {0};
        TRY(stream->codec->decode(stream, stream->query->columns.items[i], bytes, sink->arena, &value, error));
        vector_set(vector, row, &value);
    }
    return true;
}

/* The server sends a message for each row. The header shares the first, and a field count of -1 ends the data. */
static bool decode_message(LinkStream *stream, Text message, bool is_first, RowSink *sink, Error *error) {
    if (UNLIKELY(is_first)) {
        if (message.length < HEADER_LENGTH || memcmp(message.data, signature, sizeof signature) != 0 ||
            read_int32(message.data + HEADER_LENGTH - 4) != 0) {
            return link_garbled(stream_link(stream), error);
        }
        message = text_slice(message, HEADER_LENGTH, message.length);
    }
    if (UNLIKELY(message.length < 2)) return message.length == 0 || link_garbled(stream_link(stream), error);
    if (UNLIKELY(read_int16(message.data) < 0)) return true;
    return decode_row(stream, message.data + 2, message.data + message.length, sink, error);
}

/* Only the result after the data says whether it was whole. */
static bool end_copy(Link *link, RowSink *sink, Error *error) {
    link->in_copy = false;
    for (PGresult *result; link->is_busy; PQclear(result)) TRY(link_next_result(link, &result, error));
    sink->at_end = true;
    return true;
}

bool postgres_copy_fetch(LinkStream *stream, RowSink *sink, Error *error) {
    Link *link = stream_link(stream);
    bool is_first = !stream->has_started;
    if (is_first) TRY(begin_copy(stream, error));
    while (row_sink_has_room(sink)) {
        char *message = NULL;
        int length = PQgetCopyData(link->pg, &message, true);
        if (length == 0) {
            TRY(link_receive(link, error));
            continue;
        }
        if (length < 0) return length == -1 ? end_copy(link, sink, error) : link_lost(link, error);
        bool decoded = decode_message(stream, (Text){message, (size_t)length}, is_first, sink, error);
        PQfreemem(message);
        TRY(decoded);
        is_first = false;
    }
    return true;
}
