#include "source/settings.h"

#include "base/suggest.h"
#include "source/driver.h"
#include "source/option.h"
#include "source/path.h"
#include "types/integer.h"

enum { MAX_POOL_SIZE = 1000 };

static const SourceSettings default_settings = {
    .pool_size = 8, .metadata_ttl = 60000, .connect_timeout = 10000, .hold_timeout = 20000};

static bool invalid_value(const SourceOption *option, const char *expected, Error *error) {
    return option_invalid(option->name, option->value, expected, error);
}

static bool read_duration(const SourceOption *option, int64_t *milliseconds, Error *error) {
    static const struct {
        const char *name;
        int64_t milliseconds;
    } units[] = {{"", 1000}, {"ms", 1}, {"s", 1000}, {"min", 60000}, {"h", 3600000}};
    size_t count = 0;
    const char *unit = option_read_digits(option->value, &count);
    for (size_t i = 0; unit != NULL && i < COUNT_OF(units); i++) {
        if (!text_is(text_trim(text_of(unit)), units[i].name)) continue;
        *milliseconds = (int64_t)count * units[i].milliseconds;
        return true;
    }
    return invalid_value(option, "whole seconds, or a time such as '500ms', '30s', '5min' or '1h'", error);
}

static bool set_read_only(Source *source, SourceOption *option, Error *error) {
    return boolean_parse(text_of(option->value), &source->settings.read_only) ||
           invalid_value(option, "true or false", error);
}

static bool set_pool_size(Source *source, SourceOption *option, Error *error) {
    size_t size = 0;
    if (!option_read_count(option->value, &size) || size < 1 || size > MAX_POOL_SIZE) {
        return invalid_value(option, "a whole number from 1 to 1000", error);
    }
    source->settings.pool_size = (int)size;
    return true;
}

static bool set_dialect(Source *source, SourceOption *option, Error *error) {
    if (source->ops->dialect == NULL) {
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "a %s source takes no dialect", source->ops->kind);
    }
    if (strpbrk(option->value, "/.") != NULL) TRY(option->value = path_absolute(option->value, &source->arena, error));
    source->settings.dialect = option->value;
    return true;
}

static bool set_column_types(Source *source, SourceOption *option, Error *error) {
    TRY(settings_parse_column_types(option->value, &source->arena, &source->settings.column_types, error));
    LIST_EACH (const ColumnOverride, override, source->settings.column_types) {
        if (source->ops->retypes || override->type.id == TYPE_TEXT) continue;
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "column_types can only make a column of a %s source text",
                         source->ops->kind);
    }
    return true;
}

static bool set_metadata_ttl(Source *source, SourceOption *option, Error *error) {
    return read_duration(option, &source->settings.metadata_ttl, error);
}

static bool set_connect_timeout(Source *source, SourceOption *option, Error *error) {
    TRY(read_duration(option, &source->settings.connect_timeout, error));
    return source->settings.connect_timeout > 0 || invalid_value(option, "a time greater than zero", error);
}

static bool set_response_timeout(Source *source, SourceOption *option, Error *error) {
    if (source->ops->trusted_idle_time == 0) {
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "a %s source takes no response_timeout", source->ops->kind);
    }
    return read_duration(option, &source->settings.response_timeout, error);
}

static bool set_hold_timeout(Source *source, SourceOption *option, Error *error) {
    return read_duration(option, &source->settings.hold_timeout, error);
}

static bool set_password_env(Source *source, SourceOption *option, Error *error) {
    source->settings.password_env = option->value;
    return option->value[0] != '\0' || invalid_value(option, "the name of an environment variable", error);
}

static bool set_mirror(Source *source, SourceOption *option, Error *error) {
    source->mirror = mirror_parse(option->value, &source->arena, error);
    return source->mirror != NULL;
}

typedef struct OptionKind {
    const char *name;
    bool (*set)(Source *source, SourceOption *option, Error *error);
    const char *bare_value; /* what the name alone means; NULL if it needs a value */
} OptionKind;

static const OptionKind option_kinds[] = {
    {"read_only", set_read_only, "true"},
    {"pool_size", set_pool_size},
    {"dialect", set_dialect},
    {"column_types", set_column_types},
    {"metadata_ttl", set_metadata_ttl},
    {"password_env", set_password_env},
    {"connect_timeout", set_connect_timeout},
    {MIRROR_OPTION, set_mirror},
    {"response_timeout", set_response_timeout},
    {"hold_timeout", set_hold_timeout},
};

static bool set_driver_option(Source *source, SourceOption *option, Error *error) {
    return source->ops->set_option(source, option, error);
}

static bool find_option_kind(const Source *source, const char *name, OptionKind *out, Error *error) {
    Suggestion suggestion = {.wanted = name};
    for (size_t i = 0; i < COUNT_OF(option_kinds); i++) {
        *out = option_kinds[i];
        if (string_equal(out->name, name)) return true;
        suggestion_offer(&suggestion, out->name);
    }
    for (const char *const *own = source->ops->option_names; own != NULL && *own != NULL; own++) {
        *out = (OptionKind){*own, set_driver_option};
        if (string_equal(out->name, name)) return true;
        suggestion_offer(&suggestion, out->name);
    }
    error_write(error, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "unrecognized source option \"%s\"", name);
    if (suggestion.best != NULL) {
        error_write_hint(error, "Perhaps you meant \"%s\".", suggestion.best);
    } else if (source->ops->option_names != NULL) {
        Buffer names = {0};
        for (const char *const *own = source->ops->option_names; *own != NULL; own++)
            buffer_printf(&names, "%s, ", *own);
        error_write_hint(error, "The options include %.*sand column_types.", TEXT_ARGS(buffer_text(&names)));
        buffer_free(&names);
    } else {
        error_write_hint(error, "The options are read_only, pool_size, dialect, column_types, metadata_ttl, "
                                "password_env, connect_timeout, response_timeout, hold_timeout and mirror.");
    }
    return false;
}

static bool apply_option(Source *source, const SourceOption *given, Error *error) {
    OptionKind kind;
    TRY(find_option_kind(source, given->name, &kind, error));
    LIST_EACH (const SourceOption, earlier, source->options) {
        if (earlier->name != kind.name) continue;
        return error_set(error, SQLSTATE_SYNTAX_ERROR, "option \"%s\" is given more than once", kind.name);
    }
    const char *value = given->value != NULL ? given->value : kind.bare_value;
    if (value == NULL) return error_set(error, SQLSTATE_SYNTAX_ERROR, "option \"%s\" requires a value", kind.name);

    SourceOption *option = arena_alloc(&source->arena, sizeof *option, error);
    TRY(option);
    option->name = kind.name;
    TRY(option->value = arena_strdup(&source->arena, value, error));
    return kind.set(source, option, error) && list_push(&source->arena, &source->options, option, error);
}

bool settings_read(Source *source, int64_t connect_seconds, List options, Error *error) {
    source->settings = default_settings;
    if (connect_seconds > 0) source->settings.connect_timeout = connect_seconds * 1000;
    LIST_EACH (const SourceOption, option, options) TRY(apply_option(source, option, error));
    return true;
}
