/* wire/listener.h: the addresses that a server listens on, and the sockets that it accepts there. */
#pragma once

#include <netinet/in.h>

#include "base/error.h"

enum { LISTENER_MAX_ADDRESSES = 8, ADDRESS_TEXT_SIZE = INET6_ADDRSTRLEN + sizeof "[]:65535" };

typedef union Address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

typedef struct Listener {
    Address addresses[LISTENER_MAX_ADDRESSES];
    size_t address_count;
    int sockets[LISTENER_MAX_ADDRESSES]; /* those that are open, for the first addresses */
    size_t socket_count;
} Listener;

bool address_is_loopback(const Address *address);
void address_format(const Address *address, char out[ADDRESS_TEXT_SIZE]); /* as HOST:PORT */

/* Finds the addresses of HOST:PORT or [HOST]:PORT, and opens nothing. */
MUST_CHECK bool listener_resolve(Listener *listener, const char *host_and_port, Error *error);
bool listener_is_loopback(const Listener *listener);

/* A port of 0 becomes a free one. It is to be closed even on failure. */
MUST_CHECK bool listener_open(Listener *listener, Error *error);
void listener_close(Listener *listener);

/* A waiting client's socket, or -1 with errno set. */
int listener_accept(const Listener *listener, size_t index, Address *peer);
