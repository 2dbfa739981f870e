/* wire/requests.c: the simple and the extended query protocol, as calls on the engine. */
#include <inttypes.h>
#include <stdio.h>

#include "base/utf8.h"
#include "engine/plan_cache.h"
#include "engine/planning.h"
#include "sql/parse.h"
#include "wire/rows.h"
#include "wire/session.h"

/* What Describe and Close refer to. */
enum { TARGET_STATEMENT = 'S', TARGET_PORTAL = 'P' };

/* ---- Results ---- */

static FormatCodes cursor_formats(const Cursor *cursor) {
    return (FormatCodes){cursor->formats, cursor->portal->binding->outputs.count};
}

static void describe_result(Session *session, const Binding *binding, FormatCodes formats) {
    if (session->connection->settings.reports_not_null)
        rows_report_not_null(&session->transport.output, binding->outputs);
    if (binding->returns_rows)
        rows_describe(&session->transport.output, binding->outputs, formats);
    else
        message_write_empty(&session->transport.output, SERVER_NO_DATA);
}

static bool send_rows(Session *session, Cursor *cursor, uint64_t limit, uint64_t *count, Error *error) {
    RowWriter writer;
    TRY(rows_start(&writer, &session->connection->environment, cursor->portal->binding->outputs, cursor_formats(cursor),
                   &session->request, error));
    Portal *portal = cursor->portal;
    if (limit == 0 && !portal->is_started) portal->relay_formats = cursor->formats;
    for (*count = 0; limit == 0 || *count < limit;) {
        Batch batch;
        TRY(cursor_fetch(cursor, limit == 0 ? 0 : limit - *count, &batch, error));
        if (batch.row_count == 0) break;
        session->is_writing_rows = true;
        bool written = portal->relayed.length > 0 ? rows_relay(&writer, portal->relayed, &session->transport, error)
                                                  : rows_write(&writer, &batch, &session->transport, error);
        session->is_writing_rows = false;
        session_write_notices(session);
        cursor->has_failed = !written; /* rows are lost */
        TRY(written);
        *count += batch.row_count;
    }
    return true;
}

static void log_if_slow(Session *session, const Statement *statement, int64_t started, uint64_t rows,
                        const Error *failure) {
    int64_t least = session->server->options.slow_statement, milliseconds = (clock_monotonic() - started) / 1000;
    if (least < 0 || milliseconds < least || statement->ast == NULL) return;
    Connection *connection = session->connection;
    server_log(session->server,
               "[%d] slow statement: user=%s ms=%" PRId64 " rows=%" PRIu64 " source_rows=%" PRIu64 " sqlstate=%s: %s",
               connection->id, connection->user, milliseconds, rows,
               (uint64_t)atomic_load(&connection->session.rows_received),
               failure ? failure->sqlstate : SQLSTATE_SUCCESS, statement->shown);
}

/* With `commits`, the client hears of success only once the commit has succeeded too. */
static bool complete(Session *session, Cursor *cursor, uint64_t count, bool commits, Error *error) {
    Buffer *out = &session->transport.output;
    const Portal *portal = cursor->portal;
    bool is_empty = portal->binding->ast == NULL;
    char tag[PORTAL_TAG_SIZE];
    memcpy(tag, portal->tag, sizeof tag);
    /* A query that was suspended counts only the rows of its last Execute. */
    if (count != portal->totals.rows && text_starts_with(text_of(tag), "SELECT"))
        (void)snprintf(tag, sizeof tag, "SELECT %" PRIu64, count);
    if (session->is_copying_out) message_write_empty(out, SERVER_COPY_DONE);
    session->is_copying_out = false;
    if (commits) {
        cursor_close(cursor);
        TRY(transaction_end_implicit(session->connection, error));
    }
    if (is_empty)
        message_write_empty(out, SERVER_EMPTY_QUERY);
    else
        message_write(out, SERVER_COMMAND_COMPLETE, (Text){tag, strlen(tag) + 1});
    return true;
}

