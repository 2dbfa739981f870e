/* source/postgres/channel.c: sends and receives on a link's socket, past libpq. */
#include "source/postgres/channel.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <time.h>

enum {
    SMALL_READ = 8 * 1024,
    LARGE_READ = 256 * 1024,
    WORTHWHILE_READ = 32 * 1024,
    KEPT_CAPACITY = 32 * 1024,
    LONG_STREAM = 256 * 1024, /* bytes, from which a pause is a small part of a statement's time */
    PAUSE_NANOSECONDS = 200000,
};

bool channel_start(Channel *channel, Link *link) {
    *channel = (Channel){.link = link, .socket = PQsocket(link->pg), .tls = PQsslStruct(link->pg, "OpenSSL")};
    return !PQgssEncInUse(link->pg) && (channel->tls != NULL || !PQsslInUse(link->pg));
}

void channel_free(Channel *channel) {
    buffer_free(&channel->output);
    buffer_free(&channel->input);
}

/* ---- Bytes. A failure breaks the link. ---- */

static bool lose(Channel *channel, const char *reason, Error *error) {
    link_report_lost_because(channel->link, reason, error);
    return false;
}

static bool check_socket(Channel *channel, ssize_t result, Error *error) {
    if (result == 0) return lose(channel, "server closed the connection unexpectedly", error);
    return result > 0 || errno == EAGAIN || errno == EINTR || lose(channel, strerrordesc_np(errno), error);
}

static bool check_tls(Channel *channel, int result, Error *error) {
    int reason = result > 0 ? SSL_ERROR_NONE : SSL_get_error(channel->tls, result);
    if (result > 0 || reason == SSL_ERROR_WANT_READ || reason == SSL_ERROR_WANT_WRITE) return true;
    ERR_clear_error(); /* the queue is the thread's, and would mislead the host program's own use of OpenSSL */
    return lose(channel, "the TLS connection was closed unexpectedly", error);
}

static bool has_unsent(const Channel *channel) { return channel->sent < channel->output.length; }

static bool write_some(Channel *channel, Error *error) {
    Text rest = text_slice(buffer_text(&channel->output), channel->sent, channel->output.length);
    ssize_t sent = 0;
    if (channel->tls != NULL) {
        ERR_clear_error();
        sent = SSL_write(channel->tls, rest.data, (int)rest.length);
        TRY(check_tls(channel, (int)sent, error));
    } else {
        sent = send(channel->socket, rest.data, rest.length, MSG_NOSIGNAL | MSG_DONTWAIT);
        TRY(check_socket(channel, sent, error));
    }
    channel->sent += (size_t)MAX(sent, 0);
    return true;
}

/* OpenSSL gives a record at a time. A failure after the first shows again at the next call. */
static bool decrypt_some(Channel *channel, char *room, size_t size, size_t *count, Error *error) {
    int result = 1;
    ERR_clear_error();
    while (*count < size && (result = SSL_read(channel->tls, room + *count, (int)(size - *count))) > 0)
        *count += (size_t)result;
    return *count > 0 || check_tls(channel, result, error);
}

/* The input grows with what arrives, not with what a header claims. */
static bool read_with(Channel *channel, int flags, Error *error) {
    Buffer *input = &channel->input;
    Text rest = channel_input(channel);
    if (channel->used > 0) memmove(input->data, rest.data, rest.length);
    input->length = rest.length;
    channel->used = 0;
    size_t size = channel->streamed < SMALL_READ ? SMALL_READ : LARGE_READ, count = 0;
    char *room = buffer_reserve(input, size + CHANNEL_SLACK);
    if (room == NULL) {
        channel->link->base.is_broken = true;
        return buffer_check(input, error);
    }
    if (channel->tls != NULL) {
        TRY(decrypt_some(channel, room, size, &count, error));
    } else {
        ssize_t received = recv(channel->socket, room, size, flags);
        TRY(check_socket(channel, received, error));
        count = (size_t)MAX(received, 0);
    }
    input->length += count;
    channel->streamed += count;
    channel->has_more = count >= MIN(size, (size_t)WORTHWHILE_READ);
    return true;
}

static bool read_some(Channel *channel, Error *error) { return read_with(channel, MSG_DONTWAIT, error); }

static bool exchange(Channel *channel, Error *error) {
    return (!has_unsent(channel) || write_some(channel, error)) && read_some(channel, error);
}

/* ---- Messages ---- */

