/* wire/server.c: accepts clients, starts and joins their threads, and watches over them. */
#include <errno.h>
#include <malloc.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/utf8.h"
#include "catalog/users.h"
#include "wire/session.h"

enum {
    THREAD_STACK_SIZE = 8 * 1024 * 1024, /* address space; only the pages in use cost memory */
    WATCH_MILLISECONDS = 100,
    LEAST_LOGINS_AT_ONCE = 256,
    TRIM_SECONDS = 5,
    LOG_LINE_SIZE = 2048,
};

void server_log(const Server *server, const char *format, ...) {
    char line[LOG_LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    line[utf8_valid_length(text_of(line))] = '\0';
    /* A client's text must not be able to forge a line. */
    for (char *c = line; *c != '\0'; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f') *c = ' ';
    server->options.log(line);
}

static void wake(Server *server) { (void)eventfd_write(server->wakeup, 1); }

/* ---- For the clients' threads ---- */

bool server_admit(Session *session, const char *user, Error *error) {
    Server *server = session->server;
    int32_t key = 0;
    TRY(sasl_random(&key, sizeof key, error));
    Connection *connection = connection_open(server->engine, user, error);
    TRY(connection);
    pthread_mutex_lock(&server->lock);
    bool has_room = server->connection_count < server->options.max_connections;
    if (has_room) {
        server->connection_count++;
        session->connection = connection;
        session->cancel_key = key;
    }
    pthread_mutex_unlock(&server->lock);
    if (has_room) return true;
    connection_close(connection);
    return error_set(error, SQLSTATE_TOO_MANY_CONNECTIONS, "sorry, too many clients already") ||
           error_hint(error, "The gateway's --max-connections is %lld.", (long long)server->options.max_connections);
}

static void release_connection(Session *session) {
    Server *server = session->server;
    pthread_mutex_lock(&server->lock);
    Connection *connection = session->connection;
    session->connection = NULL;
    server->connection_count -= connection != NULL;
    pthread_mutex_unlock(&server->lock);
    connection_close(connection);
}

void server_cancel(Server *server, int32_t id, int32_t key) {
    pthread_mutex_lock(&server->lock);
    for (Session *session = server->sessions; session != NULL; session = session->next)
        if (session->connection != NULL && session->connection->id == id && session->cancel_key == key)
            cancel_request(&session->connection->cancel);
    pthread_mutex_unlock(&server->lock);
}

/* The accepting thread's watch does the cancelling, so that this needs no lock. */
void server_dismiss(Session *session) {
    if (atomic_exchange(&session->state, SESSION_DISMISSED) != SESSION_DISMISSED)
        transport_interrupt(&session->transport);
}

static void *run_thread(void *argument) {
    Session *session = argument;
    Server *server = session->server;
    session_run(session);
    release_connection(session);
    transport_finish(&session->transport);
    atomic_store(&session->has_ended, true);
    wake(server);
    return NULL;
}

/* ---- The accepting thread. It alone changes the chain of sessions, so it reads it without the lock. ---- */

static void dismiss_if(Session *session, SessionState state) {
    if (atomic_compare_exchange_strong(&session->state, &state, SESSION_DISMISSED))
        transport_interrupt(&session->transport);
}

/* The oldest gives way, so that clients that stall cannot lock out those that do not. */
static void limit_logins(Server *server) {
    int64_t room = MAX(server->options.max_connections, LEAST_LOGINS_AT_ONCE);
    for (Session *session = server->sessions; session != NULL; session = session->next)
        if (atomic_load(&session->state) == SESSION_LOGGING_IN && --room < 0) dismiss_if(session, SESSION_LOGGING_IN);
}

/* Signals are left to the host's own threads. Returns an errno. */
static int start_thread(Session *session) {
    pthread_attr_t attributes;
    sigset_t signals;
    int status = pthread_attr_init(&attributes);
    if (status != 0) return status;
    sigfillset(&signals);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&signals, faults[i]);
    status = pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    if (status == 0) status = pthread_attr_setsigmask_np(&attributes, &signals);
    if (status == 0) status = pthread_create(&session->thread, &attributes, run_thread, session);
    pthread_attr_destroy(&attributes);
    return status;
}

static int start_session(Server *server, int socket, const Address *peer) {
    Session *session = calloc(1, sizeof *session);
    if (session == NULL) return ENOMEM;
    session->server = server;
    session->peer = *peer;
    session->transport.socket = socket;
    struct timeval idle_time = {.tv_sec = TRANSPORT_IDLE_SECONDS};
    (void)setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &idle_time, sizeof idle_time);
    session->transport.deadline = clock_monotonic() + server->options.login_timeout * 1000;
    session->next = server->sessions;
    pthread_mutex_lock(&server->lock);
    int status = start_thread(session);
    if (status == 0) server->sessions = session;
    pthread_mutex_unlock(&server->lock);
    if (status != 0) free(session);
    return status;
}

static void accept_client(Server *server, size_t index) {
    Address peer;
    int socket = listener_accept(&server->options.listener, index, &peer);
    int status = socket < 0 ? errno : start_session(server, socket, &peer);
    if (status == 0) {
        limit_logins(server);
        return;
    }
    if (socket >= 0)
        (void)close(socket);
    else if (status == EAGAIN || status == EINTR || status == ECONNABORTED)
        return;
    server_log(server, "could not accept a client: %s", strerrordesc_np(status));
    (void)poll(NULL, 0, WATCH_MILLISECONDS); /* what has run out will not be back at once */
}

