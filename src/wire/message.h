/* wire/message.h: the framing of protocol 3, and the fields inside a frame. */
#pragma once

#include <endian.h>

#include "wire/transport.h"

/* The longest body of a message that holds a statement or data, and of any other. */
enum { MESSAGE_LARGE_LIMIT = 512 * 1024 * 1024, MESSAGE_SMALL_LIMIT = 10000 };

typedef enum ClientMessage {
    CLIENT_BIND = 'B',
    CLIENT_CLOSE = 'C',
    CLIENT_COPY_DATA = 'd',
    CLIENT_COPY_DONE = 'c',
    CLIENT_COPY_FAIL = 'f',
    CLIENT_DESCRIBE = 'D',
    CLIENT_EXECUTE = 'E',
    CLIENT_FLUSH = 'H',
    CLIENT_FUNCTION_CALL = 'F',
    CLIENT_PARSE = 'P',
    CLIENT_PASSWORD = 'p',
    CLIENT_QUERY = 'Q',
    CLIENT_SYNC = 'S',
    CLIENT_TERMINATE = 'X',
} ClientMessage;

typedef enum ServerMessage {
    SERVER_AUTHENTICATION = 'R',
    SERVER_BACKEND_KEY = 'K',
    SERVER_BIND_COMPLETE = '2',
    SERVER_CLOSE_COMPLETE = '3',
    SERVER_COMMAND_COMPLETE = 'C',
    SERVER_COPY_DATA = 'd',
    SERVER_COPY_DONE = 'c',
    SERVER_COPY_IN = 'G',
    SERVER_COPY_OUT = 'H',
    SERVER_DATA_ROW = 'D',
    SERVER_EMPTY_QUERY = 'I',
    SERVER_ERROR = 'E',
    SERVER_NEGOTIATE_VERSION = 'v',
    SERVER_NO_DATA = 'n',
    SERVER_NOTICE = 'N',
    SERVER_PARAMETER_DESCRIPTION = 't',
    SERVER_PARAMETER_STATUS = 'S',
    SERVER_PARSE_COMPLETE = '1',
    SERVER_PORTAL_SUSPENDED = 's',
    SERVER_READY = 'Z',
    SERVER_ROW_DESCRIPTION = 'T',
} ServerMessage;

/* ---- Reading. What does not fit the protocol fails with 08P01. ---- */

/* It lasts until the next one is received. */
typedef struct Message {
    char type;
    Text rest; /* the fields that have not been taken */
} Message;

/* An unknown type or an impossible length breaks the transport, as nothing tells where the next message starts. */
MUST_CHECK bool message_receive(Transport *transport, const Cancel *cancel, Message *out, Error *error);

/* The same for a client that has not logged in: the packet without a type that it opens with, and its later answers. */
MUST_CHECK bool message_receive_startup(Transport *transport, Message *out, Error *error);
MUST_CHECK bool message_receive_password(Transport *transport, Message *out, Error *error);

MUST_CHECK bool message_take_bytes(Message *message, size_t length, Text *out, Error *error);
MUST_CHECK bool message_take_count(Message *message, size_t *out, Error *error); /* 16 bits without a sign */
MUST_CHECK bool message_take_int32(Message *message, int32_t *out, Error *error);

/* Bytes after their length. A length of -1 gives NULL data. */
MUST_CHECK bool message_take_value(Message *message, Text *out, Error *error);

/* Fails with 22021 unless it is UTF-8. */
MUST_CHECK const char *message_take_string(Message *message, Error *error);
MUST_CHECK bool message_expect_end(const Message *message, Error *error);

#define message_violation(error, ...) error_set(error, SQLSTATE_PROTOCOL_VIOLATION, __VA_ARGS__)

/* ---- Writing ---- */

static inline void message_store_int32(char *at, uint32_t value) {
    value = htobe32(value);
    memcpy(at, &value, sizeof value);
}

static inline void message_put_int16(Buffer *out, int64_t value) {
    uint16_t bytes = htobe16((uint16_t)value);
    buffer_append(out, &bytes, sizeof bytes);
}

static inline void message_put_int32(Buffer *out, int64_t value) {
    uint32_t bytes = htobe32((uint32_t)value);
    buffer_append(out, &bytes, sizeof bytes);
}

static inline void message_put_string(Buffer *out, const char *string) {
    buffer_append(out, string, strlen(string) + 1);
}

/* Returns what message_end needs to fill in the length. */
static inline size_t message_begin(Buffer *out, ServerMessage type) {
    const char header[5] = {(char)type};
    buffer_append(out, header, sizeof header);
    return out->length - 4;
}

static inline void message_end(Buffer *out, size_t start) {
    if (out->failure == NULL) message_store_int32(out->data + start, (uint32_t)(out->length - start));
}

static inline void message_write(Buffer *out, ServerMessage type, Text body) {
    size_t start = message_begin(out, type);
    buffer_append_text(out, body);
    message_end(out, start);
}

static inline void message_write_empty(Buffer *out, ServerMessage type) { message_write(out, type, (Text){0}); }

/* An error or a notice, without any password that it quotes. Its position counts characters. */
void message_write_report(Buffer *out, ServerMessage type, const char *severity, const Error *report);
