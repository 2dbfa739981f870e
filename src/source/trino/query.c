#include "source/trino/query.h"

#include <poll.h>

#include "base/memory.h"
#include "base/utf8.h"

enum {
    STATUS_OK = 200,
    STATUS_UNAUTHORIZED = 401,
    STATUS_FORBIDDEN = 403,
    STATUS_NOT_FOUND = 404,
    STATUS_GONE = 410,
    STATUS_TOO_MANY_REQUESTS = 429,
    STATUS_BAD_GATEWAY = 502,
    STATUS_GATEWAY_TIMEOUT = 504,
};

/* In milliseconds. While a query runs, Trino answers about once a second, with or without rows. */
enum { RETRY_PAUSE = 100, PAGE_PATIENCE = 60000, STOP_PATIENCE = 3000 };

enum { SQLSTATE_LENGTH = 5, MOST_QUOTED_BYTES = 200 };

static bool open_http(TrinoConnection *connection, const Source *source, Error *error) {
    TRY(trino_address(source, &connection->arena, &connection->address, error));
    /* Without PARAMETRIC_DATETIME, times come rounded to milliseconds. */
    const char *headers[] = {arena_printf(&connection->arena, error, "X-Trino-User: %s", connection->address.user),
                             "X-Trino-Source: weir",
                             "X-Trino-Time-Zone: UTC",
                             "X-Trino-Client-Capabilities: PARAMETRIC_DATETIME",
                             "Content-Type: text/plain; charset=utf-8",
                             "Expect:",
                             NULL};
    TRY(headers[0]);
    connection->http =
        http_open(&connection->address, headers, source->settings.connect_timeout, &connection->arena, error);
    return connection->http != NULL;
}

SourceConnection *trino_connect(Source *source, Environment *environment, Error *error) {
    TrinoConnection *connection = memory_alloc(1, sizeof *connection, error);
    TRY(connection);
    if (!open_http(connection, source, error)) {
        trino_disconnect(&connection->base);
        return NULL;
    }
    connection->base = (SourceConnection){source, environment, connection->address.schema};
    return &connection->base;
}

void trino_disconnect(SourceConnection *connection) {
    arena_free(&((TrinoConnection *)connection)->arena);
    free(connection);
}

static const Source *source_of(const TrinoQuery *query) { return query->connection->base.source; }

/* ---- Requests ---- */

/* Asking for a page again is safe. A statement is posted again only if a load balancer has turned it away, and even
 * one that did arrive never runs, as that takes a request for its first page. */
static bool is_worth_retrying(const HttpRequest *request, const HttpReply *reply) {
    return reply->status == STATUS_TOO_MANY_REQUESTS ||
           (reply->status >= STATUS_BAD_GATEWAY && reply->status <= STATUS_GATEWAY_TIMEOUT) ||
           (reply->is_transient && request->body == NULL);
}

/* For up to `persistence` milliseconds after the first failure. */
static bool send_with_retries(TrinoQuery *query, const HttpRequest *request, int64_t persistence, Error *error) {
    for (int64_t deadline = 0;;) {
        TRY(http_send(query->connection->http, request, &query->reply, error));
        int64_t now = clock_monotonic(), resume = now + MAX(query->reply.retry_after, RETRY_PAUSE) * 1000;
        if (deadline == 0) deadline = now + persistence * 1000;
        if (!is_worth_retrying(request, &query->reply) || resume > deadline) return true;
        while (clock_monotonic() < resume) {
            TRY(cancel_check(request->cancel, error));
            poll(NULL, 0, CANCEL_POLL_MILLISECONDS);
        }
    }
}

static bool fail_request(const TrinoQuery *query, const HttpRequest *request, Error *error) {
    const HttpReply *reply = &query->reply;
    const char *name = source_of(query)->name;
    bool is_first = request->body != NULL;
    const char *sqlstate = is_first ? SQLSTATE_UNABLE_TO_CONNECT : SQLSTATE_CONNECTION_FAILURE;
    const char *event = is_first ? "could not connect to" : "lost the connection to";
    if (reply->status == 0) return error_set(error, sqlstate, "%s source \"%s\": %s", event, name, reply->problem);
    if (reply->status == STATUS_UNAUTHORIZED || reply->status == STATUS_FORBIDDEN) {
        error_write(error, 0,
                    reply->status == STATUS_FORBIDDEN ? SQLSTATE_INVALID_AUTHORIZATION : SQLSTATE_INVALID_PASSWORD,
                    "source \"%s\" refused the login of user \"%s\"", name, query->connection->address.user);
    } else if (!is_first && (reply->status == STATUS_NOT_FOUND || reply->status == STATUS_GONE)) {
        error_write(error, 0, sqlstate, "source \"%s\" no longer knows the query", name);
        return error_hint(error, "Trino forgets a query when it restarts, or when nobody reads its rows for long.");
    } else {
        error_write(error, 0, sqlstate, "%s source \"%s\": HTTP status %ld", event, name, reply->status);
    }
    Text said = text_slice(buffer_text(&reply->body), 0, MIN(reply->body.length, MOST_QUOTED_BYTES));
    said = text_trim(text_slice(said, 0, utf8_valid_length(said)));
    bool is_prose = said.length > 0 && ascii_is_alpha(said.data[0]);
    return is_prose && error_detail(error, "%.*s", TEXT_ARGS(said));
}