/* The first message, if it is whole. */
static bool find_message(const Channel *channel, Text *out) {
    Text input = channel_input(channel);
    if (input.length < CHANNEL_HEADER_SIZE) return false;
    *out = (Text){input.data, channel_message_size(input.data)};
    return out->length <= input.length;
}

void channel_finish(Channel *channel, Text ready) {
    bool has_failed = ready.data[ready.length - 1] == 'E';
    /* Only a farewell follows it, and libpq must not start in the middle of that. */
    if (ready.length != channel_input(channel).length) channel->link->base.is_broken = true;
    channel->link->answered_at = clock_monotonic();
    channel->is_busy = channel->has_more = false;
    channel->sent = channel->used = channel->streamed = channel->input.length = channel->output.length = 0;
    if (channel->input.capacity > KEPT_CAPACITY) buffer_free(&channel->input);
    if (channel->output.capacity > KEPT_CAPACITY) buffer_free(&channel->output);
    if (has_failed) link_return_to_guard(channel->link);
}

/* Drops messages until the last or the deadline. */
static void discard_until(void *reader, int64_t deadline) {
    Channel *channel = reader;
    Error ignored;
    while (channel->is_busy && !channel->link->base.is_broken) {
        Text message;
        if (find_message(channel, &message)) {
            if (message.data[0] == 'Z')
                channel_finish(channel, message);
            else
                channel_skip(channel, message.length);
            continue;
        }
        int64_t left = deadline - clock_monotonic();
        if (left <= 0) return;
        struct pollfd socket = {channel->socket, has_unsent(channel) ? POLLIN | POLLOUT : POLLIN, 0};
        if (!channel->has_more && poll(&socket, 1, (int)(left / 1000) + 1) <= 0) continue;
        if (!exchange(channel, &ignored)) return;
    }
}

void channel_abandon(Channel *channel) {
    if (channel->is_busy && !channel->link->base.is_broken)
        link_stop(channel->link, &channel->is_busy, discard_until, channel);
}

static bool wait_or_abandon(Channel *channel, short events, Error *error) {
    if (link_wait(channel->link, events, error)) return true;
    channel_abandon(channel);
    return false;
}

bool channel_send(Channel *channel, Error *error) {
    if (!buffer_check(&channel->output, error)) {
        buffer_free(&channel->output);
        return false;
    }
    channel->is_busy = true;
    TRY(write_some(channel, error));
    while (has_unsent(channel)) TRY(wait_or_abandon(channel, POLLIN | POLLOUT, error) && exchange(channel, error));
    return true;
}

/* The server writes 8 kB at a time. A reader that waits on the socket is woken for each, at the server's expense, so
 * one that is ahead in a long stream lets some pile up instead. */
static bool receive(Channel *channel, Error *error) {
    size_t before = channel->streamed;
    if (channel->has_more) TRY(read_some(channel, error));
    if (before == 0 && channel->link->is_blocking) TRY(read_with(channel, 0, error));
    if (channel->streamed == before && before >= LONG_STREAM) {
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
        TRY(read_some(channel, error));
    }
    if (channel->streamed > before) return true;
    return wait_or_abandon(channel, POLLIN, error) && read_some(channel, error);
}

bool channel_peek(Channel *channel, Text *message, Error *error) {
    for (;;) {
        while (!find_message(channel, message)) TRY(receive(channel, error));
        char type = message->data[0];
        if (type != 'N' && type != 'S' && type != 'A') return true;
        channel_skip(channel, message->length);
        TRY(cancel_check(channel->link->base.environment->cancel, error));
    }
}

void channel_report(Channel *channel, Text message, Error *error) {
    LinkFault fault = {0};
    const char *end = message.data + message.length;
    for (const char *at = message.data + CHANNEL_HEADER_SIZE, *last; at < end; at = last + 1) {
        if ((last = memchr(at, '\0', (size_t)(end - at))) == NULL) break;
        if (*at == PG_DIAG_SEVERITY_NONLOCALIZED) fault.severity = at + 1;
        if (*at == PG_DIAG_SQLSTATE) fault.code = at + 1;
        if (*at == PG_DIAG_MESSAGE_PRIMARY) fault.message = at + 1;
        if (*at == PG_DIAG_MESSAGE_DETAIL) fault.detail = at + 1;
        if (*at == PG_DIAG_MESSAGE_HINT) fault.hint = at + 1;
    }
    link_report_fault(channel->link, &fault, error);
    discard_until(channel, clock_monotonic() + LINK_CLEAN_UP_TIME);
    if (channel->is_busy) channel->link->base.is_broken = true;
}
