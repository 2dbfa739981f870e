#include "source/trino/address.h"

#include <stdlib.h>

#include "base/utf8.h"
#include "source/path.h"
#include "source/trino/http.h"

#define SCHEME "trino://"

enum { PLAIN_PORT = 8080, TLS_PORT = 443, LAST_PORT = 65535 };

typedef struct Uri {
    TrinoAddress address;
    Text user, server, path; /* as written */
    Text host;
    int port;            /* 0 if it is not given */
    const char *sslmode; /* NULL likewise */
    Arena *arena;
    Error *error;
} Uri;

/* Any part of a malformed URI may be a password. */
static bool fail_malformed(const Uri *uri, const char *problem) {
    error_write(uri->error, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid Trino URI: %s", problem);
    return error_hint(uri->error, "The form is trino://user:password@host:port/catalog/schema?option=value. In a "
                                  "password, write @ as %%40, / as %%2F, ? as %%3F and %% as %%25.");
}

/* Returns what comes before the first separator, and leaves what follows it. */
static Text cut(Text *rest, char separator) {
    const char *at = rest->length > 0 ? memchr(rest->data, separator, rest->length) : NULL;
    Text head = {rest->data, at != NULL ? (size_t)(at - rest->data) : rest->length};
    *rest = text_slice(*rest, MIN(head.length + 1, rest->length), rest->length);
    return head;
}

/* A line break in a user's name would start another HTTP header. */
static char *decode(const Uri *uri, Text text) {
    char *decoded = arena_alloc(uri->arena, text.length + 1, uri->error), *end = decoded;
    TRY(decoded);
    for (size_t i = 0; i < text.length; i++) {
        int byte = (unsigned char)text.data[i];
        if (byte == '%') {
            int high = i + 2 < text.length ? ascii_hex_value(text.data[i + 1]) : -1;
            int low = high >= 0 ? ascii_hex_value(text.data[i + 2]) : -1;
            TRY(low >= 0 || fail_malformed(uri, "a % is not followed by two hexadecimal digits"));
            byte = high * 16 + low;
            i += 2;
        }
        TRY(byte >= ' ' || fail_malformed(uri, "it holds a control character"));
        *end++ = (char)byte;
    }
    TRY(utf8_valid_length(text_of(decoded)) == strlen(decoded) || fail_malformed(uri, "it is not UTF-8"));
    return decoded;
}

static bool has_only(Text text, const char *others) {
    for (size_t i = 0; i < text.length; i++) {
        if (!ascii_is_alpha(text.data[i]) && !ascii_is_digit(text.data[i]) && strchr(others, text.data[i]) == NULL)
            return false;
    }
    return text.length > 0;
}

static bool read_server(Uri *uri) {
    Text port = uri->server;
    if (text_starts_with(port, "[")) {
        Text opened = cut(&port, ']');
        uri->host = text_slice(uri->server, 0, MIN(opened.length + 1, uri->server.length));
        if (!text_ends_with(uri->host, "]") || !has_only(text_slice(opened, 1, opened.length), ":.") ||
            cut(&port, ':').length > 0)
            return fail_malformed(uri, "its IPv6 address is malformed");
    } else if (!has_only(uri->host = cut(&port, ':'), ".-_")) {
        return fail_malformed(uri, "its host is missing or malformed");
    }
    for (size_t i = 0; i < port.length && uri->port <= LAST_PORT; i++)
        uri->port = ascii_is_digit(port.data[i]) ? uri->port * 10 + (port.data[i] - '0') : LAST_PORT + 1;
    return port.length == 0 || (uri->port > 0 && uri->port <= LAST_PORT) ||
           fail_malformed(uri, "its port is not a number from 1 to 65535");
}

/* Trino has every name in lower case. */
static bool read_name(const Uri *uri, Text written, const char **out) {
    if (written.length == 0) return true;
    char *name = decode(uri, written);
    TRY(*out = name);
    for (; *name != '\0'; name++) *name = ascii_lower(*name);
    return true;
}

static bool read_path(Uri *uri) {
    Text rest = uri->path;
    uri->address.schema = "default";
    TRY(read_name(uri, cut(&rest, '/'), &uri->address.catalog) &&
        read_name(uri, cut(&rest, '/'), &uri->address.schema));
    return (rest.length == 0 && !text_starts_with(uri->path, "/")) ||
           fail_malformed(uri, "its path is not a catalog and a schema");
}

static bool read_options(Uri *uri, Text rest) {
    while (rest.length > 0) {
        Text value = cut(&rest, '&'), name = cut(&value, '=');
        const char **slot = text_is(name, "sslmode")       ? &uri->sslmode
                            : text_is(name, "sslrootcert") ? &uri->address.root_certificates
                                                           : NULL;
        if (slot == NULL) return fail_malformed(uri, "its only options are sslmode and sslrootcert");
        if (value.length == 0) return fail_malformed(uri, "an option has no value");
        TRY(*slot = decode(uri, value));
    }
    return uri->sslmode == NULL || string_equal(uri->sslmode, "disable") || string_equal(uri->sslmode, "require") ||
           string_equal(uri->sslmode, "verify-full") ||
           fail_malformed(uri, "sslmode must be disable, require or verify-full");
}

static bool read_uri(const char *text, Uri *uri) {
    Text options = text_of(text + strlen(SCHEME));
    uri->path = cut(&options, '?');
    uri->server = cut(&uri->path, '/');
    if (strchr(uri->server.data + uri->server.length, '@') != NULL)
        return fail_malformed(uri, "an @ comes after a / or a ?");
    Text password = cut(&uri->server, '@');
    uri->user = cut(&password, ':');
    if (uri->user.length == 0 || uri->server.length == 0) return fail_malformed(uri, "it needs a user and a host");
    TRY(uri->address.user = decode(uri, uri->user));
    if (password.length > 0) TRY(uri->address.password = decode(uri, password));
    return read_server(uri) && read_path(uri) && read_options(uri, options);
}

static bool choose_origin(Uri *uri) {
    TrinoAddress *address = &uri->address;
    bool uses_tls = uri->sslmode != NULL
                        ? !string_equal(uri->sslmode, "disable")
                        : address->password != NULL || address->root_certificates != NULL || uri->port == TLS_PORT;
    if (address->password != NULL && !uses_tls) {
        error_write(uri->error, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "a password is sent to Trino only over TLS");
        return error_hint(uri->error, "Leave out either the password or sslmode=disable.");
    }
    int usual_port = uses_tls ? TLS_PORT : PLAIN_PORT;
    address->origin = arena_printf(uri->arena, uri->error, "%s://%.*s:%d", uses_tls ? "https" : "http",
                                   TEXT_ARGS(uri->host), uri->port != 0 ? uri->port : usual_port);
    return address->origin != NULL;
}

/* The same URI, with a path that means the same in any working folder. */
static const char *with_absolute_path(const char *text, const Uri *uri) {
    if (uri->address.root_certificates == NULL) return arena_strdup(uri->arena, text, uri->error);
    const char *path = path_absolute(uri->address.root_certificates, uri->arena, uri->error);
    TRY(path);
    Buffer out = {0};
    buffer_append(&out, text, strcspn(text, "?") + 1);
    if (uri->sslmode != NULL) buffer_printf(&out, "sslmode=%s&", uri->sslmode);
    buffer_append_string(&out, "sslrootcert=");
    for (; *path != '\0'; path++) buffer_printf(&out, strchr("%&@", *path) != NULL ? "%%%02X" : "%c", *path);
    return buffer_finish_string(&out, uri->arena, uri->error);
}

bool trino_parse_uri(const char *text, Arena *arena, SourceAddress *out, Error *error) {
    Uri uri = {.arena = arena, .error = error};
    TRY(http_require_support(error) && read_uri(text, &uri) && choose_origin(&uri));
    out->name = uri.address.catalog != NULL ? uri.address.catalog : "trino";
    out->display_uri = arena_printf(arena, error, SCHEME "%.*s@%.*s/%.*s", TEXT_ARGS(uri.user), TEXT_ARGS(uri.server),
                                    TEXT_ARGS(uri.path));
    return out->display_uri != NULL && (out->uri = with_absolute_path(text, &uri)) != NULL;
}

bool trino_address(const Source *source, Arena *arena, TrinoAddress *out, Error *error) {
    Uri uri = {.arena = arena, .error = error};
    TRY(read_uri(source->uri, &uri));
    const char *variable = source->settings.password_env, *password = variable != NULL ? getenv(variable) : NULL;
    if (variable != NULL && password == NULL) {
        return error_set(error, SQLSTATE_INVALID_PASSWORD,
                         "environment variable \"%s\", the password of source \"%s\", is not set", variable,
                         source->name);
    }
    if (password != NULL) TRY(uri.address.password = arena_strdup(arena, password, error));
    TRY(choose_origin(&uri));
    *out = uri.address;
    return true;
}