/* ---- Pages ---- */

static bool fail_protocol(const TrinoQuery *query, Error *error) {
    return error_set(error, SQLSTATE_PROTOCOL_VIOLATION, "the reply of source \"%s\" is not in Trino's protocol",
                     source_of(query)->name);
}

/* Empty unless there is such a member, of that kind. */
static Text find_member(JsonMembers object, const char *key, JsonKind kind) {
    for (size_t i = 0; i < object.count; i++) {
        if (text_is(object.items[i].key, key) && json_kind(object.items[i].value) == kind) return object.items[i].value;
    }
    return (Text){0};
}

static bool read_members(TrinoQuery *query, Text json, JsonMembers *out, Error *error) {
    *out = (JsonMembers){0};
    return json.length == 0 || json_members(json, &query->page, out, error);
}

/* "" if there is none. One that text cannot hold stays in its JSON form. */
static const char *read_string(TrinoQuery *query, JsonMembers object, const char *key, Error *error) {
    Text json = find_member(object, key, JSON_STRING), text = json;
    Error ignored;
    if (json.length > 0 && !json_unescape(json, &query->page, &text, &ignored)) text = json;
    return arena_string(&query->page, text, error);
}

/* The dialect raises PostgreSQL's errors as fail('22003: message'). */
static bool fail_query(TrinoQuery *query, JsonMembers page, JsonMembers failure, Error *error) {
    const char *id, *name, *kind, *message;
    TRY((id = read_string(query, page, "id", error)) && (name = read_string(query, failure, "errorName", error)) &&
        (kind = read_string(query, failure, "errorType", error)) &&
        (message = read_string(query, failure, "message", error)));
    const char *sqlstate = dialect_sqlstate(source_of(query)->dialect, name);
    if (string_equal(name, "GENERIC_USER_ERROR") && message[0] == '2' && strcspn(message, ": ") == SQLSTATE_LENGTH &&
        text_starts_with(text_of(message + SQLSTATE_LENGTH), ": ")) {
        TRY(sqlstate = arena_string(&query->page, (Text){message, SQLSTATE_LENGTH}, error));
        message += SQLSTATE_LENGTH + strlen(": ");
    }
    if (sqlstate != NULL && string_equal(sqlstate, SQLSTATE_QUERY_CANCELED))
        return source_fail_stopped(&query->connection->base, text_of(message[0] != '\0' ? message : name), error);
    if (sqlstate == NULL)
        sqlstate = string_equal(kind, "INSUFFICIENT_RESOURCES") ? SQLSTATE_LIMIT_EXCEEDED : SQLSTATE_SOURCE_ERROR;
    error_write(error, 0, sqlstate, "%s", message[0] != '\0' ? message : name);
    return error_detail(error, "Query %s of source \"%s\" failed with %s.", id, source_of(query)->name, name);
}

/* Only the path is taken. Behind a proxy the rest may name a server that cannot be reached from here, and a password
 * must go to no other server than the URI's, nor lose its TLS. */
static bool keep_next_path(TrinoQuery *query, const char *uri, Error *error) {
    const char *server = strstr(uri, "://"), *path = server != NULL ? strchr(server + strlen("://"), '/') : NULL;
    buffer_clear(&query->next_path);
    if (uri[0] == '\0') return true;
    if (path == NULL) return fail_protocol(query, error);
    buffer_append_string(&query->next_path, path);
    return buffer_string(&query->next_path, error) != NULL;
}

static bool is_object(Text json) {
    Error invalid;
    return utf8_valid_length(json) == json.length && json_validate(json, &invalid) && json_kind(json) == JSON_OBJECT;
}

