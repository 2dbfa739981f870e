/* engine/json_string.c: writes a string for a JSON document. */
#include "engine/json_string.h"

void json_string_append(Buffer *text, const char *string) {
    static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    buffer_append_char(text, '"');
    for (const char *at = string; *at != '\0'; at++) {
        size_t plain = 0;
        while ((unsigned char)at[plain] >= ' ' && at[plain] != '"' && at[plain] != '\\') plain++;
        buffer_append(text, at, plain);
        at += plain;
        if (*at == '\0') break;
        const char *known = strchr(escaped, *at);
        if (known != NULL)
            buffer_printf(text, "\\%c", letters[known - escaped]);
        else
            buffer_printf(text, "\\u%04x", (unsigned)*at);
    }
    buffer_append_char(text, '"');
}
