/* wire/message.c: the framing of protocol 3, and the fields inside a frame. */
#include "wire/message.h"

#include "base/utf8.h"
#include "engine/secret.h"

enum { LENGTH_SIZE = 4 };

/* 0 for a type that a client may not send once it has logged in. */
static size_t body_limit(char type) {
    switch (type) {
    case CLIENT_BIND:
    case CLIENT_COPY_DATA:
    case CLIENT_FUNCTION_CALL:
    case CLIENT_PARSE:
    case CLIENT_QUERY: return MESSAGE_LARGE_LIMIT;
    case CLIENT_CLOSE:
    case CLIENT_COPY_DONE:
    case CLIENT_COPY_FAIL:
    case CLIENT_DESCRIBE:
    case CLIENT_EXECUTE:
    case CLIENT_FLUSH:
    case CLIENT_SYNC:
    case CLIENT_TERMINATE: return MESSAGE_SMALL_LIMIT;
    default: return 0;
    }
}

/* `type_size` is 1, or 0 for a startup packet. */
static bool receive_frame(Transport *transport, size_t type_size, size_t limit, const Cancel *cancel, Message *out,
                          Error *error) {
    const char *frame = transport_peek(transport, type_size + LENGTH_SIZE, cancel, error);
    TRY(frame);
    size_t length = bytes_read_big_endian(frame + type_size, LENGTH_SIZE);
    if (length < LENGTH_SIZE || length - LENGTH_SIZE > limit) {
        transport->is_broken = true;
        return message_violation(error, "invalid %s length", type_size > 0 ? "message" : "startup packet") ||
               error_detail(error, "It claims %zu bytes, and may have from 4 to %zu.", length, limit + LENGTH_SIZE);
    }
    TRY(frame = transport_peek(transport, type_size + length, cancel, error));
    transport_skip(transport, type_size + length);
    *out = (Message){.type = frame[0], .rest = {frame + type_size + LENGTH_SIZE, length - LENGTH_SIZE}};
    return true;
}

bool message_receive(Transport *transport, const Cancel *cancel, Message *out, Error *error) {
    const char *type = transport_peek(transport, 1, cancel, error);
    TRY(type);
    size_t limit = body_limit(*type);
    if (limit > 0) return receive_frame(transport, 1, limit, cancel, out, error);
    transport->is_broken = true;
    return message_violation(error, "invalid frontend message type %d", (unsigned char)*type);
}

bool message_receive_startup(Transport *transport, Message *out, Error *error) {
    return receive_frame(transport, 0, MESSAGE_SMALL_LIMIT, NULL, out, error);
}

bool message_receive_password(Transport *transport, Message *out, Error *error) {
    const char *type = transport_peek(transport, 1, NULL, error);
    TRY(type);
    if (*type != CLIENT_PASSWORD)
        return message_violation(error, "expected SASL response, got message type %d", (unsigned char)*type);
    return receive_frame(transport, 1, MESSAGE_SMALL_LIMIT, NULL, out, error);
}

bool message_take_bytes(Message *message, size_t length, Text *out, Error *error) {
    if (length > message->rest.length) return message_violation(error, "insufficient data left in message");
    *out = text_slice(message->rest, 0, length);
    message->rest = text_slice(message->rest, length, message->rest.length);
    return true;
}

bool message_take_count(Message *message, size_t *out, Error *error) {
    Text bytes;
    TRY(message_take_bytes(message, 2, &bytes, error));
    *out = bytes_read_big_endian(bytes.data, bytes.length);
    return true;
}

bool message_take_int32(Message *message, int32_t *out, Error *error) {
    Text bytes;
    TRY(message_take_bytes(message, 4, &bytes, error));
    *out = (int32_t)bytes_read_big_endian(bytes.data, bytes.length);
    return true;
}

bool message_take_value(Message *message, Text *out, Error *error) {
    int32_t length = 0;
    TRY(message_take_int32(message, &length, error));
    *out = (Text){0};
    return length == -1 || message_take_bytes(message, (uint32_t)length, out, error);
}

const char *message_take_string(Message *message, Error *error) {
    Text string = {message->rest.data, strnlen(message->rest.data, message->rest.length)};
    TRY(string.length < message->rest.length || message_violation(error, "invalid string in message"));
    TRY(utf8_validate(string, error) && message_take_bytes(message, string.length + 1, &string, error));
    return string.data;
}

bool message_expect_end(const Message *message, Error *error) {
    return message->rest.length == 0 || message_violation(error, "invalid message format") ||
           error_detail(error, "It has %zu bytes after its last field.", message->rest.length);
}

static void put_field(Buffer *out, char code, const char *text) {
    if (text[0] == '\0') return;
    buffer_append_char(out, code);
    buffer_append(out, text, utf8_valid_length(text_of(text)));
    buffer_append_char(out, '\0');
}

void message_write_report(Buffer *out, ServerMessage type, const char *severity, const Error *report) {
    Error shown = *report;
    secret_mask(shown.message);
    secret_mask(shown.detail);
    secret_mask(shown.hint);
    size_t start = message_begin(out, type);
    put_field(out, 'S', severity);
    put_field(out, 'V', severity);
    put_field(out, 'C', shown.sqlstate);
    put_field(out, 'M', shown.message);
    put_field(out, 'D', shown.detail);
    put_field(out, 'H', shown.hint);
    if (shown.position > 0) buffer_printf(out, "P%d%c", shown.position, '\0');
    buffer_append_char(out, '\0');
    message_end(out, start);
}
