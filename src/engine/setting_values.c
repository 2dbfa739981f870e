/* engine/setting_values.c: reads the kinds of value that settings take. */
#include "engine/setting_values.h"

#include <inttypes.h>
#include <math.h>

#include "types/float.h"
#include "types/integer.h"

bool setting_refuse(const Setting *setting, const char *value, Error *error) {
    return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid value for parameter \"%s\": \"%s\"",
                     setting->name, value);
}

bool setting_read_boolean(const Setting *setting, const char *value, bool *out, Buffer *shown, Error *error) {
    if (!boolean_parse(text_of(value), out))
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "parameter \"%s\" requires a Boolean value",
                         setting->name);
    buffer_append_string(shown, *out ? "on" : "off");
    return true;
}

int setting_find_word(const char *const *words, Text word) {
    for (int i = 0; words[i] != NULL; i++)
        if (text_is_folded(word, words[i])) return i;
    return -1;
}

bool setting_read_choice(const Setting *setting, const char *value, const char *const *words, int *out, Buffer *shown,
                         Error *error) {
    *out = setting_find_word(words, text_of(value));
    if (*out >= 0) {
        buffer_append_string(shown, words[*out]);
        return true;
    }
    for (int i = 0; words[i] != NULL; i++) buffer_printf(shown, "%s%s", i > 0 ? ", " : "", words[i]);
    return setting_refuse(setting, value, error) ||
           error_hint(error, "Available values: %.*s.", TEXT_ARGS(buffer_text(shown)));
}

const Unit no_units[] = {{0}};
const Unit time_units[] = {{"d", 86400000}, {"h", 3600000}, {"min", 60000}, {"s", 1000}, {"ms", 1}, {"us", 0.001}, {0}};

const Unit byte_units[] = {{"TB", 0x1p40}, {"GB", 0x1p30}, {"MB", 0x1p20}, {"kB", 0x1p10}, {"B", 1}, {0}};

const Unit kilobyte_units[] = {{"TB", 0x1p30}, {"GB", 0x1p20}, {"MB", 0x1p10}, {"kB", 1}, {"B", 0x1p-10}, {0}};

enum { LEAST_MEMORY_KILOBYTES = 64 };

bool setting_read_quantity(const Setting *setting, const char *value, Quantity quantity, int64_t *out, Buffer *shown,
                           Error *error) {
    Text text = text_trim(text_of(value));
    size_t digits = text.length;
    while (digits > 0 && ascii_is_alpha(text.data[digits - 1])) digits--;
    const Unit *unit = quantity.units;
    while (unit->name != NULL && !text_is(text_slice(text, digits, text.length), unit->name)) unit++;
    double number = 0;
    if ((unit->name == NULL && digits < text.length) ||
        !float_parse(text_slice(text, 0, digits), TYPE_FLOAT8, &number, error))
        return setting_refuse(setting, value, error);
    number = rint(unit->name != NULL ? number * unit->size : number);
    if (!(number >= (double)quantity.least && number <= (double)quantity.most))
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "%s is outside the valid range for parameter \"%s\" (%" PRId64 " .. %" PRId64 ")", value,
                         setting->name, quantity.least, quantity.most);
    *out = (int64_t)number;
    for (unit = quantity.units; unit->name != NULL && *out % (int64_t)unit->size != 0;) unit++;
    bool has_unit = unit->name != NULL && *out > 0;
    buffer_printf(shown, "%" PRId64 "%s", has_unit ? *out / (int64_t)unit->size : *out, has_unit ? unit->name : "");
    return true;
}

bool settings_read_size(const char *name, const char *value, int64_t *bytes, Error *error) {
    Buffer shown = {0};
    Quantity quantity = {kilobyte_units, LEAST_MEMORY_KILOBYTES, MOST_BYTES / KILOBYTE};
    bool is_valid = setting_read_quantity(&(Setting){name}, value, quantity, bytes, &shown, error);
    buffer_free(&shown);
    if (is_valid) *bytes *= KILOBYTE;
    return is_valid || error_hint(error, "Give a size of at least 64kB, such as 512MB or 4GB.");
}

/* One item of a list, which is folded to lower case unless it is in double quotes. Returns NULL if it is malformed. */
static const char *read_name(const char *at, Buffer *name) {
    if (*at != '"') {
        while (*at != '\0' && *at != ',' && !ascii_is_space(*at)) buffer_append_char(name, ascii_lower(*at++));
        return name->length > 0 ? at : NULL;
    }
    for (at++; *at != '\0'; at++) {
        if (*at == '"' && *++at != '"') return at;
        buffer_append_char(name, *at);
    }
    return NULL;
}

static const char *skip_blanks(const char *at) {
    while (ascii_is_space(*at)) at++;
    return at;
}

bool setting_read_names(const Setting *setting, const char *value, Arena *arena, List *out, Error *error) {
    const char *at = skip_blanks(value);
    for (bool more = *at != '\0'; more;) {
        Buffer name = {0};
        at = read_name(skip_blanks(at), &name);
        TRY(list_push_made(arena, out, buffer_finish_string(&name, arena, error), error));
        if (at != NULL) at = skip_blanks(at);
        if (at == NULL || (*at != ',' && *at != '\0'))
            return setting_refuse(setting, value, error) || error_detail(error, "List syntax is invalid.");
        more = *at++ == ',';
    }
    return true;
}
