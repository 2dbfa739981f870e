/* wire/transport.h: the bytes to and from one client, plain or under TLS.
 *
 * TLS works on memory, so only this file touches the socket, and no write can raise SIGPIPE.
 * A failure that leaves the stream unusable sets `is_broken`. */
#pragma once

#include "base/buffer.h"
#include "base/cancel.h"
#include "wire/tls.h"

/* Output is worth a system call at this size. */
enum { TRANSPORT_FLUSH_SIZE = 64 * 1024 };

enum { TRANSPORT_IDLE_SECONDS = 10 };

/* Bytes that are used up from the front. */
typedef struct ByteQueue {
    Buffer buffer;
    size_t used;
} ByteQueue;

/* Asked now and then while the client keeps its thread waiting. A failure breaks the stream. */
typedef bool TransportPatience(void *context, int64_t waited_milliseconds, Error *error);

/* Start as {.socket = ...}, with TRANSPORT_IDLE_SECONDS as its SO_RCVTIMEO. */
typedef struct Transport {
    int socket;
    SSL *tls;
    int64_t deadline;               /* for every wait, on clock_monotonic(); 0 for none */
    TransportPatience *patience;    /* optional */
    void (*on_idle)(void *context); /* optional: once in a wait that has lasted TRANSPORT_IDLE_SECONDS */
    void *context;
    bool is_broken;
    atomic_bool is_interrupted;

    Buffer output;     /* append to this */
    ByteQueue unsent;  /* output that a flush has taken, as it goes on the socket */
    ByteQueue input;   /* for the reader */
    ByteQueue backlog; /* what came off the socket while a flush waited */
} Transport;

/* The next `length` bytes, without using them up. They last until the next peek.
 * With a `cancel`, the wait may end in 57014, after which it can be tried again. The same goes for a flush. */
MUST_CHECK const char *transport_peek(Transport *transport, size_t length, const Cancel *cancel, Error *error);
static inline void transport_skip(Transport *transport, size_t length) { transport->input.used += length; }

/* How many bytes can be peeked at without waiting. */
static inline size_t transport_buffered(const Transport *transport) {
    return transport->input.buffer.length - transport->input.used;
}

/* Whether the next byte has arrived, and is this one. */
static inline bool transport_is_next(const Transport *transport, char byte) {
    return transport_buffered(transport) > 0 && transport->input.buffer.data[transport->input.used] == byte;
}

/* Sends all output. While the client does not read, it takes in what the client writes, lest each wait for the other.
 */
MUST_CHECK bool transport_flush(Transport *transport, const Cancel *cancel, Error *error);

MUST_CHECK static inline bool transport_flush_if_full(Transport *transport, const Cancel *cancel, Error *error) {
    return transport->output.length < TRANSPORT_FLUSH_SIZE || transport_flush(transport, cancel, error);
}

MUST_CHECK bool transport_start_tls(Transport *transport, const Tls *tls, Error *error);

/* Frees the large buffers that are empty, so that an idle client costs little. */
void transport_trim(Transport *transport);

/* These two are for any thread. An interrupt fails the current wait and all later ones. */
void transport_interrupt(Transport *transport);
bool transport_peer_has_left(const Transport *transport);

/* Sends what output it can in a moment, and ends the stream. */
void transport_finish(Transport *transport);
void transport_close(Transport *transport);
