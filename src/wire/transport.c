/* wire/transport.c: the bytes to and from one client. */
#include "wire/transport.h"

#include <errno.h>
#include <openssl/err.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    SMALL_READ = 8000,
    LARGE_READ = 64 * 1024,
    KEPT_CAPACITY = 16 * 1024,
    BACKLOG_LIMIT = 64 * 1024 * 1024,
    LONGEST_NAP_MILLISECONDS = 1000,
    FAREWELL_MICROSECONDS = 500000,
};

static Text queue_rest(const ByteQueue *queue) {
    return text_slice(buffer_text(&queue->buffer), queue->used, queue->buffer.length);
}

static void queue_drop_used(ByteQueue *queue) {
    Text rest = queue_rest(queue);
    if (queue->used > 0 && rest.length > 0) memmove(queue->buffer.data, rest.data, rest.length);
    queue->buffer.length = rest.length;
    queue->used = 0;
}

static bool break_stream(Transport *transport) {
    transport->is_broken = true;
    return false;
}

static bool lose_connection(Transport *transport, const char *reason, Error *error) {
    return error_set(error, SQLSTATE_CONNECTION_FAILURE, "connection to client lost: %s", reason) ||
           break_stream(transport);
}

static bool check_buffer(Transport *transport, const Buffer *buffer, Error *error) {
    return buffer_check(buffer, error) || break_stream(transport);
}

static void note_idle(const Transport *transport) {
    if (transport->on_idle != NULL) transport->on_idle(transport->context);
}

/* Returns the events that came, or 0 on failure. */
static int await(Transport *transport, short events, const Cancel *cancel, Error *error) {
    bool was_idle = false;
    for (int64_t started = clock_monotonic();;) {
        int64_t waited = (clock_monotonic() - started) / 1000;
        if (!was_idle && (was_idle = waited >= TRANSPORT_IDLE_SECONDS * INT64_C(1000))) note_idle(transport);
        if (atomic_load(&transport->is_interrupted)) return lose_connection(transport, "closed by the server", error);
        if (transport->deadline != 0 && clock_monotonic() >= transport->deadline)
            return error_set(error, SQLSTATE_QUERY_CANCELED, "canceling authentication due to timeout") ||
                   break_stream(transport);
        TRY(cancel_check(cancel, error));
        struct pollfd watched = {.fd = transport->socket, .events = events};
        /* An interrupt wakes a reader, so a client that has long been idle needs few looks. */
        bool is_idle = cancel == NULL && transport->deadline == 0 && events == POLLIN;
        int ready = poll(&watched, 1,
                         CANCEL_POLL_MILLISECONDS + (is_idle ? (int)MIN(waited / 16, LONGEST_NAP_MILLISECONDS) : 0));
        if (ready > 0) return watched.revents;
        if (ready == 0 && transport->patience != NULL &&
            !transport->patience(transport->context, (clock_monotonic() - started) / 1000, error))
            return break_stream(transport);
        if (ready < 0 && errno != EINTR) return lose_connection(transport, strerrordesc_np(errno), error);
    }
}

/* Reads at least one byte off the socket, and returns how many. */
static size_t receive(Transport *transport, char *room, size_t size, const Cancel *cancel, Error *error) {
    Text early = queue_rest(&transport->backlog);
    if (early.length > 0) {
        size = MIN(size, early.length);
        memcpy(room, early.data, size);
        transport->backlog.used += size;
        return size;
    }
    for (;;) {
        if (cancel != NULL || transport->deadline != 0 || transport->patience != NULL)
            TRY(await(transport, POLLIN, cancel, error));
        ssize_t received = recv(transport->socket, room, size, 0);
        if (received > 0) return (size_t)received;
        if (received == 0) return lose_connection(transport, "closed by the client", error);
        if (errno == EINTR) continue;
        if (errno != EAGAIN) return lose_connection(transport, strerrordesc_np(errno), error);
        note_idle(transport);
        (void)poll(&(struct pollfd){.fd = transport->socket, .events = POLLIN}, 1, -1);
    }
}

