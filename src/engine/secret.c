/* engine/secret.c: finds passwords in text that is about to be shown or kept. */
#include "engine/secret.h"

static bool is_word_at(Text text, size_t at, const char *word) {
    size_t end = at + strlen(word);
    return end <= text.length && text_is_folded(text_slice(text, at, end), word);
}

/* A password may hold any character, so only a quote that could close a SQL string ends the search for "@". */
static bool ends_uri(Text text, size_t at) {
    if (text.data[at] == '\n' || is_word_at(text, at, "://")) return true;
    return text.data[at] == '\'' && (at + 1 == text.length || ascii_is_space(text.data[at + 1]));
}

static bool find_in_uri(Text text, size_t at, size_t *start, size_t *end) {
    size_t colon = 0, last_at_sign = 0;
    for (; at < text.length && !ends_uri(text, at); at++) {
        char c = text.data[at];
        if (ascii_is_space(c) && (colon == 0 || last_at_sign != 0)) break;
        if (colon == 0 && c == '/') break;
        if (colon == 0 && c == ':') colon = at;
        if (colon != 0 && c == '@') last_at_sign = at;
    }
    *start = colon + 1;
    *end = last_at_sign;
    return last_at_sign > *start;
}

/* Where the quoted run that starts at `at` closes. A doubled closer stands for itself. */
static size_t find_closer(Text text, size_t at, char closer) {
    for (; at < text.length; at++) {
        if (text.data[at] != closer) continue;
        if (at + 1 == text.length || text.data[at + 1] != closer) break;
        at++;
    }
    return at;
}

static bool find_after_key(Text text, size_t at, size_t *start, size_t *end) {
    bool assigned = at < text.length && text.data[at] == '=';
    size_t value = at + assigned;
    while (value < text.length && ascii_is_space(text.data[value])) value++;
    if (is_word_at(text, value, "e'")) value++;
    if (value == text.length) return false;
    char first = text.data[value];
    if (first == '\'' && value > at) {
        *start = value + 1;
        *end = find_closer(text, *start, '\'');
    } else if (assigned && first == '{') {
        *start = value + 1;
        *end = find_closer(text, *start, '}');
    } else {
        *start = *end = at + 1;
        while (assigned && *end < text.length && strchr("&;'\" \n", text.data[*end]) == NULL) ++*end;
    }
    return *end > *start;
}

bool secret_find(Text text, size_t from, size_t *start, size_t *end) {
    for (size_t at = from; at < text.length; at++) {
        if (is_word_at(text, at, "://") && find_in_uri(text, at + strlen("://"), start, end)) return true;
        if (is_word_at(text, at, "password") && find_after_key(text, at + strlen("password"), start, end)) return true;
        if (is_word_at(text, at, "pwd=") && find_after_key(text, at + strlen("pwd"), start, end)) return true;
    }
    return false;
}

void secret_mask(char *string) {
    size_t from = 0, start = 0, end = 0;
    while (secret_find(text_of(string), from, &start, &end)) {
        from = start + MIN(end - start, strlen(SECRET_MASK));
        bytes_copy(string + start, SECRET_MASK, from - start);
        memmove(string + from, string + end, strlen(string + end) + 1);
    }
}
