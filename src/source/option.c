#include "source/option.h"

#include <string.h>

enum { MAX_DIGITS = 9 };

void option_report_invalid(const char *name, const char *value, const char *expected, Error *error) {
    error_write(error, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid value for option \"%s\": \"%s\"", name, value);
    error_write_hint(error, "It takes %s.", expected);
}

const char *option_read_digits(const char *text, size_t *out) {
    size_t length = strspn(text, "0123456789");
    if (length == 0 || length > MAX_DIGITS) return NULL;
    *out = 0;
    for (size_t i = 0; i < length; i++) *out = *out * 10 + (size_t)(text[i] - '0');
    return text + length;
}

bool option_read_count(const char *text, size_t *out) {
    const char *rest = option_read_digits(text, out);
    return rest != NULL && *rest == '\0';
}