/* Returns whether the client may have more to say. A failure will show again on a later read or write. */
static bool extend_backlog(Transport *transport) {
    ByteQueue *backlog = &transport->backlog;
    if (backlog->used > backlog->buffer.length / 2) queue_drop_used(backlog);
    char *room = queue_rest(backlog).length < BACKLOG_LIMIT ? buffer_reserve(&backlog->buffer, LARGE_READ) : NULL;
    ssize_t received = room == NULL ? 0 : recv(transport->socket, room, LARGE_READ, MSG_DONTWAIT);
    if (received > 0) backlog->buffer.length += (size_t)received;
    return received > 0;
}

static bool send_unsent(Transport *transport, const Cancel *cancel, Error *error) {
    short events = POLLOUT | POLLIN;
    for (Text rest; (rest = queue_rest(&transport->unsent)).length > 0;) {
        ssize_t sent = send(transport->socket, rest.data, rest.length, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent >= 0) {
            transport->unsent.used += (size_t)sent;
            continue;
        }
        if (errno != EAGAIN && errno != EINTR) return lose_connection(transport, strerrordesc_np(errno), error);
        int ready = await(transport, events, cancel, error);
        TRY(ready);
        if ((ready & POLLIN) && !extend_backlog(transport)) events = POLLOUT;
    }
    queue_drop_used(&transport->unsent);
    return true;
}

/* ---- TLS ---- */

static bool fail_tls(Transport *transport, int status, Error *error) {
    if (SSL_get_error(transport->tls, status) == SSL_ERROR_ZERO_RETURN)
        return lose_connection(transport, "closed by the client", error);
    return error_set(error, SQLSTATE_PROTOCOL_VIOLATION, "TLS failed: %s", tls_failure_reason()) ||
           break_stream(transport);
}

static bool collect_records(Transport *transport, Error *error) {
    BIO *records = SSL_get_wbio(transport->tls);
    char *data = NULL;
    long length = BIO_get_mem_data(records, &data);
    buffer_append(&transport->unsent.buffer, data, (size_t)length);
    (void)BIO_reset(records);
    return check_buffer(transport, &transport->unsent.buffer, error);
}

/* After a call of OpenSSL's that did not finish: gives it more from the socket, if that is what it lacks. */
static bool feed_records(Transport *transport, int status, const Cancel *cancel, Error *error) {
    if (SSL_get_error(transport->tls, status) != SSL_ERROR_WANT_READ) return fail_tls(transport, status, error);
    TRY(collect_records(transport, error) && send_unsent(transport, cancel, error));
    char records[SSL3_RT_MAX_PLAIN_LENGTH];
    size_t length = receive(transport, records, sizeof records, cancel, error);
    TRY(length);
    return BIO_write(SSL_get_rbio(transport->tls), records, (int)length) > 0 || error_out_of_memory(error) ||
           break_stream(transport);
}

static size_t decrypt(Transport *transport, char *room, size_t size, const Cancel *cancel, Error *error) {
    for (;;) {
        ERR_clear_error();
        int status = SSL_read(transport->tls, room, (int)size);
        if (status > 0) return (size_t)status;
        TRY(feed_records(transport, status, cancel, error));
    }
}

/* A record at a time, since OpenSSL's own buffer would never shrink again. */
static bool encrypt_output(Transport *transport, Error *error) {
    Text plain = buffer_text(&transport->output);
    for (size_t done = 0; done < plain.length;) {
        ERR_clear_error();
        int status =
            SSL_write(transport->tls, plain.data + done, (int)MIN(plain.length - done, SSL3_RT_MAX_PLAIN_LENGTH));
        if (status <= 0) return fail_tls(transport, status, error);
        TRY(collect_records(transport, error));
        done += (size_t)status;
    }
    return true;
}

