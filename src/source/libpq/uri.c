/* source/libpq/uri.c: checks a server's URI, and writes it without its secrets. */
#include <stdlib.h>

#include "source/libpq/link.h"

/* libpq's own message would quote the URI. */
static bool malformed(const char *uri, const char *hint, Error *error) {
    error_write(error, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid %.*s URI", (int)strcspn(uri, ":"), uri);
    return error_hint(error, "%s", hint);
}

static const char *after_scheme(const char *uri) { return strstr(uri, "://") + strlen("://"); }

const char *link_libpq_uri(const char *uri, Arena *arena, Error *error) {
    return arena_printf(arena, error, "postgresql://%s", after_scheme(uri));
}

/* A bare '@' or '/' in a password makes libpq take part of it for the host, port or database, which errors show. */
static bool has_stray_at_sign(const char *uri) {
    const char *rest = after_scheme(uri);
    size_t user_length = strcspn(rest, "@/");
    if (rest[user_length] == '@') rest += user_length + 1;
    return rest[strcspn(rest, "@?")] == '@';
}

const char *link_option(const PQconninfoOption *options, const char *keyword) {
    for (; options->keyword != NULL; options++) {
        if (string_equal(options->keyword, keyword) && options->val != NULL) return options->val;
    }
    return "";
}

static void write_display(const char *uri, const PQconninfoOption *options, Buffer *out) {
    const char *user = link_option(options, "user"), *host = link_option(options, "host");
    const char *port = link_option(options, "port");
    buffer_append(out, uri, (size_t)(after_scheme(uri) - uri));
    if (*user != '\0') buffer_printf(out, "%s@", user);
    buffer_printf(out, strpbrk(host, ":/") != NULL ? "[%s]" : "%s", host);
    if (*port != '\0') buffer_printf(out, ":%s", port);
    buffer_printf(out, "/%s", link_option(options, "dbname"));
}

bool link_parse_uri(const char *uri, Arena *arena, SourceAddress *out, Error *error) {
    if (has_stray_at_sign(uri)) {
        return malformed(uri, "In a user name, password or database name, write @ as %40 and / as %2F.", error);
    }
    const char *libpq_uri = link_libpq_uri(uri, arena, error);
    TRY(libpq_uri && (out->uri = arena_strdup(arena, uri, error)));
    PQconninfoOption *options = PQconninfoParse(libpq_uri, NULL);
    if (options == NULL) {
        return malformed(uri,
                         "The form is SCHEME://user:password@host:port/database?option=value, with libpq's options and "
                         "with % written as %25.",
                         error);
    }
    /* libpq ignores it when connecting without blocking. */
    out->connect_timeout = MIN(strtoll(link_option(options, "connect_timeout"), NULL, 10), INT32_MAX);
    const char *name = link_option(options, "dbname");
    Buffer display = {0};
    write_display(uri, options, &display);
    bool copied = (out->display_uri = buffer_finish_string(&display, arena, error)) &&
                  (out->name = arena_strdup(arena, *name != '\0' ? name : link_option(options, "user"), error));
    PQconninfoFree(options);
    return copied;
}
