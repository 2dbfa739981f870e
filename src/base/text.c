#include "base/text.h"

int ascii_hex_value(int c) {
    if (ascii_is_digit(c)) return c - '0';
    if (c >= 'a' && c <= 'f') return c - 'a' + 10;
    if (c >= 'A' && c <= 'F') return c - 'A' + 10;
    return -1;
}

Text text_trim(Text text) {
    size_t from = 0, to = text.length;
    while (from < to && ascii_is_space(text.data[from])) from++;
    while (to > from && ascii_is_space(text.data[to - 1])) to--;
    return text_slice(text, from, to);
}

bool text_starts_with(Text text, const char *prefix) {
    size_t length = strlen(prefix);
    return text.length >= length && text_is(text_slice(text, 0, length), prefix);
}

bool text_ends_with(Text text, const char *suffix) {
    size_t length = strlen(suffix);
    return text.length >= length && text_is(text_slice(text, text.length - length, text.length), suffix);
}

bool text_is_folded(Text text, const char *string) {
    for (size_t i = 0; i < text.length; i++) {
        if (string[i] == '\0' || ascii_lower(text.data[i]) != ascii_lower(string[i])) return false;
    }
    return string[text.length] == '\0';
}

bool string_equal_folded(const char *a, const char *b) { return text_is_folded(text_of(a), b); }