/* Runs the cursor to its end, or for `limit` rows. */
static bool run_cursor(Session *session, Cursor *cursor, uint64_t limit, bool commits, Error *error) {
    int64_t started = session->connection->clock.started;
    Statement *statement = statement_retain(cursor->portal->statement);
    uint64_t count = 0;
    bool ok = send_rows(session, cursor, limit, &count, error);
    if (ok && limit > 0 && count == limit)
        message_write_empty(&session->transport.output, SERVER_PORTAL_SUSPENDED);
    else
        ok = ok && complete(session, cursor, count, commits, error);
    log_if_slow(session, statement, started, count, ok ? NULL : error);
    statement_release(statement);
    return ok;
}

static void drop_unnamed_statement(Session *session) {
    statement_release(session->unnamed);
    session->unnamed = NULL;
}

/* ---- The simple protocol ---- */

static bool run_plain(Session *session, Text sql, bool is_last, Error *error) {
    Statement *statement = plan_cache_prepare_plain(session->connection, sql, error);
    TRY(statement);
    Cursor *cursor = cursor_bind(statement, "", NULL, NULL, 0, error);
    statement_release(statement);
    TRY(cursor);
    const Binding *binding = cursor->portal->binding;
    if (binding->returns_rows) rows_describe(&session->transport.output, binding->outputs, cursor_formats(cursor));
    TRY(run_cursor(session, cursor, 0, is_last, error));
    cursor_close(cursor_lookup(session->connection, ""));
    return true;
}

/* All of it is parsed first, so that a syntax error anywhere keeps any of it from running. */
static bool run_script(Session *session, Text sql, Error *error) {
    Connection *connection = session->connection;
    List statements = {0};
    TRY(planning_parse(connection, &session->request, sql, &statements, error));
    if (statements.count <= 1) return run_plain(session, sql, true, error);
    LIST_EACH (const AstStatement, ast, statements) {
        /* A cancel that came between two statements is meant for the script. */
        if (atomic_load(&connection->cancel.requested)) TRY(cancel_check(&connection->cancel, error));
        connection_start_request(connection);
        transaction_hold_implicit(connection, true);
        if (run_plain(session, text_of(ast->text), ast_at + 1 == statements.count, error)) continue;
        if (error->position > 0) error->position += ast->position - 1;
        return false;
    }
    return true;
}

static bool answer_query(Session *session, Message *message, Error *error) {
    const char *text = message_take_string(message, error);
    /* A copy, as COPY FROM STDIN receives further messages. */
    TRY(text && message_expect_end(message, error) &&
        arena_copy_text(&session->request, text_of(text), &session->sql, error));
    drop_unnamed_statement(session);
    connection_start_request(session->connection);
    Text sql = session->sql;
    bool is_single =
        strchr(text, ';') == NULL || text_trim(text_slice(sql, sql_split(sql).end, sql.length)).length == 0;
    return is_single ? run_plain(session, sql, true, error) : run_script(session, sql, error);
}

/* ---- The extended protocol ---- */

static Statement *find_statement(Session *session, const char *name, Error *error) {
    if (name[0] != '\0') return statement_find(session->connection, name, error);
    TRY(session->unnamed != NULL ||
        error_set(error, SQLSTATE_INVALID_STATEMENT_NAME, "unnamed prepared statement does not exist"));
    return session->unnamed;
}

static bool take_parameter_types(Arena *arena, Message *message, ParameterTypes *out, Error *error) {
    TRY(message_take_count(message, &out->count, error));
    TRY(out->types = arena_array(arena, out->count, sizeof *out->types, error));
    for (size_t i = 0; i < out->count; i++) {
        int32_t oid = 0;
        TRY(message_take_int32(message, &oid, error));
        out->types[i] = oid == 0 ? TYPE_UNKNOWN : type_from_oid((uint32_t)oid);
        if (out->types[i] == TYPE_NONE || type_is_polymorphic(out->types[i]))
            return error_set(error, SQLSTATE_NOT_SUPPORTED,
                             "the type of parameter $%zu (OID %" PRIu32 ") is not supported", i + 1, (uint32_t)oid) ||
                   error_hint(error, "Send the value as text, or without a type.");
    }
    return true;
}

