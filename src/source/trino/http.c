#include "source/trino/http.h"

#ifdef HAVE_CURL_CURL_H

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <stdio.h>

#include "source/library.h"

/* clang-format off */
#define CURL_FUNCTIONS(X) \
    X(global_init) X(easy_init) X(easy_setopt) X(easy_getinfo) X(easy_cleanup) X(easy_strerror) X(multi_init) \
    X(multi_add_handle) X(multi_remove_handle) X(multi_perform) X(multi_poll) X(multi_info_read) X(multi_cleanup) \
    X(slist_append) X(slist_free_all)
/* clang-format on */

typedef struct Curl {
#define CURL_MEMBER(name) __typeof__(curl_##name) *(name);
    CURL_FUNCTIONS(CURL_MEMBER)
#undef CURL_MEMBER
} Curl;

struct Http {
    Curl curl;
    CURL *easy;
    CURLM *multi; /* keeps the connection alive, and lets a wait be cancelled */
    struct curl_slist *headers;
    const char *origin;
    char problem[CURL_ERROR_SIZE];
};

#define SET(http, option, value) ((http)->curl.easy_setopt((http)->easy, CURLOPT_##option, value) == CURLE_OK)

bool http_require_support(Error *error) { return true; }

/* The library stays initialized, as the host program may use it too. */
static bool load_curl(Curl *out, Error *error) {
    static const LibraryFunction functions[] = {
#define CURL_ROW(name) {"curl_" #name, offsetof(Curl, name)},
        CURL_FUNCTIONS(CURL_ROW)
#undef CURL_ROW
    };
    Library library = {"libcurl.so.4", "libcurl, which Trino sources need", "Install libcurl 7.84 or later.", functions,
                       COUNT_OF(functions)};
    TRY(library_load(&library, out, error));
    return out->global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ||
           error_set(error, SQLSTATE_SYSTEM_ERROR, "could not initialize libcurl");
}

static void close_http(void *object) {
    Http *http = object;
    http->curl.easy_cleanup(http->easy);
    http->curl.multi_cleanup(http->multi);
    http->curl.slist_free_all(http->headers);
}

static size_t receive(const char *data, size_t size, size_t count, void *context) {
    Buffer *body = context;
    buffer_append(body, data, count);
    return body->failure == NULL ? count : 0;
}

static bool configure(Http *http, const TrinoAddress *address, const char *const *headers, int64_t connect_timeout) {
    TRY((http->easy = http->curl.easy_init()) && (http->multi = http->curl.multi_init()));
    for (; *headers != NULL; headers++) {
        struct curl_slist *longer = http->curl.slist_append(http->headers, *headers);
        TRY(longer);
        http->headers = longer;
    }
    if (address->password != NULL) TRY(SET(http, USERNAME, address->user) && SET(http, PASSWORD, address->password));
    if (address->root_certificates != NULL)
        TRY(SET(http, CAINFO, address->root_certificates) && SET(http, CAPATH, (char *)NULL));
    return SET(http, HTTPHEADER, http->headers) && SET(http, NOSIGNAL, 1L) && SET(http, PROXY, "") &&
           SET(http, HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1) && SET(http, ACCEPT_ENCODING, "") &&
           SET(http, CONNECTTIMEOUT_MS, (long)connect_timeout) && SET(http, ERRORBUFFER, http->problem) &&
           SET(http, WRITEFUNCTION, receive);
}

Http *http_open(const TrinoAddress *address, const char *const *headers, int64_t connect_timeout, Arena *arena,
                Error *error) {
    Http *http = arena_alloc(arena, sizeof *http, error);
    TRY(http && load_curl(&http->curl, error) && arena_defer(arena, close_http, http, error));
    http->origin = address->origin;
    TRY(configure(http, address, headers, connect_timeout) || error_out_of_memory(error));
    return http;
}

static bool start(Http *http, const HttpRequest *request, HttpReply *reply, Error *error) {
    Buffer url = {0};
    buffer_printf(&url, "%s%s", http->origin, request->path);
    bool is_started = buffer_string(&url, error) != NULL && SET(http, URL, url.data) &&
                      (request->body != NULL ? SET(http, POSTFIELDS, request->body) : SET(http, HTTPGET, 1L)) &&
                      SET(http, CUSTOMREQUEST, request->method) && SET(http, WRITEDATA, &reply->body) &&
                      http->curl.multi_add_handle(http->multi, http->easy) == CURLM_OK;
    buffer_free(&url);
    return is_started || error_out_of_memory(error);
}

static bool wait_for_reply(Http *http, const HttpRequest *request, const Buffer *body, CURLcode *out, Error *error) {
    int64_t heard = clock_monotonic();
    for (size_t length = 0;; length = body->length) {
        int count = 0;
        if (http->curl.multi_perform(http->multi, &count) != CURLM_OK) return error_out_of_memory(error);
        const CURLMsg *done = http->curl.multi_info_read(http->multi, &count);
        if (body->length > length) heard = clock_monotonic();
        if (done != NULL || clock_monotonic() - heard > request->patience * 1000) {
            *out = done != NULL ? done->data.result : CURLE_OPERATION_TIMEDOUT;
            return *out != CURLE_OUT_OF_MEMORY || error_out_of_memory(error);
        }
        TRY(cancel_check(request->cancel, error));
        if (http->curl.multi_poll(http->multi, NULL, 0, CANCEL_POLL_MILLISECONDS, NULL) != CURLM_OK)
            return error_out_of_memory(error);
    }
}

static void read_outcome(Http *http, CURLcode code, HttpReply *reply) {
    if (code != CURLE_OK) {
        reply->is_transient = code == CURLE_COULDNT_CONNECT || code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR ||
                              code == CURLE_GOT_NOTHING || code == CURLE_PARTIAL_FILE;
        snprintf(reply->problem, sizeof reply->problem, "%s",
                 http->problem[0] != '\0' ? http->problem : http->curl.easy_strerror(code));
        return;
    }
    curl_off_t seconds = 0;
    http->curl.easy_getinfo(http->easy, CURLINFO_RESPONSE_CODE, &reply->status);
    http->curl.easy_getinfo(http->easy, CURLINFO_RETRY_AFTER, &seconds);
    reply->retry_after = MIN(MAX(seconds, 0), INT32_MAX) * 1000;
}

bool http_send(Http *http, const HttpRequest *request, HttpReply *reply, Error *error) {
    *reply = (HttpReply){.body = reply->body};
    buffer_clear(&reply->body);
    http->problem[0] = '\0';
    TRY(start(http, request, reply, error));
    CURLcode code = CURLE_OK;
    bool has_ended = wait_for_reply(http, request, &reply->body, &code, error);
    if (has_ended) read_outcome(http, code, reply);
    http->curl.multi_remove_handle(http->multi, http->easy);
    return has_ended && buffer_check(&reply->body, error);
}

#else

bool http_require_support(Error *error) {
    error_write(error, 0, SQLSTATE_NOT_SUPPORTED, "Trino sources are not supported, as Weir was built without libcurl");
    return error_hint(error, "Install the headers of libcurl, then configure and build Weir again.");
}

Http *http_open(const TrinoAddress *address, const char *const *headers, int64_t connect_timeout, Arena *arena,
                Error *error) {
    TRY(http_require_support(error));
    return NULL;
}

bool http_send(Http *http, const HttpRequest *request, HttpReply *reply, Error *error) {
    return http_require_support(error);
}

#endif
