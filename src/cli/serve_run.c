/* cli/serve_run.c: hosts the server: gives it a password, a log and the signals that stop it. */
#include "cli/serve_run.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <time.h>

#include "api/handles.h"

enum { PASSWORD_LENGTH = 24 };

static Server *_Atomic running_server; /* for the signal handler */

static void request_stop(int signal_number) {
    int saved = errno;
    Server *server = running_server;
    if (server != NULL) server_request_stop(server);
    errno = saved;
}

static void catch_signals(void) {
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    (void)sigaction(SIGTERM, &action, NULL);
    (void)sigaction(SIGINT, &action, NULL);
    (void)signal(SIGPIPE, SIG_IGN); /* whoever reads the log may go away */
}

static void write_log(const char *line) {
    struct timespec now;
    struct tm fields;
    char stamp[32] = "";
    clock_gettime(CLOCK_REALTIME, &now);
    if (gmtime_r(&now.tv_sec, &fields) != NULL) (void)strftime(stamp, sizeof stamp, "%Y-%m-%d %H:%M:%S", &fields);
    (void)fprintf(stderr, "%s.%03ld UTC %s\n", stamp, now.tv_nsec / 1000000, line);
}

/* Each client needs a descriptor, and the usual soft limit is 1,024. */
static void raise_file_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    (void)setrlimit(RLIMIT_NOFILE, &limit);
}

/* 120 random bits, in characters that a URI takes as they are. */
static bool make_up_password(char password[PASSWORD_LENGTH + 1], Error *error) {
    static const char alphabet[] = "abcdefghijkmnpqrstuvwxyz23456789";
    unsigned char bytes[PASSWORD_LENGTH];
    if (getentropy(bytes, sizeof bytes) != 0)
        return error_set(error, SQLSTATE_SYSTEM_ERROR, "could not make up a password: %s", strerror(errno));
    for (size_t i = 0; i < PASSWORD_LENGTH; i++) password[i] = alphabet[bytes[i] % (sizeof alphabet - 1)];
    password[PASSWORD_LENGTH] = '\0';
    return true;
}

static bool announce_password(const Server *server, const char *password, Error *error) {
    char address[ADDRESS_TEXT_SIZE];
    address_format(server_address(server), address);
    (void)printf("WEIR_PASSWORD is not set, so this run has a password of its own. Connect with:\n\n"
                 "    psql postgresql://%s:%s@%s/%s\n\n",
                 ENGINE_ADMINISTRATOR, password, address, ENGINE_DATABASE);
    return fflush(stdout) == 0 ||
           error_set(error, SQLSTATE_IO_ERROR, "could not print the password: %s", strerror(errno));
}

void serve_set_limits(weir_conn *owner, int64_t memory_bytes, int64_t file_bytes) {
    Budget *budget = &owner->engine->budget;
    if (memory_bytes > 0) budget->memory_limit = (size_t)memory_bytes;
    budget->file_limit = (uint64_t)file_bytes;
}

bool serve_run(weir_conn *owner, ServerOptions options, Error *error) {
    char made_up[PASSWORD_LENGTH + 1];
    const char *given = getenv("WEIR_PASSWORD");
    bool is_given = given != NULL && given[0] != '\0';
    TRY(is_given || make_up_password(made_up, error));
    options.administrator_password = is_given ? given : made_up;
    options.log = write_log;
    raise_file_limit();
    /* It would show as a client, and keep the locks of a transaction that the setup has left open. */
    connection_close(owner->connection);
    owner->connection = NULL;

    /* A signal that comes between listening and running must still stop it in good order. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    catch_signals();
    Server *server = server_open(owner->engine, &options, error);
    running_server = server;
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    bool started = server != NULL && (is_given || announce_password(server, made_up, error));
    if (started) server_run(server);
    running_server = NULL;
    server_close(server);
    return started;
}
