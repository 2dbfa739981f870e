/* All that a client sends, from its first byte. The guest logs in without a proof; other users go through SCRAM. */
#include <sys/socket.h>
#include <unistd.h>

#include "fuzz/statements.h"
#include "wire/session.h"

enum { SOCKET_ROOM = 64 * 1024, PATIENCE_MICROSECONDS = 100 * 1000 };

static Server server = {.lock = PTHREAD_MUTEX_INITIALIZER, .options = {.max_connections = 1, .slow_statement = -1}};
static bool is_guest;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming): the linker's
 * names */
__typeof__(sasl_exchange) __real_sasl_exchange, __wrap_sasl_exchange;
__typeof__(sasl_mock_verifier) __real_sasl_mock_verifier, __wrap_sasl_mock_verifier;
__typeof__(send) __wrap_send;

bool __wrap_sasl_mock_verifier(const unsigned char secret[SCRAM_KEY_SIZE], const char *user, ScramVerifier *out,
                               Error *error) {
    is_guest = string_equal(user, GUEST);
    return __real_sasl_mock_verifier(secret, user, out, error);
}

bool __wrap_sasl_exchange(Transport *transport, const ScramVerifier *verifier, Text end_point, Arena *arena,
                          bool *is_proven, Error *error) {
    *is_proven = is_guest;
    return is_guest || __real_sasl_exchange(transport, verifier, end_point, arena, is_proven, error);
}

/* Nobody reads the replies. */
ssize_t __wrap_send(int socket, const void *bytes, size_t length, int flags) { return (ssize_t)length; }
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming) */

static void check_log(const char *line) {
    /* A client's own text may follow the connection's number, but never comes before it. */
    if (line[0] != '[' || !text_starts_with(text_of(strchr(line, ']')), "] error " SQLSTATE_INTERNAL_ERROR)) return;
    (void)fprintf(stderr, "%s\n", line);
    abort();
}

/* As the server does for a client that has hung up. */
static void *cancel_long_statements(void *unused) {
    for (;;) {
        usleep(PATIENCE_MICROSECONDS);
        pthread_mutex_lock(&server.lock);
        if (server.sessions != NULL && server.sessions->connection != NULL)
            cancel_request(&server.sessions->connection->cancel);
        pthread_mutex_unlock(&server.lock);
    }
}

static void start_server(void) {
    Error error;
    pthread_t watch;
    server.engine = shared_engine();
    server.options.log = check_log;
    require(scram_make("x", &server.administrator, &error), &error);
    if (pthread_create(&watch, NULL, cancel_long_statements, NULL) != 0) abort();
}

static void set_session(Session *session) {
    pthread_mutex_lock(&server.lock);
    server.sessions = session;
    server.connection_count = 0;
    pthread_mutex_unlock(&server.lock);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int ends[2];
    if (size > SOCKET_ROOM) return 0;
    if (server.engine == NULL) start_server();
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || write(ends[1], data, size) != (ssize_t)size) abort();
    (void)close(ends[1]);
    Session session = {.server = &server, .transport = {.socket = ends[0]}};
    server.options.is_insecure = true; /* a socket pair has no address */
    set_session(&session);
    session_run(&session);
    set_session(NULL);
    connection_close(session.connection);
    transport_close(&session.transport);
    return 0;
}
