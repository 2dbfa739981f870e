/* wire/server.h: a PostgreSQL protocol server over an engine, with a thread for each client.
 *
 * It installs no signal handler and prints nothing: its host asks it to stop, and takes its log. */
#pragma once

#include "wire/listener.h"

typedef struct Engine Engine;
typedef struct Server Server;

/* Its strings are needed only by server_open. */
typedef struct ServerOptions {
    Listener listener;             /* resolved, and not yet open */
    const char *certificate, *key; /* both NULL for no TLS */
    bool is_insecure;              /* clients beyond loopback may go without TLS */
    const char *administrator_password;
    int64_t max_connections;              /* clients that have logged in */
    int64_t login_timeout, drain_timeout; /* milliseconds */
    int64_t slow_statement;               /* milliseconds from which a statement is logged; negative for never */
    void (*log)(const char *line);        /* called from any thread, with a line that has no control characters */
} ServerOptions;

/* Fails if the options would expose the gateway without TLS, and have not asked for that. */
MUST_CHECK bool server_check_options(const ServerOptions *options, Error *error);

/* Starts to listen. The engine must outlive it. */
MUST_CHECK Server *server_open(Engine *engine, const ServerOptions *options, Error *error);

/* The first address that it listens on. */
const Address *server_address(const Server *server);

/* Serves until it is asked to stop and the last client has gone. */
void server_run(Server *server);

/* The first request starts a drain: no new clients, and each one leaves once it is outside a transaction. A second
 * request, or the drain's timeout, ends the rest. Safe from any thread and from a signal handler. */
void server_request_stop(Server *server);

/* Accepts NULL. */
void server_close(Server *server);
