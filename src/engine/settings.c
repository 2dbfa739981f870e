/* engine/settings.c: keeps a connection's settings. What each one means is in setting_table.c. */
#include "engine/settings.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "engine/connection.h"

#define OWN_PREFIX "weir."

typedef struct SettingValue {
    struct SettingValue *next;
    char *value;
    char *outer; /* what a local value hides; NULL unless it is local */
    char name[];
} SettingValue;

const Setting *settings_find(const char *name) {
    for (const Setting *setting = setting_table; setting->name != NULL; setting++)
        if (string_equal_folded(setting->name, name)) return setting;
    return NULL;
}

static SettingValue *find_value(const Settings *settings, const char *name) {
    SettingValue *entry = settings->values;
    while (entry != NULL && !string_equal_folded(entry->name, name)) entry = entry->next;
    return entry;
}

const char *settings_get(const Connection *connection, const char *name) {
    const SettingValue *entry = find_value(&connection->settings, name);
    if (entry != NULL) return entry->value;
    const Setting *setting = settings_find(name);
    if (setting == NULL) return NULL;
    return setting->initial != NULL ? setting->initial : connection->user;
}

static bool fail_unknown(const char *name, Error *error) {
    Suggestion suggestion = {.wanted = name};
    for (const Setting *setting = setting_table; setting->name != NULL; setting++)
        suggestion_offer(&suggestion, setting->name);
    error_write(error, 0, SQLSTATE_UNDEFINED_OBJECT, "unrecognized configuration parameter \"%s\"", name);
    return suggestion.best != NULL && error_hint(error, "Did you mean \"%s\"?", suggestion.best);
}

const char *settings_require(const Connection *connection, const char *name, Error *error) {
    const char *value = settings_get(connection, name);
    TRY(value != NULL || fail_unknown(name, error));
    return value;
}

/* A custom name is two or more plain words with dots between. Weir's own prefix is closed, so that a typo is caught. */
static bool check_custom_name(const char *name, Error *error) {
    Text prefix = {name, strnlen(name, strlen(OWN_PREFIX))};
    if (strchr(name, '.') == NULL || text_is_folded(prefix, OWN_PREFIX)) return fail_unknown(name, error);
    bool at_start = true, valid = true;
    for (const char *at = name; valid && *at != '\0'; at++) {
        bool is_letter = ascii_is_alpha(*at) || *at == '_' || (*at & 0x80);
        valid = is_letter || (!at_start && (ascii_is_digit(*at) || *at == '$' || *at == '.'));
        at_start = *at == '.';
    }
    return (valid && !at_start) ||
           error_set(error, SQLSTATE_INVALID_NAME, "invalid configuration parameter name \"%s\"", name);
}

/* The setting's entry, which starts with its default. */
static SettingValue *claim_value(Connection *connection, const char *name, const char *initial, Error *error) {
    SettingValue *entry = find_value(&connection->settings, name);
    if (entry != NULL) return entry;
    TRY(entry = memory_alloc(1, sizeof *entry + strlen(name) + 1, error));
    entry->value = memory_strdup(initial, error);
    if (entry->value == NULL) {
        free(entry);
        return NULL;
    }
    bytes_copy(entry->name, name, strlen(name));
    entry->next = connection->settings.values;
    connection->settings.values = entry;
    return entry;
}

/* Returns the value as it is shown, on the heap. */
static char *apply(Connection *connection, const Setting *setting, const char *value, Error *error) {
    if (setting == NULL) return memory_strdup(value, error);
    Buffer shown = {0};
    if (setting->apply(connection, setting, value, &shown, error) && buffer_string(&shown, error)) return shown.data;
    buffer_free(&shown);
    return NULL;
}

bool settings_set(Connection *connection, const char *name, const char *value, bool is_local, Error *error) {
    const Setting *setting = settings_find(name);
    if (setting == NULL) TRY(check_custom_name(name, error));
    if (setting != NULL && setting->apply == NULL)
        return error_set(error, SQLSTATE_CANNOT_CHANGE_SETTING, "parameter \"%s\" cannot be changed", setting->name);
    const char *initial = setting != NULL ? setting->initial : "";
    SettingValue *entry = claim_value(connection, name, initial, error);
    TRY(entry);
    connection->version++;
    char *shown = apply(connection, setting, value != NULL ? value : initial, error);
    TRY(shown);
    if (is_local && entry->outer == NULL)
        entry->outer = entry->value;
    else
        free(entry->value);
    entry->value = shown;
    if (!is_local) {
        free(entry->outer);
        entry->outer = NULL;
    }
    return true;
}

bool settings_reset_all(Connection *connection, Error *error) {
    for (SettingValue *entry = connection->settings.values; entry != NULL; entry = entry->next)
        TRY(settings_set(connection, entry->name, NULL, false, error));
    return true;
}

bool settings_end_transaction(Connection *connection, Error *error) {
    for (SettingValue *entry = connection->settings.values; entry != NULL; entry = entry->next)
        if (entry->outer != NULL) TRY(settings_set(connection, entry->name, entry->outer, false, error));
    return true;
}

void settings_free(Settings *settings) {
    while (settings->values != NULL) {
        SettingValue *entry = settings->values;
        settings->values = entry->next;
        free(entry->value);
        free(entry->outer);
        free(entry);
    }
    arena_free(&settings->search_path_arena);
}
