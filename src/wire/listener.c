/* wire/listener.c: the addresses that a server listens on. */
#include "wire/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

/* A client whose machine has vanished is noticed after about two minutes. */
enum { KEEPALIVE_IDLE_SECONDS = 60, KEEPALIVE_INTERVAL_SECONDS = 10, KEEPALIVE_PROBES = 6 };

static bool is_v6(const Address *address) { return address->any.sa_family == AF_INET6; }

bool address_is_loopback(const Address *address) {
    if (!is_v6(address)) return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    const struct in6_addr *host = &address->v6.sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(host) || (IN6_IS_ADDR_V4MAPPED(host) && host->s6_addr[12] == IN_LOOPBACKNET);
}

void address_format(const Address *address, char out[ADDRESS_TEXT_SIZE]) {
    char host[INET6_ADDRSTRLEN] = "";
    if (is_v6(address)) {
        (void)inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host);
        (void)snprintf(out, ADDRESS_TEXT_SIZE, "[%s]:%d", host, ntohs(address->v6.sin6_port));
    } else {
        (void)inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host);
        (void)snprintf(out, ADDRESS_TEXT_SIZE, "%s:%d", host, ntohs(address->v4.sin_port));
    }
}

static bool is_port(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && text[digits] == '\0' && strtol(text, NULL, 10) <= UINT16_MAX;
}

static void add_address(Listener *listener, const struct addrinfo *found) {
    if (listener->address_count == LISTENER_MAX_ADDRESSES || found->ai_addrlen > sizeof(Address)) return;
    for (size_t i = 0; i < listener->address_count; i++)
        if (memcmp(&listener->addresses[i], found->ai_addr, found->ai_addrlen) == 0) return;
    memcpy(&listener->addresses[listener->address_count++], found->ai_addr, found->ai_addrlen);
}

bool listener_resolve(Listener *listener, const char *host_and_port, Error *error) {
    *listener = (Listener){0};
    const char *colon = strrchr(host_and_port, ':');
    Text given = {host_and_port, colon == NULL ? 0 : (size_t)(colon - host_and_port)};
    if (text_starts_with(given, "[") && text_ends_with(given, "]")) given = text_slice(given, 1, given.length - 1);
    if (given.length == 0 || given.length >= NI_MAXHOST || !is_port(colon + 1))
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "cannot listen on \"%s\": expected HOST:PORT, with a port up to 65535", host_and_port);
    char host[NI_MAXHOST];
    (void)snprintf(host, sizeof host, "%.*s", TEXT_ARGS(given));
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found = NULL;
    int status = getaddrinfo(host, colon + 1, &wanted, &found);
    if (status != 0)
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "cannot listen on \"%s\": %s", host_and_port,
                         gai_strerror(status));
    for (const struct addrinfo *each = found; each != NULL; each = each->ai_next) add_address(listener, each);
    freeaddrinfo(found);
    return true;
}

bool listener_is_loopback(const Listener *listener) {
    for (size_t i = 0; i < listener->address_count; i++) TRY(address_is_loopback(&listener->addresses[i]));
    return true;
}

static void set_option(int socket, int level, int option, int value) {
    (void)setsockopt(socket, level, option, &value, sizeof value);
}

/* Returns the socket, or -1 with errno set. Accepted sockets inherit its keepalive. */
static int listen_on(Address *address) {
    int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0) return -1;
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_SECONDS);
    set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);
    socklen_t size = is_v6(address) ? sizeof address->v6 : sizeof address->v4;
    if (bind(fd, &address->any, size) == 0 && listen(fd, SOMAXCONN) == 0 && getsockname(fd, &address->any, &size) == 0)
        return fd;
    int reason = errno;
    (void)close(fd);
    errno = reason;
    return -1;
}

bool listener_open(Listener *listener, Error *error) {
    for (size_t i = 0; i < listener->address_count; i++) {
        Address address = listener->addresses[i];
        int fd = listen_on(&address);
        if (fd >= 0) {
            listener->addresses[listener->socket_count] = address;
            listener->sockets[listener->socket_count++] = fd;
            continue;
        }
        /* A name such as localhost may stand for an IPv6 address on a machine without IPv6. */
        int reason = errno;
        bool has_others = listener->socket_count > 0 || i + 1 < listener->address_count;
        if (has_others && (reason == EAFNOSUPPORT || reason == EADDRNOTAVAIL)) continue;
        char text[ADDRESS_TEXT_SIZE];
        address_format(&address, text);
        return error_set(error, SQLSTATE_SYSTEM_ERROR, "could not listen on %s: %s", text, strerrordesc_np(reason));
    }
    return true;
}

void listener_close(Listener *listener) {
    while (listener->socket_count > 0) (void)close(listener->sockets[--listener->socket_count]);
}

int listener_accept(const Listener *listener, size_t index, Address *peer) {
    socklen_t size = sizeof *peer;
    int fd = accept4(listener->sockets[index], &peer->any, &size, SOCK_CLOEXEC);
    if (fd >= 0) set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    return fd;
}