bool transport_start_tls(Transport *transport, const Tls *tls, Error *error) {
    SSL *ssl = transport->tls = SSL_new(tls->context);
    if (ssl != NULL) SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    if (ssl == NULL || SSL_get_rbio(ssl) == NULL || SSL_get_wbio(ssl) == NULL) {
        SSL_free(ssl);
        transport->tls = NULL;
        return error_out_of_memory(error) || break_stream(transport);
    }
    ERR_clear_error();
    for (int status; (status = SSL_accept(ssl)) != 1;) TRY(feed_records(transport, status, NULL, error));
    return collect_records(transport, error) && send_unsent(transport, NULL, error);
}

/* ---- Either kind of stream ---- */

/* The buffer grows with what arrives, not with what a message's header claims. */
const char *transport_peek(Transport *transport, size_t length, const Cancel *cancel, Error *error) {
    Buffer *buffer = &transport->input.buffer;
    while (transport_buffered(transport) < length) {
        queue_drop_used(&transport->input);
        size_t size = length > SMALL_READ || cancel != NULL ? LARGE_READ : SMALL_READ;
        char *room = buffer_reserve(buffer, size);
        TRY(check_buffer(transport, buffer, error));
        size_t received = (transport->tls != NULL ? decrypt : receive)(transport, room, size, cancel, error);
        TRY(received);
        buffer->length += received;
    }
    return buffer->data + transport->input.used;
}

static bool take_output(Transport *transport, Error *error) {
    TRY(check_buffer(transport, &transport->output, error));
    if (transport->tls != NULL) {
        TRY(encrypt_output(transport, error));
    } else {
        Buffer empty = transport->unsent.buffer;
        transport->unsent.buffer = transport->output;
        transport->output = empty;
    }
    buffer_clear(&transport->output);
    return true;
}

bool transport_flush(Transport *transport, const Cancel *cancel, Error *error) {
    return send_unsent(transport, cancel, error) && take_output(transport, error) &&
           send_unsent(transport, cancel, error);
}

static void queue_trim(ByteQueue *queue) {
    if (queue->buffer.capacity <= KEPT_CAPACITY || queue_rest(queue).length > 0) return;
    buffer_free(&queue->buffer);
    queue->used = 0;
}

void transport_trim(Transport *transport) {
    if (transport->output.capacity > KEPT_CAPACITY && transport->output.length == 0) buffer_free(&transport->output);
    queue_trim(&transport->unsent);
    queue_trim(&transport->input);
    queue_trim(&transport->backlog);
}

void transport_interrupt(Transport *transport) {
    atomic_store(&transport->is_interrupted, true);
    (void)shutdown(transport->socket, SHUT_RD);
}

bool transport_peer_has_left(const Transport *transport) {
    struct pollfd watched = {.fd = transport->socket, .events = POLLRDHUP};
    return poll(&watched, 1, 0) > 0;
}

void transport_finish(Transport *transport) {
    Error ignored;
    transport->patience = NULL;
    transport->on_idle = NULL;
    transport->deadline = clock_monotonic() + FAREWELL_MICROSECONDS;
    bool sent = transport_flush(transport, NULL, &ignored);
    if (transport->tls != NULL) {
        /* OpenSSL forbids this after a fatal error. */
        if (sent && !transport->is_broken) (void)SSL_shutdown(transport->tls);
        ERR_clear_error();
        sent = collect_records(transport, &ignored) && send_unsent(transport, NULL, &ignored);
    }
    (void)shutdown(transport->socket, SHUT_WR);
    /* Closing with unread input would reset the connection, and the client could lose its last error. */
    char unread[SMALL_READ];
    while (sent) sent = receive(transport, unread, sizeof unread, NULL, &ignored) > 0;
}

void transport_close(Transport *transport) {
    SSL_free(transport->tls);
    (void)close(transport->socket);
    buffer_free(&transport->output);
    buffer_free(&transport->unsent.buffer);
    buffer_free(&transport->input.buffer);
    buffer_free(&transport->backlog.buffer);
}
