#include "source/odbc/address.h"

#include <stdlib.h>

#include "source/path.h"

#define SCHEME "odbc:"

/* KEY=VALUE or KEY={VALUE}, in which }} stands for }. */
typedef struct Attribute {
    Text whole, key;
    const char *value;
} Attribute;

/* Any part of a malformed string may be a password. */
static bool fail_malformed(const char *problem, Error *error) {
    error_write(error, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid ODBC connection string: %s", problem);
    return error_hint(error, "Write odbc:DSN=name or odbc:Driver=name;KEY=VALUE;..., with {braces} around a value "
                             "that holds a semicolon.");
}

/* Returns where it ends. */
static const char *read_value(const char *at, Buffer *value, Error *error) {
    if (*at != '{') {
        size_t length = strcspn(at, ";");
        buffer_append(value, at, length);
        return at + length;
    }
    for (at++; *at != '}' || at[1] == '}'; at += *at == '}' ? 2 : 1) {
        if (*at == '\0') TRY(fail_malformed("a brace is not closed", error));
        buffer_append_char(value, *at);
    }
    at += 1 + strspn(at + 1, " ");
    if (*at != ';' && *at != '\0') TRY(fail_malformed("text follows a closing brace", error));
    return at;
}

static bool read_attributes(const char *uri, Arena *arena, List *out, Error *error) {
    for (const char *at = uri + strlen(SCHEME); *(at += strspn(at, "; ")) != '\0';) {
        const char *start = at;
        at += strcspn(at, "=;");
        if (*at != '=') return fail_malformed("an attribute lacks its \"=\"", error);
        Attribute attribute = {.key = text_trim((Text){start, (size_t)(at - start)})};
        Buffer value = {0};
        at = read_value(at + 1 + strspn(at + 1, " "), &value, error);
        if (at == NULL) buffer_free(&value);
        TRY(at && (attribute.value = buffer_finish_string(&value, arena, error)));
        attribute.whole = (Text){start, (size_t)(at - start)};
        TRY(list_push_made(arena, out, arena_copy(arena, &attribute, sizeof attribute, error), error));
    }
    return out->count > 0 || fail_malformed("it is empty", error);
}

/* Each driver has its own keys, so this errs on the side of hiding. */
static bool is_secret(Text key) {
    static const char *const signs[] = {"pwd", "pass", "secret", "token", "key", "credential", "pqopt"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        for (size_t at = 0, length = strlen(signs[i]); at + length <= key.length; at++) {
            if (text_is_folded(text_slice(key, at, at + length), signs[i])) return true;
        }
    }
    return false;
}

static Text find_name(List attributes) {
    Text name = text_of("odbc");
    LIST_EACH (const Attribute, attribute, attributes) {
        Text stem = path_stem(attribute->value);
        if (stem.length > 0 && text_is_folded(attribute->key, "database")) return stem;
        if (stem.length > 0 && text_is_folded(attribute->key, "dsn")) name = stem;
    }
    return name;
}

bool odbc_parse_uri(const char *uri, Arena *arena, SourceAddress *out, Error *error) {
    List attributes = {0};
    TRY(read_attributes(uri, arena, &attributes, error));
    Buffer shown = {0};
    buffer_append_string(&shown, SCHEME);
    LIST_EACH (const Attribute, attribute, attributes) {
        if (is_secret(attribute->key)) continue;
        if (shown.length > strlen(SCHEME)) buffer_append_char(&shown, ';');
        buffer_append_text(&shown, attribute->whole);
    }
    TRY(out->display_uri = buffer_finish_string(&shown, arena, error));
    TRY(out->uri = arena_strdup(arena, uri, error));
    return (out->name = arena_string(arena, find_name(attributes), error)) != NULL;
}

/* In braces only if it must be, as not every driver knows them. */
static void write_password(const char *password, Buffer *out) {
    bool needs_braces = strpbrk(password, ";{} ") != NULL;
    buffer_append_string(out, needs_braces ? "PWD={" : "PWD=");
    for (const char *at = password; *at != '\0'; at++) buffer_append_repeated(out, *at, *at == '}' ? 2 : 1);
    if (needs_braces) buffer_append_char(out, '}');
}

const char *odbc_connection_string(const Source *source, Arena *arena, List *secrets, Error *error) {
    List attributes = {0};
    TRY(read_attributes(source->uri, arena, &attributes, error));
    const char *variable = source->settings.password_env, *password = variable != NULL ? getenv(variable) : NULL;
    if (variable != NULL && password == NULL) {
        TRY(error_set(error, SQLSTATE_INVALID_PASSWORD,
                      "environment variable \"%s\", the password of source \"%s\", is not set", variable,
                      source->name));
    }
    if (password != NULL) TRY(list_push_made(arena, secrets, arena_strdup(arena, password, error), error));
    LIST_EACH (const Attribute, attribute, attributes) {
        if (is_secret(attribute->key)) TRY(list_push(arena, secrets, attribute->value, error));
    }
    Buffer string = {0};
    LIST_EACH (const Attribute, attribute, attributes) {
        buffer_append_text(&string, attribute->whole);
        buffer_append_char(&string, ';');
    }
    if (password != NULL) write_password(password, &string);
    return buffer_finish_string(&string, arena, error);
}