static void join_ended_sessions(Server *server) {
    for (Session **link = &server->sessions; *link != NULL;) {
        Session *session = *link;
        if (!atomic_load(&session->has_ended)) {
            link = &session->next;
            continue;
        }
        pthread_mutex_lock(&server->lock);
        *link = session->next;
        pthread_mutex_unlock(&server->lock);
        pthread_join(session->thread, NULL);
        transport_close(&session->transport);
        free(session);
    }
}

/* A client that hangs up has until the next look, so that a short statement that it did not wait for still runs.
 * The cancel is repeated at every look, as each new statement forgets it. */
static void cancel_unwanted_work(Server *server) {
    pthread_mutex_lock(&server->lock);
    for (Session *session = server->sessions; session != NULL; session = session->next) {
        if (session->connection == NULL) continue;
        SessionState state = atomic_load(&session->state);
        if (session->has_left || state == SESSION_DISMISSED)
            cancel_request(&session->connection->cancel);
        else if (state == SESSION_BUSY)
            session->has_left = transport_peer_has_left(&session->transport);
    }
    pthread_mutex_unlock(&server->lock);
}

static void wait_and_accept(Server *server) {
    const Listener *listener = &server->options.listener;
    struct pollfd watched[LISTENER_MAX_ADDRESSES + 1] = {{.fd = server->wakeup, .events = POLLIN}};
    for (size_t i = 0; i < listener->socket_count; i++)
        watched[i + 1] = (struct pollfd){.fd = listener->sockets[i], .events = POLLIN};
    if (poll(watched, listener->socket_count + 1, server->sessions != NULL ? WATCH_MILLISECONDS : -1) <= 0) return;
    eventfd_t wakeups = 0;
    if (watched[0].revents != 0) (void)eventfd_read(server->wakeup, &wakeups);
    for (size_t i = 0; i < listener->socket_count; i++)
        if (watched[i + 1].revents != 0) accept_client(server, i);
}

static void take_turn(Server *server, int64_t *next_look) {
    wait_and_accept(server);
    join_ended_sessions(server);
    int64_t now = clock_monotonic();
    if (now < *next_look) return;
    *next_look = now + (int64_t)WATCH_MILLISECONDS * 1000;
    cancel_unwanted_work(server);
    if (now < server->next_trim) return;
    (void)malloc_trim(0); /* free() keeps what lies between blocks that are in use */
    server->next_trim = now + TRIM_SECONDS * INT64_C(1000000);
}

void server_run(Server *server) {
    int64_t next_look = 0;
    while (atomic_load(&server->stop_requests) == 0) take_turn(server, &next_look);
    listener_close(&server->options.listener);
    server_log(server, "draining: waiting up to %.3g s for open transactions",
               (double)server->options.drain_timeout / 1000);
    int64_t deadline = clock_monotonic() + server->options.drain_timeout * 1000;
    while (server->sessions != NULL) {
        bool is_final = atomic_load(&server->stop_requests) > 1 || clock_monotonic() >= deadline;
        for (Session *session = server->sessions; session != NULL; session = session->next) {
            dismiss_if(session, SESSION_LOGGING_IN);
            dismiss_if(session, SESSION_IDLE);
            if (is_final) server_dismiss(session);
        }
        take_turn(server, &next_look);
    }
    server_log(server, "stopped");
}

void server_request_stop(Server *server) {
    atomic_fetch_add(&server->stop_requests, 1);
    wake(server);
}

/* ---- Opening and closing ---- */

bool server_check_options(const ServerOptions *options, Error *error) {
    if ((options->certificate == NULL) != (options->key == NULL))
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "--tls-cert and --tls-key go together");
    if (options->certificate != NULL || options->is_insecure || listener_is_loopback(&options->listener)) return true;
    return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "listening beyond loopback needs TLS (--tls-cert and --tls-key) or --insecure");
}

static bool load_mock_secret(Server *server, Error *error) {
    Arena arena = {0};
    const char *secret =
        catalog_login_secret(&(CatalogLookup){.catalog = server->engine->catalog, .arena = &arena}, error);
    bool loaded =
        secret != NULL && (SHA256((const unsigned char *)secret, strlen(secret), server->mock_secret) != NULL ||
                           error_out_of_memory(error));
    arena_free(&arena);
    return loaded;
}

static bool start(Server *server, Error *error) {
    ServerOptions *options = &server->options;
    server->wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (server->wakeup < 0)
        return error_set(error, SQLSTATE_SYSTEM_ERROR, "could not start the server: %s", strerrordesc_np(errno));
    TRY(server_check_options(options, error));
    TRY(options->certificate == NULL || tls_open(&server->tls, options->certificate, options->key, error));
    TRY(scram_make(options->administrator_password, &server->administrator, error) && load_mock_secret(server, error) &&
        listener_open(&options->listener, error));
    for (size_t i = 0; i < options->listener.socket_count; i++) {
        char address[ADDRESS_TEXT_SIZE];
        address_format(&options->listener.addresses[i], address);
        server_log(server, "listening on %s%s", address, options->certificate != NULL ? " with TLS" : "");
    }
    return true;
}

Server *server_open(Engine *engine, const ServerOptions *options, Error *error) {
    Server *server = memory_alloc(1, sizeof *server, error);
    TRY(server);
    *server = (Server){.engine = engine, .options = *options, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (start(server, error)) return server;
    server_close(server);
    return NULL;
}

const Address *server_address(const Server *server) { return &server->options.listener.addresses[0]; }

void server_close(Server *server) {
    if (server == NULL) return;
    listener_close(&server->options.listener);
    tls_close(&server->tls);
    if (server->wakeup >= 0) (void)close(server->wakeup);
    pthread_mutex_destroy(&server->lock);
    OPENSSL_cleanse(server, sizeof *server);
    free(server);
}
