/* source/libpq/link.c: sends statements, waits for their results, and gives up on them. */
#include "source/libpq/link.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/time.h>

static bool socket_is_ready(const Link *link, short events, int milliseconds) {
    struct pollfd socket = {PQsocket(link->pg), events, 0};
    if (socket.fd < 0) return true; /* the next libpq call says why */
    if (link->server->needs_quick_acks) setsockopt(socket.fd, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
    return poll(&socket, 1, milliseconds) > 0;
}

void link_set_blocking(Link *link, bool is_blocking) {
    if (link->is_blocking == is_blocking) return;
    int socket = PQsocket(link->pg);
    struct timeval patience = {.tv_usec = CANCEL_POLL_MILLISECONDS * 1000L};
    if (is_blocking && setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0) return;
    if (ioctl(socket, FIONBIO, &(int){!is_blocking}) == 0) link->is_blocking = is_blocking;
}

bool link_wait(Link *link, short events, Error *error) {
    const Source *source = link->base.source;
    for (int64_t silent_since = 0; !socket_is_ready(link, events, CANCEL_POLL_MILLISECONDS);) {
        TRY(cancel_check(link->base.environment->cancel, error));
        if (silent_since == 0) silent_since = clock_monotonic() - CANCEL_POLL_MILLISECONDS * INT64_C(1000);
        if (link->base.patience > 0 && clock_monotonic() - silent_since >= link->base.patience * 1000)
            return source_fail_silent(&link->base, error);
        if (link->deadline == 0 || clock_monotonic() < link->deadline) continue;
        link->base.is_broken = true;
        return error_set(error, SQLSTATE_UNABLE_TO_CONNECT,
                         "could not connect to source \"%s\" (%s): no answer in %lld ms", source->name,
                         source->display_uri, (long long)source->settings.connect_timeout);
    }
    return true;
}

void link_report_lost_because(Link *link, const char *reason, Error *error) {
    link->base.is_broken = true;
    error_write(error, 0, SQLSTATE_CONNECTION_FAILURE, "lost the connection to source \"%s\": %.*s",
                link->base.source->name, (int)strcspn(reason, "\n"), reason);
}

void link_report_lost(Link *link, Error *error) { link_report_lost_because(link, PQerrorMessage(link->pg), error); }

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
void link_report_fault(Link *link, const LinkFault *fault, Error *error) {
    const char *code = fault->code, *primary = fault->message;
    if (code == NULL || primary == NULL || (fault->severity != NULL && !string_equal(fault->severity, "ERROR"))) {
        link_report_lost_because(link, primary != NULL ? primary : PQerrorMessage(link->pg), error);
        return;
    }
    const char *end = link->server->message_end != NULL ? strstr(primary, link->server->message_end) : NULL;
    Text message = {primary, end != NULL ? (size_t)(end - primary) : strlen(primary)};
    code = translate_sqlstate(link, code);
    if (string_equal(code, SQLSTATE_QUERY_CANCELED)) { /* the answer to a cancel of ours is discarded unread */
        source_fail_stopped(&link->base, message, error);
        return;
    }
    if (text_starts_with(text_of(code), "08") && link->server->has_own_sqlstates) link->base.is_broken = true;
    if (code[0] == '2' && code[1] >= '1' && code[1] <= '3') {
        error_write(error, 0, code, "%.*s", TEXT_ARGS(message));
    } else {
        error_write(error, 0, code, "source \"%s\": %.*s", link->base.source->name, TEXT_ARGS(message));
    }
    if (link->server->message_end != NULL) return;
    if (fault->detail != NULL) error_write_detail(error, "%s", fault->detail);
    if (fault->hint != NULL) error_write_hint(error, "%s", fault->hint);
}

static void report_result(Link *link, const PGresult *result, Error *error) {
    LinkFault fault = {.severity = PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED),
                       .code = PQresultErrorField(result, PG_DIAG_SQLSTATE),
                       .message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY),
                       .detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL),
                       .hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT)};
    link_report_fault(link, &fault, error);
}