static bool answer_parse(Session *session, Message *message, Error *error) {
    const char *name = NULL, *sql = NULL;
    ParameterTypes declared;
    TRY((name = message_take_string(message, error)) && (sql = message_take_string(message, error)) &&
        take_parameter_types(&session->request, message, &declared, error) && message_expect_end(message, error));
    if (name[0] == '\0') drop_unnamed_statement(session);
    session->sql = text_of(sql);
    connection_start_request(session->connection);
    Statement *statement = name[0] == '\0' ? plan_cache_prepare(session->connection, session->sql, declared, error)
                                           : statement_prepare(session->connection, session->sql, declared, error);
    TRY(statement);
    if (name[0] == '\0') {
        session->unnamed = statement;
    } else {
        bool kept = statement_keep(statement, name, error);
        statement_release(statement);
        TRY(kept);
    }
    message_write_empty(&session->transport.output, SERVER_PARSE_COMPLETE);
    return true;
}

static bool take_formats(Arena *arena, Message *message, FormatCodes *out, Error *error) {
    TRY(message_take_count(message, &out->count, error));
    int16_t *codes = arena_array(arena, out->count, sizeof *codes, error);
    TRY(out->codes = codes);
    for (size_t i = 0, code = 0; i < out->count; i++) {
        TRY(message_take_count(message, &code, error));
        if (code != WIRE_FORMAT_TEXT && code != WIRE_FORMAT_BINARY)
            return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "unsupported format code: %d", (int16_t)code);
        codes[i] = (int16_t)code;
    }
    return true;
}

static bool read_parameter(Session *session, TypeId type, int16_t format, Text bytes, Value *out, Error *error) {
    Environment *environment = &session->connection->environment;
    *out = (Value){.is_null = bytes.data == NULL};
    if (out->is_null) return true;
    if (format == WIRE_FORMAT_BINARY)
        return value_receive(environment, type_of(type), bytes, &session->request, out, error);
    return utf8_validate(bytes, error) && value_parse(environment, type_of(type), bytes, &session->request, out, error);
}

static Value *take_parameters(Session *session, Message *message, const Statement *statement, Error *error) {
    ParameterTypes wanted = statement->parameters;
    FormatCodes formats;
    size_t count = 0;
    TRY(take_formats(&session->request, message, &formats, error) && message_take_count(message, &count, error));
    TRY(formats.count <= 1 || formats.count == count ||
        message_violation(error, "bind message has %zu parameter formats but %zu parameters", formats.count, count));
    TRY(count == wanted.count ||
        message_violation(error, "bind message supplies %zu parameters, but prepared statement \"%s\" requires %zu",
                          count, statement->name != NULL ? statement->name : "", wanted.count));
    Value *values = arena_array(&session->request, count, sizeof *values, error);
    TRY(values);
    for (size_t i = 0; i < count; i++) {
        Text bytes;
        TRY(message_take_value(message, &bytes, error));
        if (read_parameter(session, wanted.types[i], format_code_at(formats, i), bytes, &values[i], error)) continue;
        if (error->detail[0] == '\0') error_write_detail(error, "The value is that of parameter $%zu.", i + 1);
        return NULL;
    }
    return values;
}

static bool answer_bind(Session *session, Message *message, Error *error) {
    const char *portal_name = NULL, *name = NULL;
    TRY((portal_name = message_take_string(message, error)) && (name = message_take_string(message, error)));
    Statement *statement = find_statement(session, name, error);
    TRY(statement);
    connection_start_request(session->connection);
    const Value *parameters = take_parameters(session, message, statement, error);
    FormatCodes formats;
    TRY(parameters && take_formats(&session->request, message, &formats, error) && message_expect_end(message, error));
    TRY(cursor_bind(statement, portal_name, parameters, formats.codes, formats.count, error));
    message_write_empty(&session->transport.output, SERVER_BIND_COMPLETE);
    return true;
}

