/* cli/display.c: how text looks on a terminal. */
#include "cli/display.h"

#include <stdio.h>
#include <wchar.h>

#include "base/utf8.h"

enum { TAB_WIDTH = 8, ESCAPE_SIZE = 16 };

/* The spelling of a control character at the given column; "" for any other character. */
static size_t spell_control(uint32_t code_point, size_t column, char out[ESCAPE_SIZE]) {
    if (code_point == '\t') return (size_t)snprintf(out, ESCAPE_SIZE, "%*s", (int)(TAB_WIDTH - column % TAB_WIDTH), "");
    if (code_point == '\r') return (size_t)snprintf(out, ESCAPE_SIZE, "\\r");
    if (code_point < ' ' || code_point == 0x7f) return (size_t)snprintf(out, ESCAPE_SIZE, "\\x%02X", code_point);
    if (code_point >= 0x80 && code_point < 0xa0) return (size_t)snprintf(out, ESCAPE_SIZE, "\\u%04X", code_point);
    return 0;
}

static size_t character_width(uint32_t code_point) {
    int width = code_point < 0x80 ? 1 : wcwidth((wchar_t)code_point);
    return width < 0 ? 1 : (size_t)width;
}

/* With a NULL buffer it only measures. */
static size_t lay_out(Buffer *buffer, Text line) {
    size_t width = 0;
    for (size_t at = 0; at < line.length;) {
        char escape[ESCAPE_SIZE];
        size_t start = at;
        uint32_t code_point = utf8_next(line, &at);
        size_t escape_length = spell_control(code_point, width, escape);
        width += escape_length > 0 ? escape_length : character_width(code_point);
        if (buffer == NULL) continue;
        buffer_append_text(buffer, escape_length > 0 ? (Text){escape, escape_length} : text_slice(line, start, at));
    }
    return width;
}

size_t display_width(Text line) { return lay_out(NULL, line); }

size_t display_append(Buffer *buffer, Text line) { return lay_out(buffer, line); }

bool display_next_line(Text *rest, Text *line) {
    const char *newline = rest->length > 0 ? memchr(rest->data, '\n', rest->length) : NULL;
    *line = text_slice(*rest, 0, newline != NULL ? (size_t)(newline - rest->data) : rest->length);
    *rest = text_slice(*rest, line->length + (newline != NULL), rest->length);
    return newline != NULL;
}
