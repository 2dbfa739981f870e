/* api/gateway.c: connects to a gateway, waits for its results, and passes on its errors, notices and COPY data. */
#include "api/gateway.h"

#include <poll.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/utf8.h"
#include "source/libpq/link.h"

enum { COPY_PIECE_BYTES = 256 << 10 };

static const char *field(const PGresult *result, int code) {
    const char *text = PQresultErrorField(result, code);
    return text != NULL ? text : "";
}

static void pass_notice(void *context, const PGresult *notice) {
    Gateway *gateway = context;
    const Connection *mirror = gateway->mirror;
    if (string_equal(field(notice, PG_DIAG_SQLSTATE), NOT_NULL_NOTICE)) {
        (void)snprintf(gateway->not_null, sizeof gateway->not_null, "%s", field(notice, PG_DIAG_MESSAGE_PRIMARY));
        return;
    }
    if (mirror->on_notice == NULL) return;
    mirror->on_notice(mirror->notice_context, field(notice, PG_DIAG_SEVERITY), field(notice, PG_DIAG_SQLSTATE),
                      field(notice, PG_DIAG_MESSAGE_PRIMARY));
}

static bool fail_in_libpq(const Gateway *gateway, const char *sqlstate, const char *what, Error *error) {
    const char *reason = PQerrorMessage(gateway->pg);
    return error_set(error, sqlstate, "%s the gateway: %.*s", what, (int)strcspn(reason, "\n"), reason);
}

static bool fail_lost(const Gateway *gateway, Error *error) {
    bool is_lost = PQstatus(gateway->pg) != CONNECTION_OK;
    return fail_in_libpq(gateway, SQLSTATE_CONNECTION_FAILURE, is_lost ? "lost the connection to" : "could not talk to",
                         error);
}

static bool connect_to(Gateway *gateway, const char *uri, Error *error) {
    /* Checked first, as libpq's own complaint about a URI may quote its password. */
    Arena arena = {0};
    SourceAddress address = {0};
    bool is_valid = link_parse_uri(uri, &arena, &address, error);
    arena_free(&arena);
    TRY(is_valid);
    const char *keywords[] = {"fallback_application_name", "dbname", "client_encoding", NULL};
    const char *values[] = {"libweir", uri, "UTF8", NULL};
    gateway->pg = PQconnectdbParams(keywords, values, true);
    if (gateway->pg == NULL) return error_out_of_memory(error);
    PQsetNoticeReceiver(gateway->pg, pass_notice, gateway);
    if (PQstatus(gateway->pg) == CONNECTION_OK) return true;
    /* libpq keeps no SQLSTATE from a failed login. */
    bool is_refused = PQconnectionNeedsPassword(gateway->pg) ||
                      strstr(PQerrorMessage(gateway->pg), "password authentication failed") != NULL;
    return fail_in_libpq(gateway, is_refused ? SQLSTATE_INVALID_PASSWORD : SQLSTATE_UNABLE_TO_CONNECT,
                         "could not connect to", error);
}

static bool ask_for_nullability(Gateway *gateway, Error *error) {
    const char *sql = "SET weir.report_not_null = on";
    return gateway_start(gateway, sql, error) && gateway_sent(gateway, PQsendQuery(gateway->pg, sql), error) &&
           gateway_finish(gateway, error);
}

Gateway *gateway_open(const char *uri, Connection *mirror, Error *error) {
    Gateway *gateway = memory_alloc(1, sizeof *gateway, error);
    TRY(gateway);
    gateway->mirror = mirror;
    if (connect_to(gateway, uri, error) && ask_for_nullability(gateway, error)) return gateway;
    gateway_close(gateway);
    return NULL;
}

void gateway_close(Gateway *gateway) {
    if (gateway == NULL) return;
    PQfinish(gateway->pg);
    free(gateway);
}

int gateway_transaction_status(const Gateway *gateway) {
    PGTransactionStatusType status = PQtransactionStatus(gateway->pg);
    switch (status == PQTRANS_ACTIVE ? gateway->status : status) {
    case PQTRANS_IDLE: return WEIR_IDLE;
    case PQTRANS_INTRANS: return WEIR_IN_TRANSACTION;
    case PQTRANS_INERROR: return WEIR_IN_FAILED_TRANSACTION;
    default: return WEIR_DISCONNECTED;
    }
}

/* Values come as text, which must be read under the settings that it was written with. */
static bool follow_settings(Gateway *gateway, Error *error) {
    static const char *const names[] = {"TimeZone", "DateStyle", "IntervalStyle"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *theirs = PQparameterStatus(gateway->pg, names[i]), *ours = settings_get(gateway->mirror, names[i]);
        if (theirs != NULL && (ours == NULL || !string_equal(theirs, ours)))
            TRY(settings_set_default(gateway->mirror, names[i], theirs, error));
    }
    return true;
}

bool gateway_start(Gateway *gateway, const char *sql, Error *error) {
    gateway->sql = sql;
    gateway->status = PQtransactionStatus(gateway->pg);
    gateway->is_cancelling = false;
    gateway->not_null[0] = '\0';
    return follow_settings(gateway, error);
}

bool gateway_sent(Gateway *gateway, int status, Error *error) { return status != 0 || fail_lost(gateway, error); }

