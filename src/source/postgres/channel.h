/* source/postgres/channel.h: the protocol's messages, straight on the socket of a link that libpq has opened.
 *
 * libpq allocates for each row, and cannot hand on the bytes that it received. So a query borrows the socket while
 * libpq is idle, and gives it back after ReadyForQuery, in the state that libpq last saw. */
#pragma once

#include <endian.h>

#include "source/libpq/link.h"

/* A message's type and length; and how many bytes may be read past the end of the input. */
enum { CHANNEL_HEADER_SIZE = 5, CHANNEL_SLACK = 32 };

typedef struct Channel {
    Link *link;
    int socket;
    struct ssl_st *tls; /* libpq's, or NULL */
    Buffer output;      /* append to this */
    Buffer input;
    size_t sent, used; /* of the two */
    bool is_busy;      /* ReadyForQuery is still to come */
    bool has_more;     /* the last read got so much that the next is tried without a wait */
    size_t streamed;   /* bytes received since the last request */
} Channel;

/* False if libpq encrypts the link in a way that only it can. */
bool channel_start(Channel *channel, Link *link);
void channel_free(Channel *channel);

/* Sends the output, which ends with one Sync. */
MUST_CHECK bool channel_send(Channel *channel, Error *error);

/* Waits until the input starts with a whole message, other than a notice, and gives that without using it up. */
MUST_CHECK bool channel_peek(Channel *channel, Text *message, Error *error);

/* What has arrived and is not used up. It lasts until the next peek. */
static inline Text channel_input(const Channel *channel) {
    return text_slice(buffer_text(&channel->input), channel->used, channel->input.length);
}

static inline void channel_skip(Channel *channel, size_t length) { channel->used += length; }

/* Uses up the ReadyForQuery that was peeked at. */
void channel_finish(Channel *channel, Text ready);

/* Fills the Error from the ErrorResponse that was peeked at, and leaves the link ready for the next statement. */
void channel_report(Channel *channel, Text message, Error *error);

/* As link_abandon. */
void channel_abandon(Channel *channel);

static inline int16_t channel_int16(const char *bytes) {
    uint16_t value;
    memcpy(&value, bytes, sizeof value);
    return (int16_t)be16toh(value);
}

static inline int32_t channel_int32(const char *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return (int32_t)be32toh(value);
}

/* The whole size of the message with this header. */
static inline size_t channel_message_size(const char *header) {
    return MAX((size_t)(uint32_t)channel_int32(header + 1) + 1, (size_t)CHANNEL_HEADER_SIZE);
}

/* The size of the message at this offset if it is a whole DataRow, else 0. */
static inline size_t channel_row_size(Text input, size_t at) {
    if (input.length - at < CHANNEL_HEADER_SIZE || input.data[at] != 'D') return 0;
    size_t size = channel_message_size(input.data + at);
    return size <= input.length - at ? size : 0;
}
