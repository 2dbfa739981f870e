/* source/libpq/connect.c: opens and closes a link. */
#include <poll.h>

#include "base/memory.h"
#include "source/libpq/link.h"

enum { TRUSTED_MICROSECONDS = 1000 };

/* libpq would print them. */
static void ignore_notice(void *context, const PGresult *notice) {}

static bool cannot_connect(const Link *link, const char *reason, Error *error) {
    const Source *source = link->base.source;
    return error_set(error, SQLSTATE_UNABLE_TO_CONNECT, "could not connect to source \"%s\" (%s): %.*s", source->name,
                     source->display_uri, (int)strcspn(reason, "\n"), reason);
}

static bool start(Link *link, Error *error) {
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
    const char *keywords[] = {"fallback_application_name", "keepalives_idle", "dbname",
                              "client_encoding",           "password",        NULL};
    const char *values[] = {"weir", "60", uri, "UTF8", password, NULL};
    link->pg = PQconnectStartParams(keywords, values, true);
    if (link->pg == NULL) return error_out_of_memory(error);
    PQsetNoticeReceiver(link->pg, ignore_notice, NULL);
    return true;
}

static bool handshake(Link *link, Error *error) {
    PostgresPollingStatusType status =
        PQstatus(link->pg) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    while (status != PGRES_POLLING_OK) {
        if (status == PGRES_POLLING_FAILED) return cannot_connect(link, PQerrorMessage(link->pg), error);
        TRY(link_wait(link, status == PGRES_POLLING_READING ? POLLIN : POLLOUT, error));
        status = PQconnectPoll(link->pg);
    }
    return PQsetnonblocking(link->pg, true) == 0 || cannot_connect(link, PQerrorMessage(link->pg), error);
}

SourceConnection *link_connect(Source *source, Environment *environment, const LinkServer *server, LinkSetup *setup,
                               Error *error) {
    Link *link = memory_alloc(1, sizeof *link, error);
    TRY(link);
    link->base = (SourceConnection){.source = source, .environment = environment};
    link->server = server;
    link->deadline = clock_monotonic() + source->settings.connect_timeout * 1000;
    if (start(link, error) && handshake(link, error) && setup(link, error)) {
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
    if (clock_monotonic() - ((Link *)base)->answered_at < TRUSTED_MICROSECONDS) return true;
    struct pollfd socket = {PQsocket(((Link *)base)->pg), POLLIN, 0};
    return socket.fd >= 0 && poll(&socket, 1, 0) == 0;
}
