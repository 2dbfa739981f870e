/* source/trino/http.h: HTTP requests to one server, through a libcurl that is loaded on first use.
 *
 * Nothing is ever sent elsewhere: a request names only a path, and there are no redirects and no proxies. */
#pragma once

#include "source/trino/address.h"

typedef struct Http Http;

typedef struct HttpRequest {
    const char *method, *path;
    const char *body;     /* NULL for none */
    int64_t patience;     /* milliseconds that the server may stay silent */
    const Cancel *cancel; /* may be NULL */
} HttpRequest;

typedef struct HttpReply {
    long status;         /* 0 if no whole reply came */
    bool is_transient;   /* then: whether the same request may yet get one */
    char problem[256];   /* and why not */
    int64_t retry_after; /* milliseconds; 0 if the server named no time */
    Buffer body;         /* the caller frees it, and may use it for several replies */
} HttpReply;

/* Fails with 0A000 if Weir was built without libcurl. */
MUST_CHECK bool http_require_support(Error *error);

/* Reaches no server. It lasts as long as the arena. `headers` ends with NULL. */
MUST_CHECK Http *http_open(const TrinoAddress *address, const char *const *headers, int64_t connect_timeout,
                           Arena *arena, Error *error);

/* Fails only when it is cancelled or out of memory; what the network does is in the reply. */
MUST_CHECK bool http_send(Http *http, const HttpRequest *request, HttpReply *reply, Error *error);
