/* source/libpq/link.c: sends statements, waits for their results, and gives up on them. */
#include "source/libpq/link.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

/* In microseconds. A cancel request costs the server a process, so a statement first gets a moment to end by itself. */
enum { GRACE_TIME = 2000, CLEAN_UP_TIME = 2000000 };

static bool socket_is_ready(const Link *link, short events, int milliseconds) {
    struct pollfd socket = {PQsocket(link->pg), events, 0};
    if (socket.fd < 0) return true; /* the next libpq call says why */
    if (link->server->needs_quick_acks) setsockopt(socket.fd, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
    return poll(&socket, 1, milliseconds) > 0;
}

bool link_wait(Link *link, short events, Error *error) {
    const Source *source = link->base.source;
    while (!socket_is_ready(link, events, CANCEL_POLL_MILLISECONDS)) {
        TRY(cancel_check(link->base.environment->cancel, error));
        if (link->deadline == 0 || clock_monotonic() < link->deadline) continue;
        link->base.is_broken = true;
        return error_set(error, SQLSTATE_UNABLE_TO_CONNECT,
                         "could not connect to source \"%s\" (%s): no answer in %lld ms", source->name,
                         source->display_uri, (long long)source->settings.connect_timeout);
    }
    return true;
}

static void report_lost(Link *link, const char *reason, Error *error) {
    link->base.is_broken = true;
    error_write(error, 0, SQLSTATE_CONNECTION_FAILURE, "lost the connection to source \"%s\": %.*s",
                link->base.source->name, (int)strcspn(reason, "\n"), reason);
}

void link_report_lost(Link *link, Error *error) { report_lost(link, PQerrorMessage(link->pg), error); }

void link_report_garbled(Link *link, Error *error) {
    link->base.is_broken = true;
    error_write(error, 0, SQLSTATE_PROTOCOL_VIOLATION, "source \"%s\" sent an answer of an unexpected form",
                link->base.source->name);
}

static const char *translate_sqlstate(const Link *link, const char *code) {
    static const char *const standard_classes[] = {"21", "22", "23", "40", "57"};
    if (!link->server->has_own_sqlstates) return code;
    const char *listed = dialect_sqlstate(link->base.source->dialect, code);
    for (size_t i = 0; listed == NULL && i < COUNT_OF(standard_classes); i++) {
        if (text_starts_with(text_of(code), standard_classes[i])) return code;
    }
    return listed != NULL ? listed : SQLSTATE_SOURCE_ERROR;
}

/* An error about data reads as it would had Weir raised it. Any other says which source did. */
static void report_result(Link *link, const PGresult *result, Error *error) {
    const char *code = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const char *severity = PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED);
    if (code == NULL || primary == NULL || (severity != NULL && !string_equal(severity, "ERROR"))) {
        report_lost(link, primary != NULL ? primary : PQerrorMessage(link->pg), error);
        return;
    }
    const char *end = link->server->message_end != NULL ? strstr(primary, link->server->message_end) : NULL;
    Text message = {primary, end != NULL ? (size_t)(end - primary) : strlen(primary)};
    code = translate_sqlstate(link, code);
    if (code[0] == '2' && code[1] >= '1' && code[1] <= '3') {
        error_write(error, 0, code, "%.*s", TEXT_ARGS(message));
    } else {
        error_write(error, 0, code, "source \"%s\": %.*s", link->base.source->name, TEXT_ARGS(message));
    }
    if (link->server->message_end != NULL) return;
    const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    if (detail != NULL) error_write_detail(error, "%s", detail);
    if (hint != NULL) error_write_hint(error, "%s", hint);
}

/* Takes a result that has arrived, and notes what is still to come. */
static PGresult *take_result(Link *link) {
    PGresult *result = PQgetResult(link->pg);
    ExecStatusType status = result != NULL ? PQresultStatus(result) : PGRES_COMMAND_OK;
    bool ends_pipeline = status == PGRES_PIPELINE_SYNC && --link->pending_syncs == 0;
    if (ends_pipeline && !PQexitPipelineMode(link->pg)) link->base.is_broken = true;
    link->is_busy =
        (result != NULL && !ends_pipeline) || (link->pending_syncs > 0 && PQstatus(link->pg) == CONNECTION_OK);
    link->in_copy = status == PGRES_COPY_OUT;
    link->in_load = status == PGRES_COPY_IN;
    return result;
}

