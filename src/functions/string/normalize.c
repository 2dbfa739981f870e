/* functions/string/normalize.c: Unicode's normalization forms, by utf8proc. */
#include <stdlib.h>
#include <utf8proc.h>

#include "functions/string/support.h"
#include "functions/string/tables.h"

static bool find_form(Text name, utf8proc_option_t *options, Error *error) {
    static const struct {
        const char *name;
        int options;
    } forms[] = {
        {"NFC", UTF8PROC_COMPOSE},
        {"NFD", UTF8PROC_DECOMPOSE},
        {"NFKC", UTF8PROC_COMPOSE | UTF8PROC_COMPAT},
        {"NFKD", UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        *options = (utf8proc_option_t)(forms[i].options | UTF8PROC_STABLE);
        if (text_is_folded(name, forms[i].name)) return true;
    }
    return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid normalization form: %.*s", TEXT_ARGS(name));
}

static bool string_normalize(const Call *call, const Value *args, Value *result, Error *error) {
    Text text = args[0].text;
    utf8proc_option_t options;
    TRY(find_form(args[1].text, &options, error));
    result->text = text;
    if (string_is_ascii(text)) return true;
    utf8proc_uint8_t *mapped = NULL;
    utf8proc_ssize_t length =
        utf8proc_map((const utf8proc_uint8_t *)text.data, (utf8proc_ssize_t)text.length, &mapped, options);
    if (length == UTF8PROC_ERROR_NOMEM) return error_out_of_memory(error);
    if (length < 0)
        return error_set(error, SQLSTATE_INVALID_ENCODING, "could not normalize: %s", utf8proc_errmsg(length));
    bool ok = string_join(call, &(Text){(const char *)mapped, (size_t)length}, 1, &result->text, error);
    free(mapped);
    return ok;
}

static bool string_is_normalized(const Call *call, const Value *args, Value *result, Error *error) {
    Value normalized;
    TRY(string_normalize(call, args, &normalized, error));
    result->integer = text_equal(normalized.text, args[0].text);
    return true;
}

const Function string_normalize_functions[] = {
    {"normalize", {TYPE_TEXT, TYPE_TEXT}, TYPE_TEXT, .row = string_normalize, .parameters = "string,form=NFC"},
    {"is_normalized", {TYPE_TEXT, TYPE_TEXT}, TYPE_BOOL, .row = string_is_normalized, .parameters = "string,form=NFC"},
    {0},
};
