#include "dialect/file/reader.h"

#include <stdarg.h>
#include <stdio.h>

void reader_complain(const Reader *reader, const char *format, ...) {
    char problem[sizeof reader->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    error_write(reader->error, 0, SQLSTATE_CONFIG_FILE_ERROR, "dialect file \"%s\", line %d: %s", reader->file,
                reader->line, problem);
}

Text take_word(Text *rest) {
    Text text = text_trim(*rest);
    size_t length = 0;
    while (length < text.length && !ascii_is_space(text.data[length])) length++;
    *rest = text_trim(text_slice(text, length, text.length));
    return text_slice(text, 0, length);
}

Text take_until(Text *rest, const char *separator) {
    Text text = *rest;
    bool is_quoted = false;
    for (size_t at = 0; at < text.length; at++) {
        is_quoted ^= text.data[at] == '\'';
        if (is_quoted || text.data[at] != *separator) continue;
        if (!text_starts_with(text_slice(text, at, text.length), separator)) continue;
        *rest = text_slice(text, at + strlen(separator), text.length);
        return text_trim(text_slice(text, 0, at));
    }
    *rest = (Text){0};
    return text_trim(text);
}

bool take_arguments(Text *rest, ArgumentRange *out) {
    if (rest->length < 2 || rest->data[0] != '$') return false;
    bool is_numbered = rest->data[1] >= '1' && rest->data[1] <= '9';
    size_t length = 1 + is_numbered;
    *out = (ArgumentRange){is_numbered ? (size_t)(rest->data[1] - '1') : 0,
                           length < rest->length && rest->data[length] == '*'};
    if (!is_numbered && !out->is_list) return false;
    *rest = text_slice(*rest, length + out->is_list, rest->length);
    return true;
}