/* A cluster that will not tell is taken to be busy. */
static bool ask_if_starved(TrinoQuery *query, const char *id, bool *out, Error *error) {
    HttpRequest request = {"GET", arena_printf(&query->page, error, "/v1/query/%s", id), NULL, STOP_PATIENCE,
                           query->connection->base.environment->cancel};
    HttpReply reply = {0};
    JsonMembers report = {0};
    bool is_read = request.path != NULL && http_send(query->connection->http, &request, &reply, error) &&
                   (reply.status != STATUS_OK || !is_object(buffer_text(&reply.body)) ||
                    read_members(query, buffer_text(&reply.body), &report, error));
    *out = is_read && text_is(find_member(report, "state", JSON_STRING), "\"WAITING_FOR_RESOURCES\"");
    buffer_free(&reply.body);
    return is_read;
}

/* A coordinator without workers would hold the query for minutes, and its pages only say that it is queued. */
static bool check_workers(TrinoQuery *query, JsonMembers page, Error *error) {
    JsonMembers statistics;
    TRY(read_members(query, find_member(page, "stats", JSON_OBJECT), &statistics, error));
    if (!text_is(find_member(statistics, "state", JSON_STRING), "\"QUEUED\"") || clock_monotonic() < query->next_check)
        return true;
    bool is_starved = false;
    const char *id = read_string(query, page, "id", error);
    TRY(id && (query->next_check == 0 || ask_if_starved(query, id, &is_starved, error)));
    query->next_check = clock_monotonic() + source_of(query)->settings.connect_timeout * 1000;
    return !is_starved || error_set(error, SQLSTATE_UNABLE_TO_CONNECT, "source \"%s\" has no workers to run the query",
                                    source_of(query)->name);
}

static bool read_page(TrinoQuery *query, Error *error) {
    Text json = buffer_text(&query->reply.body);
    JsonMembers page, failure;
    if (!is_object(json)) return fail_protocol(query, error);
    TRY(read_members(query, json, &page, error));
    if (find_member(page, "id", JSON_STRING).length == 0 || find_member(page, "data", JSON_OBJECT).length > 0)
        return fail_protocol(query, error);
    const char *next_uri = read_string(query, page, "nextUri", error);
    TRY(next_uri && keep_next_path(query, next_uri, error));
    TRY(read_members(query, find_member(page, "error", JSON_OBJECT), &failure, error));
    if (failure.count > 0) return fail_query(query, page, failure, error);
    return check_workers(query, page, error) &&
           read_members(query, find_member(page, "data", JSON_ARRAY), &query->rows, error);
}

static bool request_page(TrinoQuery *query, HttpRequest request, Error *error) {
    arena_reset(&query->page);
    query->rows = query->cells = (JsonMembers){0};
    query->next_row = 0;
    request.cancel = query->connection->base.environment->cancel;
    TRY(cancel_check(request.cancel, error));
    TRY(send_with_retries(query, &request, source_of(query)->settings.connect_timeout, error));
    return query->reply.status == STATUS_OK ? read_page(query, error) : fail_request(query, &request, error);
}

bool trino_query_start(TrinoQuery *query, const char *sql, Error *error) {
    return request_page(query, (HttpRequest){"POST", "/v1/statement", sql, source_of(query)->settings.connect_timeout},
                        error);
}

bool trino_query_next(TrinoQuery *query, size_t width, bool *has_row, Error *error) {
    int64_t patience = MAX(source_of(query)->settings.connect_timeout, PAGE_PATIENCE);
    while (trino_query_is_between_pages(query))
        TRY(request_page(query, (HttpRequest){"GET", query->next_path.data, .patience = patience}, error));
    *has_row = query->next_row < query->rows.count;
    if (!*has_row) return true;
    Text row = query->rows.items[query->next_row++].value;
    query->cells.count = 0;
    if (json_kind(row) != JSON_ARRAY) return fail_protocol(query, error);
    TRY(json_members(row, &query->page, &query->cells, error));
    return query->cells.count >= width || fail_protocol(query, error);
}

void trino_query_close(TrinoQuery *query) {
    if (query->next_path.length > 0 && query->next_path.failure == NULL) {
        /* A server that is gone gets only one more try. In the end Trino also drops a query that nobody reads. */
        HttpRequest request = {"DELETE", query->next_path.data, .patience = STOP_PATIENCE};
        Error ignored;
        bool was_sent = send_with_retries(query, &request, query->reply.is_transient ? 0 : STOP_PATIENCE, &ignored);
        (void)was_sent;
    }
    buffer_free(&query->next_path);
    buffer_free(&query->reply.body);
    arena_free(&query->page);
}
