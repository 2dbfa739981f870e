/* source/libpq/connect.c: opens and closes a link. */
#include <poll.h>

#include "base/memory.h"
#include "source/libpq/link.h"

enum { TRUSTED_MICROSECONDS = 1000 };
#define DEFAULT_PORT "5432"

/* libpq would print them. */
static void ignore_notice(void *context, const PGresult *notice) {}

/* libpq gives the SQLSTATE of a refused login only inside a verbose message, as in "FATAL:  53300: sorry". */
static bool cannot_connect(const Link *link, Error *error) {
    const Source *source = link->base.source;
    const char *reason = PQerrorMessage(link->pg);
    Text before = {reason, strcspn(reason, "\n")}, after = {"", 0};
    const char *mark = memmem(before.data, before.length, ":  ", 3);
    const char *code = mark != NULL ? mark + 3 : "";
    if (strspn(code, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == 5 && code[5] == ':' && code[6] == ' ') {
        after = text_slice(before, (size_t)(code + 7 - reason), before.length);
        before.length = (size_t)(code - reason);
    }
    bool is_full = strstr(reason, ":  " SQLSTATE_TOO_MANY_CONNECTIONS ": ") != NULL;
    return error_set(error, is_full ? SQLSTATE_TOO_MANY_CONNECTIONS : SQLSTATE_UNABLE_TO_CONNECT,
                     "could not connect to source \"%s\" (%s): %.*s%.*s", source->name, source->display_uri,
                     TEXT_ARGS(before), TEXT_ARGS(after));
}

/* The servers that are left to try, as libpq's lists with commas. A NULL one is as the URI has it. */
typedef struct Hosts {
    const char *names, *addresses, *ports;
} Hosts;

static bool start(Link *link, Hosts hosts, Error *error) {
    const Source *source = link->base.source;
    const char *variable = source->settings.password_env;
    const char *password = variable != NULL ? getenv(variable) : NULL;
    if (variable != NULL && password == NULL) {
        return error_set(error, SQLSTATE_UNABLE_TO_CONNECT,
                         "could not connect to source \"%s\": environment variable \"%s\" is not set", source->name,
                         variable);
    }
    const char *uri = link_libpq_uri(source->uri, &link->arena, error);
    TRY(uri);
    /* The URI overrides what comes before it. Keepalives find a peer that has vanished. */
    const char *keywords[] = {"fallback_application_name",
                              "keepalives_idle",
                              "keepalives_interval",
                              "keepalives_count",
                              "dbname",
                              "client_encoding",
                              "password",
                              "host",
                              "hostaddr",
                              "port",
                              NULL};
    const char *values[] = {"weir",          "15",        "5", "3", uri, "UTF8", password, hosts.names,
                            hosts.addresses, hosts.ports, NULL};
    PQfinish(link->pg);
    link->pg = PQconnectStartParams(keywords, values, true);
    if (link->pg == NULL) return error_out_of_memory(error);
    PQsetNoticeReceiver(link->pg, ignore_notice, NULL);
    PQsetErrorVerbosity(link->pg, PQERRORS_VERBOSE);
    return true;
}

static bool handshake(Link *link, Error *error) {
    PostgresPollingStatusType status =
        PQstatus(link->pg) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    link->base.is_broken = false;
    link->deadline = clock_monotonic() + link->base.source->settings.connect_timeout * 1000;
    while (status != PGRES_POLLING_OK) {
        if (status == PGRES_POLLING_FAILED) return cannot_connect(link, error);
        TRY(link_wait(link, status == PGRES_POLLING_READING ? POLLIN : POLLOUT, error));
        status = PQconnectPoll(link->pg);
    }
    PQsetErrorVerbosity(link->pg, PQERRORS_DEFAULT);
    return PQsetnonblocking(link->pg, true) == 0 || cannot_connect(link, error);
}

static void free_options(void *options) { PQconninfoFree(options); }

/* NULL if it has only one item. */
static const char *rest_of_list(const PQconninfoOption *options, const char *keyword) {
    const char *comma = strchr(link_option(options, keyword), ',');
    return comma != NULL && comma[1] != '\0' ? comma + 1 : NULL;
}

/* Connecting without blocking, libpq moves on from a server that refuses, but never from one that says nothing. */
static bool reach_server(Link *link, Error *error) {
    for (Hosts hosts = {0};;) {
        TRY(start(link, hosts, error));
        if (handshake(link, error)) return true;
        PQconninfoOption *options = link->base.is_broken ? PQconninfo(link->pg) : NULL;
        TRY(options && arena_defer(&link->arena, free_options, options, error));
        const char *ports = rest_of_list(options, "port");
        hosts = (Hosts){rest_of_list(options, "host"), rest_of_list(options, "hostaddr"), ports};
        if (ports == NULL && strchr(link_option(options, "port"), ',') != NULL) hosts.ports = DEFAULT_PORT;
        TRY(hosts.names != NULL || hosts.addresses != NULL);
    }
}

SourceConnection *link_connect(Source *source, Environment *environment, const LinkServer *server, LinkSetup *setup,
                               Error *error) {
    Link *link = memory_alloc(1, sizeof *link, error);
    TRY(link);
    link->base = (SourceConnection){.source = source, .environment = environment};
    link->server = server;
    if (reach_server(link, error) && setup(link, error)) {
        link->deadline = 0;
        return &link->base;
    }
    link_disconnect(&link->base);
    return NULL;
}

void link_disconnect(SourceConnection *base) {
    Link *link = (Link *)base;
    PQfinish(link_pg(link));
    arena_free(&link->arena);
    free(link);
}

/* A server sends an idle connection little but its farewell. One that has only just answered is taken on trust. */
bool link_is_alive(SourceConnection *base) {
    const Link *link = (Link *)base;
    if (link->was_cancelled && link->server->keeps_cancels) return false;
    if (clock_monotonic() - link->answered_at < TRUSTED_MICROSECONDS) return true;
    struct pollfd socket = {PQsocket(link->pg), POLLIN, 0};
    return socket.fd >= 0 && poll(&socket, 1, 0) == 0;
}