/* The fields of Describe and Close. Returns the name. */
static const char *take_target(Message *message, const char *message_name, bool *is_portal, Error *error) {
    Text kind;
    TRY(message_take_bytes(message, 1, &kind, error));
    const char *name = message_take_string(message, error);
    TRY(name && message_expect_end(message, error));
    *is_portal = kind.data[0] == TARGET_PORTAL;
    TRY(*is_portal || kind.data[0] == TARGET_STATEMENT ||
        message_violation(error, "invalid %s message subtype %d", message_name, kind.data[0]));
    return name;
}

static bool describe_statement(Session *session, Statement *statement, Error *error) {
    Buffer *out = &session->transport.output;
    connection_start_request(session->connection);
    if (statement->binding->returns_rows)
        TRY(transaction_check_usable(session->connection, error) && statement_refresh(statement, error));
    size_t start = message_begin(out, SERVER_PARAMETER_DESCRIPTION);
    message_put_int16(out, (int64_t)statement->parameters.count);
    for (size_t i = 0; i < statement->parameters.count; i++)
        message_put_int32(out, type_info(statement->parameters.types[i])->oid);
    message_end(out, start);
    describe_result(session, statement->binding, (FormatCodes){0});
    return true;
}

static bool answer_describe(Session *session, Message *message, Error *error) {
    bool is_portal = false;
    const char *name = take_target(message, "DESCRIBE", &is_portal, error);
    TRY(name);
    if (!is_portal) {
        Statement *statement = find_statement(session, name, error);
        return statement != NULL && describe_statement(session, statement, error);
    }
    const Cursor *cursor = cursor_find(session->connection, name, error);
    TRY(cursor && (!cursor->portal->binding->returns_rows || transaction_check_usable(session->connection, error)));
    describe_result(session, cursor->portal->binding, cursor_formats(cursor));
    return true;
}

/* Closing what does not exist is no error. */
static bool answer_close(Session *session, Message *message, Error *error) {
    bool is_portal = false;
    const char *name = take_target(message, "CLOSE", &is_portal, error);
    TRY(name);
    if (is_portal)
        cursor_close(cursor_lookup(session->connection, name));
    else if (name[0] == '\0')
        drop_unnamed_statement(session);
    else
        TRY(statement_forget(session->connection, name, error) || error_is(error, SQLSTATE_INVALID_STATEMENT_NAME));
    message_write_empty(&session->transport.output, SERVER_CLOSE_COMPLETE);
    return true;
}

static bool answer_execute(Session *session, Message *message, Error *error) {
    const char *name = message_take_string(message, error);
    int32_t limit = 0;
    TRY(name && message_take_int32(message, &limit, error) && message_expect_end(message, error));
    Cursor *cursor = cursor_find(session->connection, name, error);
    TRY(cursor);
    connection_start_request(session->connection);
    /* A statement that is seen to stand alone can spare its source a BEGIN and a COMMIT. */
    if (!transport_is_next(&session->transport, CLIENT_SYNC)) transaction_hold_implicit(session->connection, false);
    return run_cursor(session, cursor, (uint64_t)MAX(limit, 0), false, error);
}

static bool answer_sync(Connection *connection, const Message *message, Error *error) {
    /* A cancel or a timeout that came after the last Execute had ended is not meant for the commit. */
    if (cancel_is_due(&connection->cancel)) connection_start_request(connection);
    return message_expect_end(message, error) && transaction_end_implicit(connection, error);
}

bool request_answer(Session *session, Message *message, Error *error) {
    switch (message->type) {
    case CLIENT_QUERY: return answer_query(session, message, error);
    case CLIENT_PARSE: return answer_parse(session, message, error);
    case CLIENT_BIND: return answer_bind(session, message, error);
    case CLIENT_DESCRIBE: return answer_describe(session, message, error);
    case CLIENT_EXECUTE: return answer_execute(session, message, error);
    case CLIENT_CLOSE: return answer_close(session, message, error);
    case CLIENT_SYNC: return answer_sync(session->connection, message, error);
    default:
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "the fast-path function call is not supported") ||
               error_hint(error, "Call the function in a SELECT.");
    }
}
