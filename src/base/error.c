#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

/* Formats aside first, as an argument may be the field that is being replaced. */
PRINTF_LIKE(3, 0) static void write_field(char *field, size_t size, const char *format, va_list arguments) {
    char text[sizeof((Error *)0)->message + UTF8_MAX_BYTES];
    if (vsnprintf(text, sizeof text, format, arguments) < 0) text[0] = '\0';
    size_t length = utf8_clip(text_of(text), size - 1);
    memcpy(field, text, length);
    field[length] = '\0';
}

void error_write(Error *error, int position, const char *sqlstate, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_field(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    size_t length = strnlen(sqlstate, sizeof error->sqlstate - 1);
    memmove(error->sqlstate, sqlstate, length);
    error->sqlstate[length] = '\0';
    error->detail[0] = '\0';
    error->hint[0] = '\0';
    error->position = position;
}

void error_write_detail(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_field(error->detail, sizeof error->detail, format, arguments);
    va_end(arguments);
}

void error_write_hint(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_field(error->hint, sizeof error->hint, format, arguments);
    va_end(arguments);
}

bool error_is(const Error *error, const char *prefix) { return strncmp(error->sqlstate, prefix, strlen(prefix)) == 0; }
