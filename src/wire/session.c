/* wire/session.c: one client's conversation: the cycle of requests, errors and ReadyForQuery. */
#include "wire/session.h"

#include "base/utf8.h"
#include "engine/plan_cache.h"
#include "engine/secret.h"

enum { KEPT_ARENA_SIZE = 16 * 1024 };

void session_write_notices(Session *session) {
    if (session->notices.length > 0 && session->notices.failure == NULL)
        buffer_append_text(&session->transport.output, buffer_text(&session->notices));
    buffer_free(&session->notices);
}

static void send_notice(void *context, const char *severity, const char *sqlstate, const char *message) {
    Session *session = context;
    Error report;
    error_write(&report, 0, sqlstate, "%s", message);
    message_write_report(&session->notices, SERVER_NOTICE, severity, &report);
    if (session->is_writing_rows) return;
    session_write_notices(session);
    bool sent = transport_flush(&session->transport, &session->connection->cancel, &report);
    (void)sent; /* the next flush will fail too */
}

static void write_changed_settings(Session *session) {
    Buffer *out = &session->transport.output, values = {0};
    const char *told = session->reported_settings.failure == NULL ? session->reported_settings.data : NULL;
    for (const Setting *setting = setting_table; setting->name != NULL; setting++) {
        if (!(setting->flags & SETTING_REPORTED)) continue;
        const char *value = settings_get(session->connection, setting->name);
        message_put_string(&values, value);
        if (told == NULL || !string_equal(told, value)) {
            size_t start = message_begin(out, SERVER_PARAMETER_STATUS);
            message_put_string(out, setting->name);
            message_put_string(out, value);
            message_end(out, start);
        }
        if (told != NULL) told += strlen(told) + 1;
    }
    buffer_free(&session->reported_settings);
    session->reported_settings = values;
    session->reported_version = session->connection->version;
}

static bool send_ready(Session *session, Error *error) {
    if (session->reported_version != session->connection->version) write_changed_settings(session);
    char status = (char)transaction_status(session->connection);
    message_write(&session->transport.output, SERVER_READY, (Text){&status, 1});
    session->is_in_pipeline = session->skips_to_sync = false;
    return transport_flush(&session->transport, NULL, error);
}

/* Fails if the server has dismissed the session. */
static bool enter_state(Session *session, SessionState next) {
    SessionState current = atomic_load(&session->state);
    return current != SESSION_DISMISSED && atomic_compare_exchange_strong(&session->state, &current, next);
}

static void terminate(void *session) { server_dismiss(session); }

/* 0 for none. As in PostgreSQL, a client is not idle in the middle of a pipeline. */
static int64_t idle_timeout(const Session *session, SessionState state) {
    const Settings *settings = &session->connection->settings;
    if (state == SESSION_IDLE) return settings->idle_session_timeout;
    return state == SESSION_WAITING && !session->is_in_pipeline ? settings->idle_in_transaction_timeout : 0;
}

static bool check_patience(void *context, int64_t waited, Error *error) {
    Session *session = context;
    SessionState state = atomic_load(&session->state);
    int64_t most = idle_timeout(session, state);
    if (most > 0 && waited >= most && state == SESSION_IDLE)
        return error_set(error, SQLSTATE_IDLE_SESSION_TIMEOUT, "terminating connection due to idle-session timeout");
    if (most > 0 && waited >= most)
        return error_set(error, SQLSTATE_IDLE_IN_TRANSACTION_TIMEOUT,
                         "terminating connection due to idle-in-transaction timeout");
    const Source *source = source_session_obstructs(&session->connection->session, waited);
    if (source == NULL) return true;
    error_write(error, 0, SQLSTATE_IDLE_IN_TRANSACTION_TIMEOUT,
                "terminating connection because it left a connection to source \"%s\" idle while others waited for one",
                source->name);
    return error_hint(error, "The source's hold_timeout is %lld ms.", (long long)source->settings.hold_timeout);
}

/* Planning once more is nothing beside so long a pause, and most clients of a server are idle. */
static void shed_memory(void *context) {
    Session *session = context;
    if (atomic_load(&session->state) == SESSION_IDLE) plan_cache_free(session->connection);
}

/* Without a reason to watch the time, a plain read does, which saves a system call. */
static bool receive_request(Session *session, SessionState state, Message *message, Error *error) {
    bool is_timed = idle_timeout(session, state) > 0 || session->connection->session.leases != NULL;
    session->transport.patience = is_timed ? check_patience : NULL;
    bool received = enter_state(session, state) && message_receive(&session->transport, NULL, message, error);
    session->transport.patience = check_patience;
    return received && enter_state(session, SESSION_BUSY);
}

