/* odbc/keys.c: reading connection strings and DSNs. No error quotes a value, which may hold a password. */
#include "odbc/keys.h"

#include <dlfcn.h>

#include "base/buffer.h"
#include "odbc/states.h"

static const char *const key_names[KEY_COUNT] = {
    [KEY_DSN] = "DSN",
    [KEY_DRIVER] = "Driver",
    [KEY_DESCRIPTION] = "Description",
    [KEY_SERVER] = "Server",
    [KEY_PORT] = "Port",
    [KEY_DATABASE] = "Database",
    [KEY_UID] = "UID",
    [KEY_PWD] = "PWD",
    [KEY_SSLMODE] = "SSLMode",
    [KEY_SSLROOTCERT] = "SSLRootCert",
    [KEY_CATALOG] = "Catalog",
    [KEY_SOURCES] = "Sources",
    [KEY_EXTENSIONS] = "Extensions",
    [KEY_SETTINGS] = "Settings",
    [KEY_TEXT_SIZE] = "TextSize",
    [KEY_CONFORMANCE] = "Conformance",
};

/* Appends up to the `closer` that is not doubled, and returns what follows it; NULL if there is none. */
static const char *read_enclosed(const char *at, char closer, Buffer *value) {
    for (; *at != '\0'; at++) {
        if (*at == closer && *++at != closer) return at;
        buffer_append_char(value, *at);
    }
    return NULL;
}

static const char *read_value(Arena *arena, const char **cursor, Error *error) {
    const char *at = *cursor + strspn(*cursor, " \t");
    if (*at != '{') {
        *cursor = at + strcspn(at, ";");
        return arena_string(arena, text_trim((Text){at, (size_t)(*cursor - at)}), error);
    }
    Buffer value = {0};
    at = read_enclosed(at + 1, '}', &value);
    if (at != NULL) at += strspn(at, " \t\r\n");
    if (at == NULL || (*at != ';' && *at != '\0')) {
        buffer_free(&value);
        error_write(error, 0, ODBC_CANNOT_CONNECT,
                    "a value in the connection string starts with { and does not end with }");
        return NULL;
    }
    *cursor = at;
    return buffer_finish_string(&value, arena, error);
}

bool keys_parse(Arena *arena, const char *text, Keys *keys, Error *error) {
    for (const char *at = text; *(at += strspn(at, "; \t\r\n")) != '\0';) {
        Text name = {at, strcspn(at, "=;")};
        if (at[name.length] != '=')
            return error_set(error, ODBC_CANNOT_CONNECT,
                             "the connection string is not of the form KEY=VALUE;KEY=VALUE");
        at += name.length + 1;
        const char *value = read_value(arena, &at, error);
        TRY(value);
        Key key = 0;
        while (key < KEY_COUNT && !text_is_folded(text_trim(name), key_names[key])) key++;
        if (key == KEY_COUNT)
            keys->has_unknown = true;
        else if (keys->values[key] == NULL)
            keys->values[key] = value;
    }
    return true;
}

typedef int ReadProfile(const char *section, const char *key, const char *absent, char *value, int size,
                        const char *file);

bool keys_read_dsn(Arena *arena, Keys *keys, Error *error) {
    if (!keys_have(keys, KEY_DSN)) return true;
    /* It stays loaded, since it keeps a cache that unloading would leak. */
    void *library = dlopen("libodbcinst.so.2", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    ReadProfile *read = library != NULL ? (ReadProfile *)dlsym(library, "SQLGetPrivateProfileString") : NULL;
    bool ok = read != NULL || error_set(error, ODBC_CANNOT_CONNECT, "reading a DSN needs unixODBC's libodbcinst.so.2");
    for (Key key = 0; ok && key < KEY_COUNT; key++) {
        char value[4096] = "";
        if (keys->values[key] != NULL) continue;
        if (read(keys->values[KEY_DSN], key_names[key], "", value, sizeof value, "odbc.ini") <= 0) continue;
        keys->values[key] = arena_strdup(arena, value, error);
        ok = keys->values[key] != NULL;
    }
    if (library != NULL) dlclose(library);
    return ok;
}

bool keys_split_words(Arena *arena, const Keys *keys, Key key, List *words, Error *error) {
    if (!keys_have(keys, key)) return true;
    for (const char *at = keys->values[key]; *(at += strspn(at, " \t\r\n")) != '\0';) {
        Buffer word = {0};
        while (at != NULL && *at != '\0' && !ascii_is_space(*at)) {
            if (*at == '\'')
                at = read_enclosed(at + 1, '\'', &word);
            else
                buffer_append_char(&word, *at++);
        }
        TRY(list_push_made(arena, words, buffer_finish_string(&word, arena, error), error));
        if (at == NULL) return error_set(error, ODBC_CANNOT_CONNECT, "a quote in %s is not closed", key_names[key]);
    }
    return true;
}