/* Takes a result that has arrived, and notes what is still to come. */
static PGresult *take_result(Link *link) {
    PGresult *result = PQgetResult(link->pg);
    ExecStatusType status = result != NULL ? PQresultStatus(result) : PGRES_COMMAND_OK;
    bool ends_pipeline = status == PGRES_PIPELINE_SYNC && --link->pending_syncs == 0;
    if (ends_pipeline && !PQexitPipelineMode(link->pg)) link->base.is_broken = true;
    link->is_busy =
        (result != NULL && !ends_pipeline) || (link->pending_syncs > 0 && PQstatus(link->pg) == CONNECTION_OK);
    link->in_load = status == PGRES_COPY_IN;
    return result;
}

/* Drops the results that have arrived. False if one was an error. */
static bool discard_received(Link *link) {
    bool is_clean = true;
    while (link->is_busy && PQstatus(link->pg) == CONNECTION_OK) {
        if (link->in_load && PQputCopyEnd(link->pg, "abandoned") != 1) break;
        link->in_load = false;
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
    link->is_busy = PQsendQuery(link_pg(link), sql);
    if (!link->is_busy || !discard_until(link, clock_monotonic() + LINK_CLEAN_UP_TIME) || link->is_busy) {
        link->base.is_broken = true;
    }
}

void link_return_to_guard(Link *link) {
    if (!link->base.is_broken && link->is_guarded) link_clean_up(link, "ROLLBACK TO " LINK_GUARD);
}

static void recover(Link *link) {
    if (PQtransactionStatus(link->pg) == PQTRANS_INERROR) link_return_to_guard(link);
}

void link_stop(Link *link, const bool *is_busy, LinkDiscard *discard, void *reader) {
    discard(reader, clock_monotonic() + LINK_GRACE_TIME);
    /* A request that overtakes its statement has no effect, so it is repeated. An unconfirmed one could yet arrive,
     * and stop some later statement. */
    for (int64_t deadline = clock_monotonic() + LINK_CLEAN_UP_TIME; *is_busy && !link->base.is_broken;) {
        if (clock_monotonic() >= deadline || !link_send_cancel(link, deadline))
            link->base.is_broken = true;
        else
            discard(reader, MIN(deadline, clock_monotonic() + LINK_CLEAN_UP_TIME / 8));
    }
}

static void discard_results(void *link, int64_t deadline) { discard_until(link, deadline); }

void link_abandon(Link *link) {
    if (!link->is_busy || link->base.is_broken) return;
    link_stop(link, &link->is_busy, discard_results, link);
    recover(link);
}

static bool wait_or_abandon(Link *link, short events, Error *error) {
    if (link_wait(link, events, error)) return PQconsumeInput(link->pg) || link_lost(link, error);
    link_abandon(link);
    return false;
}

bool link_sent(Link *link, int status, Error *error) {
    if (!status) return link_lost(link, error);
    link->is_busy = true;
    while ((status = PQflush(link->pg)) > 0) TRY(wait_or_abandon(link, POLLIN | POLLOUT, error));
    return status == 0 || link_lost(link, error);
}

bool link_next_result(Link *link, PGresult **out, Error *error) {
    *out = NULL;
    while (PQisBusy(link->pg)) TRY(wait_or_abandon(link, POLLIN, error));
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
    discard_until(link, clock_monotonic() + LINK_CLEAN_UP_TIME);
    if (link->is_busy) link->base.is_broken = true;
    recover(link);
    return false;
}

static void clear_result(void *result) { PQclear(result); }

bool link_query(Link *link, const char *sql, Arena *arena, const PGresult **results, size_t count, Error *error) {
    TRY(link_sent(link, PQsendQuery(link_pg(link), sql), error));
    size_t kept = 0;
    for (PGresult *result; link->is_busy;) {
        TRY(link_next_result(link, &result, error));
        if (kept == count || PQresultStatus(result) != PGRES_TUPLES_OK) {
            bool is_copy_out = PQresultStatus(result) == PGRES_COPY_OUT;
            PQclear(result);
            if (link->in_load || is_copy_out) return link_garbled(link, error);
        } else if (arena_defer(arena, clear_result, result, error)) {
            results[kept++] = result;
        } else {
            link_abandon(link);
            return false;
        }
    }
    return kept == count || link_garbled(link, error);
}