static bool greet(Session *session, Error *error) {
    Connection *connection = session->connection;
    Buffer *out = &session->transport.output;
    char address[ADDRESS_TEXT_SIZE];
    address_format(&session->peer, address);
    activity_set_client(connection, address, terminate, session);
    connection->on_notice = send_notice;
    connection->notice_context = session;
    connection->copy = copy_channel_to(session);
    session->transport.deadline = 0;
    session->transport.on_idle = shed_memory;
    session->transport.context = session;

    write_changed_settings(session);
    size_t start = message_begin(out, SERVER_BACKEND_KEY);
    message_put_int32(out, connection->id);
    message_put_int32(out, session->cancel_key);
    message_end(out, start);
    return enter_state(session, SESSION_BUSY) && send_ready(session, error);
}

/* Tells the client of an error that it can go on from, or else fails. */
static bool recover(Session *session, Error *error) {
    if (session->transport.is_broken || atomic_load(&session->state) == SESSION_DISMISSED) return false;
    transaction_fail(session->connection);
    session->is_copying_out = false;
    Text sql = session->sql;
    bool has_position = error->position > 0 && sql.data != NULL && (size_t)error->position <= sql.length + 1;
    error->position = has_position ? 1 + (int)utf8_count(text_slice(sql, 0, (size_t)error->position - 1)) : 0;
    message_write_report(&session->transport.output, SERVER_ERROR, "ERROR", error);
    if (error_is(error, "XX") || error_is(error, "53") || error_is(error, "58")) {
        secret_mask(error->message);
        server_log(session->server, "[%d] error %s: %s", session->connection->id, error->sqlstate, error->message);
    }
    return true;
}

static bool answer_extended(Session *session, Message *message, Error *error) {
    session->is_in_pipeline = true;
    if (request_answer(session, message, error)) return transport_flush_if_full(&session->transport, NULL, error);
    session->skips_to_sync = true;
    return recover(session, error) && transport_flush(&session->transport, NULL, error);
}

static bool answer_and_send_ready(Session *session, Message *message, Error *error) {
    if (!request_answer(session, message, error))
        TRY(recover(session, error) && transaction_end_implicit(session->connection, error));
    return send_ready(session, error);
}

/* Fails only if the connection must end. */
static bool answer(Session *session, Message *message, Error *error) {
    if (session->skips_to_sync && message->type != CLIENT_SYNC) return true;
    switch (message->type) {
    case CLIENT_COPY_DATA:
    case CLIENT_COPY_DONE:
    case CLIENT_COPY_FAIL: return true; /* the rest of a COPY that has failed */
    case CLIENT_FLUSH: return transport_flush(&session->transport, NULL, error);
    case CLIENT_FUNCTION_CALL:
    case CLIENT_QUERY:
    case CLIENT_SYNC: return answer_and_send_ready(session, message, error);
    default: return answer_extended(session, message, error);
    }
}

static bool await_message(Session *session, Message *message, Error *error) {
    session->sql = (Text){0};
    if (session->request.size > KEPT_ARENA_SIZE)
        arena_free(&session->request);
    else
        arena_reset(&session->request);
    if (!session->is_in_pipeline) transport_trim(&session->transport);
    bool is_idle = !session->is_in_pipeline && transaction_status(session->connection) == TRANSACTION_IDLE;
    if (is_idle && atomic_load(&session->server->stop_requests) > 0) server_dismiss(session);
    return receive_request(session, is_idle ? SESSION_IDLE : SESSION_WAITING, message, error);
}

/* A dismissed session fails without filling the Error. */
static bool converse(Session *session, Error *error) {
    TRY(login_run(session, error));
    if (session->connection == NULL) return true;
    TRY(greet(session, error));
    for (Message message; await_message(session, &message, error);) {
        if (message.type == CLIENT_TERMINATE) return true;
        TRY(answer(session, &message, error));
    }
    return false;
}

static void report_fatal(Session *session, Error *error) {
    bool is_stopping = atomic_load(&session->server->stop_requests) > 0;
    if (atomic_load(&session->state) == SESSION_DISMISSED) {
        if (session->connection == NULL && !is_stopping)
            error_write(error, 0, SQLSTATE_TOO_MANY_CONNECTIONS, "too many clients are logging in at once");
        else
            error_write(error, 0, SQLSTATE_ADMIN_SHUTDOWN, "terminating connection due to administrator command");
    }
    /* Health checks and careless clients hang up all the time. */
    if (error_is(error, SQLSTATE_CONNECTION_FAILURE)) return;
    error->position = 0;
    message_write_report(&session->transport.output, SERVER_ERROR, "FATAL", error);
    if (is_stopping) return;
    char address[ADDRESS_TEXT_SIZE];
    address_format(&session->peer, address);
    secret_mask(error->message);
    server_log(session->server, "closed client %s: %s (SQLSTATE %s)", address, error->message, error->sqlstate);
}

void session_run(Session *session) {
    Error error;
    if (!converse(session, &error)) report_fatal(session, &error);
    if (session->connection != NULL) session->connection->on_notice = NULL;
    statement_release(session->unnamed);
    buffer_free(&session->notices);
    buffer_free(&session->reported_settings);
    arena_free(&session->request);
}
