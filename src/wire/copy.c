/* wire/copy.c: carries COPY's data between the engine and the client. */
#include "wire/session.h"

static bool begin_copy(void *context, bool is_in, bool is_binary, size_t column_count, Error *error) {
    Session *session = context;
    Buffer *out = &session->transport.output;
    size_t start = message_begin(out, is_in ? SERVER_COPY_IN : SERVER_COPY_OUT);
    buffer_append_char(out, (char)is_binary);
    message_put_int16(out, (int64_t)column_count);
    for (size_t i = 0; i < column_count; i++) message_put_int16(out, is_binary);
    message_end(out, start);
    session->is_copying_out = !is_in;
    return !is_in || transport_flush(&session->transport, &session->connection->cancel, error);
}

static bool write_row(void *context, Text row, Error *error) {
    Session *session = context;
    message_write(&session->transport.output, SERVER_COPY_DATA, row);
    return transport_flush_if_full(&session->transport, &session->connection->cancel, error);
}

static bool fail_as_told(Message *message, Error *error) {
    const char *reason = message_take_string(message, error);
    return reason != NULL && error_set(error, SQLSTATE_QUERY_CANCELED, "COPY from stdin failed: %s", reason);
}

static bool read_chunk(void *context, Text *chunk, Error *error) {
    Session *session = context;
    for (*chunk = (Text){0}; chunk->length == 0;) {
        Message message;
        TRY(message_receive(&session->transport, &session->connection->cancel, &message, error));
        switch (message.type) {
        case CLIENT_COPY_DATA: *chunk = message.rest; break;
        case CLIENT_COPY_DONE: return true;
        case CLIENT_COPY_FAIL: return fail_as_told(&message, error);
        case CLIENT_FLUSH:
        case CLIENT_SYNC: break; /* a client sends these after any Execute, before it knows that this one is a COPY */
        default:
            session->transport.is_broken = true;
            return message_violation(error, "unexpected message type 0x%02X during COPY from stdin", message.type);
        }
    }
    return true;
}

CopyChannel copy_channel_to(Session *session) {
    return (CopyChannel){.begin = begin_copy, .write = write_row, .read = read_chunk, .context = session};
}