/* Drops the results that have arrived. False if one was an error. */
static bool discard_received(Link *link) {
    bool is_clean = true;
    while (link->is_busy && PQstatus(link->pg) == CONNECTION_OK) {
        if (link->in_load && PQputCopyEnd(link->pg, "abandoned") != 1) break;
        link->in_load = false;
        if (link->in_copy) {
            char *row = NULL;
            int length = PQgetCopyData(link->pg, &row, true);
            PQfreemem(row);
            if (length == 0) break;
            link->in_copy = length > 0;
            continue;
        }
        if (PQisBusy(link->pg)) break;
        PGresult *result = take_result(link);
        is_clean = is_clean && (result == NULL || PQresultStatus(result) != PGRES_FATAL_ERROR);
        PQclear(result);
    }
    return is_clean;
}

/* Drops results until the last or the deadline. False if one was an error. */
static bool discard_until(Link *link, int64_t deadline) {
    bool is_clean = discard_received(link);
    for (int64_t left; link->is_busy && (left = deadline - clock_monotonic()) > 0;) {
        short events = PQflush(link->pg) > 0 ? POLLIN | POLLOUT : POLLIN;
        if (socket_is_ready(link, events, (int)(left / 1000) + 1) && !PQconsumeInput(link->pg)) break;
        is_clean = discard_received(link) && is_clean;
    }
    if (PQstatus(link->pg) != CONNECTION_OK) link->base.is_broken = true;
    return is_clean;
}

void link_clean_up(Link *link, const char *sql) {
    link->is_busy = PQsendQuery(link->pg, sql);
    if (!link->is_busy || !discard_until(link, clock_monotonic() + CLEAN_UP_TIME) || link->is_busy) {
        link->base.is_broken = true;
    }
}

/* A transaction that fails outside the guard stays failed, until its owner rolls it back. */
static void recover(Link *link) {
    if (link->base.is_broken || !link->is_guarded || PQtransactionStatus(link->pg) != PQTRANS_INERROR) return;
    link_clean_up(link, "ROLLBACK TO " LINK_GUARD);
}

void link_abandon(Link *link) {
    if (!link->is_busy || link->base.is_broken) return;
    discard_until(link, clock_monotonic() + GRACE_TIME);
    if (link->is_busy && !link->base.is_broken) {
        /* An unconfirmed request could yet arrive, and stop some later statement. */
        int64_t deadline = clock_monotonic() + CLEAN_UP_TIME;
        bool is_confirmed = link_send_cancel(link, deadline);
        if (is_confirmed) discard_until(link, deadline);
        if (!is_confirmed || link->is_busy) link->base.is_broken = true;
    }
    recover(link);
}

static bool wait_or_abandon(Link *link, short events, Error *error) {
    if (link_wait(link, events, error)) return PQconsumeInput(link->pg) || link_lost(link, error);
    link_abandon(link);
    return false;
}

bool link_receive(Link *link, Error *error) { return wait_or_abandon(link, POLLIN, error); }

bool link_sent(Link *link, int status, Error *error) {
    if (!status) return link_lost(link, error);
    link->is_busy = true;
    while ((status = PQflush(link->pg)) > 0) TRY(wait_or_abandon(link, POLLIN | POLLOUT, error));
    return status == 0 || link_lost(link, error);
}

bool link_next_result(Link *link, PGresult **out, Error *error) {
    *out = NULL;
    while (PQisBusy(link->pg)) TRY(link_receive(link, error));
    PGresult *result = take_result(link);
    if (result == NULL && PQstatus(link->pg) != CONNECTION_OK) return link_lost(link, error);
    if (result == NULL ||
        (PQresultStatus(result) != PGRES_FATAL_ERROR && PQresultStatus(result) != PGRES_BAD_RESPONSE)) {
        *out = result;
        return true;
    }
    report_result(link, result, error);
    PQclear(result);
    if (link->base.is_broken) return false;
    discard_until(link, clock_monotonic() + CLEAN_UP_TIME);
    if (link->is_busy) link->base.is_broken = true;
    recover(link);
    return false;
}

static void clear_result(void *result) { PQclear(result); }

bool link_query(Link *link, const char *sql, Arena *arena, const PGresult **results, size_t count, Error *error) {
    TRY(link_sent(link, PQsendQuery(link->pg, sql), error));
    size_t kept = 0;
    for (PGresult *result; link->is_busy;) {
        TRY(link_next_result(link, &result, error));
        if (kept == count || PQresultStatus(result) != PGRES_TUPLES_OK) {
            PQclear(result);
            if (link->in_copy || link->in_load) return link_garbled(link, error);
        } else if (arena_defer(arena, clear_result, result, error)) {
            results[kept++] = result;
        } else {
            link_abandon(link);
            return false;
        }
    }
    return kept == count || link_garbled(link, error);
}
