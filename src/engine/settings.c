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
    char *reset; /* what RESET gives; NULL for the table's */
    char name[];
} SettingValue;

/* How a value was before a transaction changed it. */
typedef struct SettingChange {
    struct SettingChange *older;
    SettingValue *entry;
    char *value, *outer;
} SettingChange;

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

const char *settings_get(Connection *connection, const char *name) {
    const Setting *setting = settings_find(name);
    const char *computed = setting != NULL && setting->show != NULL ? setting->show(connection) : NULL;
    if (computed != NULL) return computed;
    const SettingValue *entry = find_value(&connection->settings, name);
    if (entry != NULL) return entry->value;
    return setting != NULL ? setting->initial : NULL;
}

static bool fail_unknown(const char *name, Error *error) {
    Suggestion suggestion = {.wanted = name};
    for (const Setting *setting = setting_table; setting->name != NULL; setting++)
        suggestion_offer(&suggestion, setting->name);
    error_write(error, 0, SQLSTATE_UNDEFINED_OBJECT, "unrecognized configuration parameter \"%s\"", name);
    return suggestion.best != NULL && error_hint(error, "Did you mean \"%s\"?", suggestion.best);
}

const char *settings_require(Connection *connection, const char *name, Error *error) {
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

static void free_change(SettingChange *change) {
    free(change->value);
    free(change->outer);
    free(change);
}

/* One change since the last mark is enough to go back to it. */
static bool log_change(Settings *settings, SettingValue *entry, Error *error) {
    const SettingChange *logged = settings->changes;
    for (size_t i = settings->last_mark; i < settings->change_count; i++, logged = logged->older)
        if (logged->entry == entry) return true;
    SettingChange *change = memory_alloc(1, sizeof *change, error);
    TRY(change);
    *change = (SettingChange){.older = settings->changes, .entry = entry, .value = memory_strdup(entry->value, error)};
    if (change->value == NULL ||
        (entry->outer != NULL && (change->outer = memory_strdup(entry->outer, error)) == NULL)) {
        free_change(change);
        return false;
    }
    settings->changes = change;
    settings->change_count++;
    return true;
}

static bool store(Connection *connection, SettingValue *entry, const char *value, bool is_local, Error *error) {
    TRY(log_change(&connection->settings, entry, error));
    connection->version++;
    char *shown = apply(connection, settings_find(entry->name), value, error);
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

bool settings_set(Connection *connection, const char *name, const char *value, bool is_local, Error *error) {
    const Setting *setting = settings_find(name);
    if (setting == NULL) TRY(check_custom_name(name, error));
    if (setting != NULL && setting->apply == NULL)
        return error_set(error, SQLSTATE_CANNOT_CHANGE_SETTING, "parameter \"%s\" cannot be changed", setting->name);
    const char *initial = setting != NULL ? setting->initial : "";
    if (setting != NULL && (setting->flags & SETTING_OF_TRANSACTION)) {
        char *shown = apply(connection, setting, value != NULL ? value : initial, error);
        bool applied = shown != NULL;
        free(shown);
        return applied;
    }
    SettingValue *entry = claim_value(connection, name, initial, error);
    TRY(entry);
    if (value == NULL) value = entry->reset != NULL ? entry->reset : initial;
    return store(connection, entry, value, is_local, error);
}

bool settings_set_default(Connection *connection, const char *name, const char *value, Error *error) {
    TRY(settings_set(connection, name, value, false, error));
    settings_commit(connection);
    SettingValue *entry = find_value(&connection->settings, name);
    if (entry == NULL) return true;
    free(entry->reset);
    entry->reset = memory_strdup(entry->value, error);
    return entry->reset != NULL;
}

const char *settings_reset_value(const Connection *connection, const char *name) {
    const SettingValue *entry = find_value(&connection->settings, name);
    return entry != NULL ? entry->reset : NULL;
}

bool settings_reset_all(Connection *connection, Error *error) {
    for (SettingValue *entry = connection->settings.values; entry != NULL; entry = entry->next)
        TRY(settings_set(connection, entry->name, NULL, false, error));
    return true;
}

size_t settings_mark(Settings *settings) { return settings->last_mark = settings->change_count; }

/* Takes over both strings. The value was accepted before, so only a lack of memory could keep it from taking effect. */
static void restore(Connection *connection, SettingValue *entry, char *value, char *outer) {
    Error ignored;
    free(apply(connection, settings_find(entry->name), value, &ignored));
    free(entry->value);
    entry->value = value;
    entry->outer = outer;
    connection->version++;
}

static SettingChange *pop_change(Settings *settings) {
    SettingChange *change = settings->changes;
    settings->changes = change->older;
    settings->change_count--;
    return change;
}

void settings_roll_back(Connection *connection, size_t mark) {
    Settings *settings = &connection->settings;
    while (settings->change_count > mark) {
        SettingChange *change = pop_change(settings);
        free(change->entry->outer);
        restore(connection, change->entry, change->value, change->outer);
        free(change);
    }
    settings->last_mark = mark;
}

void settings_commit(Connection *connection) {
    Settings *settings = &connection->settings;
    while (settings->change_count > 0) {
        SettingChange *change = pop_change(settings);
        if (change->entry->outer != NULL) restore(connection, change->entry, change->entry->outer, NULL);
        free_change(change);
    }
    settings->last_mark = 0;
}

void settings_free(Settings *settings) {
    while (settings->change_count > 0) free_change(pop_change(settings));
    while (settings->values != NULL) {
        SettingValue *entry = settings->values;
        settings->values = entry->next;
        free(entry->value);
        free(entry->outer);
        free(entry->reset);
        free(entry);
    }
    arena_free(&settings->search_path_arena);
    buffer_free(&settings->default_search_path);
}