/* It returns once the gateway has acted on the request, which therefore cannot stop a later statement. */
static void send_cancel(Gateway *gateway) {
    char ignored[256];
    PGcancel *cancel = PQgetCancel(gateway->pg);
    if (cancel != NULL) (void)PQcancel(cancel, ignored, sizeof ignored);
    PQfreeCancel(cancel);
    gateway->is_cancelling = true;
}

static void attend_to_application(Gateway *gateway) {
    Cancel *cancel = &gateway->mirror->cancel;
    cancel->heartbeat(cancel->context);
    if (atomic_load(&cancel->requested) && atomic_exchange(&cancel->requested, false)) send_cancel(gateway);
}

/* False if the connection is lost. A cancel is repeated, as it does nothing if it overtakes its statement. */
static bool receive(Gateway *gateway) {
    attend_to_application(gateway);
    struct pollfd socket = {PQsocket(gateway->pg), POLLIN, 0};
    if (socket.fd >= 0 && poll(&socket, 1, CANCEL_POLL_MILLISECONDS) == 0 && gateway->is_cancelling)
        send_cancel(gateway);
    return PQconsumeInput(gateway->pg);
}

static bool copy_in(Gateway *gateway, Error *error) {
    const CopyChannel *channel = &gateway->mirror->copy;
    if (channel->read == NULL)
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "this client cannot send data to COPY FROM STDIN");
    for (Text chunk;;) {
        TRY(cancel_check(&gateway->mirror->cancel, error) && channel->read(channel->context, &chunk, error));
        if (chunk.length == 0) return true;
        for (size_t at = 0; at < chunk.length; at += COPY_PIECE_BYTES) {
            int size = (int)MIN(chunk.length - at, (size_t)COPY_PIECE_BYTES);
            TRY(PQputCopyData(gateway->pg, chunk.data + at, size) == 1 || fail_lost(gateway, error));
        }
    }
}

/* Reads to the end, even after a failure. */
static bool copy_out(Gateway *gateway, bool is_wanted, Error *error) {
    const CopyChannel *channel = &gateway->mirror->copy;
    bool ok = is_wanted && (channel->write != NULL ||
                            error_set(error, SQLSTATE_NOT_SUPPORTED, "this client cannot receive COPY TO STDOUT"));
    for (;;) {
        if (!ok && !gateway->is_cancelling) send_cancel(gateway);
        char *row = NULL;
        int size = PQgetCopyData(gateway->pg, &row, true);
        if (size < 0 || (size == 0 && !receive(gateway))) return ok;
        if (size > 0 && ok) ok = channel->write(channel->context, (Text){row, (size_t)size}, error);
        PQfreemem(row);
    }
}

static void report(const Gateway *gateway, const PGresult *result, Error *error) {
    const char *sqlstate = field(result, PG_DIAG_SQLSTATE);
    if (strlen(sqlstate) != sizeof error->sqlstate - 1) {
        (void)fail_lost(gateway, error);
        return;
    }
    /* The protocol counts characters, and an Error bytes. */
    long characters = strtol(field(result, PG_DIAG_STATEMENT_POSITION), NULL, 10);
    int position = characters > 0 ? 1 + (int)utf8_offset(text_of(gateway->sql), (size_t)characters - 1) : 0;
    error_write(error, position, sqlstate, "%s", field(result, PG_DIAG_MESSAGE_PRIMARY));
    error_write_detail(error, "%s", field(result, PG_DIAG_MESSAGE_DETAIL));
    error_write_hint(error, "%s", field(result, PG_DIAG_MESSAGE_HINT));
}

bool gateway_next(Gateway *gateway, PGresult **out, Error *error) {
    for (bool ok = true;; PQclear(*out)) {
        while (PQisBusy(gateway->pg) && receive(gateway)) continue;
        *out = PQgetResult(gateway->pg);
        if (*out == NULL) return ok;
        ExecStatusType status = PQresultStatus(*out);
        if (status == PGRES_COPY_IN) {
            ok = ok && copy_in(gateway, error);
            (void)PQputCopyEnd(gateway->pg, ok ? NULL : "the application stopped the COPY");
        } else if (status == PGRES_COPY_OUT) {
            ok = copy_out(gateway, ok, error);
        } else if (ok && (status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE)) {
            report(gateway, *out, error);
            ok = false;
        } else if (ok) {
            return true;
        }
        if (!ok && PQstatus(gateway->pg) != CONNECTION_OK) break;
    }
    PQclear(*out);
    *out = NULL;
    return false;
}

bool gateway_finish(Gateway *gateway, Error *error) {
    for (PGresult *result;; PQclear(result)) {
        TRY(gateway_next(gateway, &result, error));
        if (result == NULL) return true;
    }
}

void gateway_abandon(Gateway *gateway) {
    /* A cancel request costs a connection, so it is sent only if the end has not already arrived. */
    Error ignored;
    (void)PQconsumeInput(gateway->pg);
    for (PGresult *result; !PQisBusy(gateway->pg); PQclear(result)) {
        if (!gateway_next(gateway, &result, &ignored) || result == NULL) return;
    }
    send_cancel(gateway);
    if (!gateway_finish(gateway, &ignored)) gateway->is_cancelling = false;
}
