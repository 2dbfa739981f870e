/* functions/string/like.c: LIKE and ILIKE. */
#include "functions/string/support.h"
#include "functions/string/tables.h"
#include "types/string/character.h"

enum { LIKE_NEGATED = 1, LIKE_FOLDED = 2 };

typedef struct LikePattern {
    Text text;
    bool is_simple; /* has no underscore and no escape, so that the parts below describe it */
    bool has_wildcard;
    Text prefix, middle, suffix; /* around the first and the last percent sign */
} LikePattern;

static LikePattern like_study(Text text) {
    LikePattern pattern = {.text = text, .is_simple = true};
    size_t first = 0, last = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '_' || text.data[i] == '\\') pattern.is_simple = false;
        if (text.data[i] != '%') continue;
        if (!pattern.has_wildcard) first = i;
        pattern.has_wildcard = true;
        last = i;
    }
    if (!pattern.has_wildcard) return pattern;
    pattern.prefix = text_slice(text, 0, first);
    pattern.middle = text_slice(text, first + 1, last + 1); /* each part of it ends with a percent sign */
    pattern.suffix = text_slice(text, last + 1, text.length);
    return pattern;
}

static bool like_match_simple(const LikePattern *pattern, Text text) {
    if (!pattern->has_wildcard) return text_equal(text, pattern->text);
    if (text.length < pattern->prefix.length + pattern->suffix.length) return false;
    size_t at = pattern->prefix.length, end = text.length - pattern->suffix.length;
    if (!text_equal(text_slice(text, 0, at), pattern->prefix) ||
        !text_equal(text_slice(text, end, text.length), pattern->suffix))
        return false;
    text.length = end;
    for (size_t start = 0, i = 0; i < pattern->middle.length; i++) {
        if (pattern->middle.data[i] != '%') continue;
        at = string_find(text, text_slice(pattern->middle, start, i), at);
        if (at == STRING_NOT_FOUND) return false;
        at += i - start;
        start = i + 1;
    }
    return true;
}

/* On a mismatch only the latest percent sign need take more text, so the time is at most text times pattern. */
static bool like_match(const Call *call, Text pattern, Text text, bool *matches, Error *error) {
    bool is_bytes = call->function->args[0] == TYPE_BYTEA;
    size_t at = 0, next = 0, retry_at = 0, retry_next = 0;
    *matches = false;
    for (size_t steps = 1; at < text.length; steps++) {
        if (steps % 65536 == 0) TRY(cancel_check(call->environment->cancel, error));
        bool has_next = next < pattern.length;
        if (has_next && pattern.data[next] == '%') {
            retry_next = ++next;
            retry_at = at;
            if (next == pattern.length) break;
            continue;
        }
        if (has_next && pattern.data[next] == '_') {
            at += is_bytes ? 1 : text_character_at(text, at).length;
            next++;
            continue;
        }
        if (has_next && pattern.data[next] == '\\' && ++next == pattern.length) {
            return error_set(error, SQLSTATE_INVALID_ESCAPE_SEQUENCE,
                             "LIKE pattern must not end with escape character");
        }
        if (has_next && pattern.data[next++] == text.data[at++]) continue;
        if (retry_next == 0) return true;
        retry_at += is_bytes ? 1 : text_character_at(text, retry_at).length;
        at = retry_at;
        next = retry_next;
    }
    while (next < pattern.length && pattern.data[next] == '%') next++;
    *matches = next == pattern.length;
    return true;
}

static bool string_like(const Call *call, Vector *result, Error *error) {
    bool is_negated = call->function->variant & LIKE_NEGATED, is_folded = call->function->variant & LIKE_FOLDED;
    LikePattern pattern = {0};
    CALL_EACH_ROW (row, call) {
        if (row_at == 0 || !call->args[1].is_constant) {
            Text source = call->args[1].texts[row];
            if (is_folded) TRY(string_change_case(call, source, CASE_LOWER, &source, error));
            pattern = like_study(source);
        }
        Text text = call->args[0].texts[row];
        if (is_folded) TRY(string_change_case(call, text, CASE_LOWER, &text, error));
        bool matches = pattern.is_simple && like_match_simple(&pattern, text);
        if (!pattern.is_simple) TRY(like_match(call, pattern.text, text, &matches, error));
        result->ints[row] = matches != is_negated;
    }
    return true;
}

/* Rewrites a pattern so that its escape character is the backslash. */
static bool string_like_escape(const Call *call, const Value *args, Value *result, Error *error) {
    bool is_bytes = call->function->args[0] == TYPE_BYTEA, is_escaped = false;
    Text pattern = args[0].text, escape = args[1].text;
    TRY(string_check_escape(is_bytes ? escape.length : utf8_count(escape), error));
    *result = args[0];
    if (text_is(escape, "\\")) return true;
    Buffer out = {0};
    for (size_t at = 0; at < pattern.length;) {
        Text character = is_bytes ? text_slice(pattern, at, at + 1) : text_character_at(pattern, at);
        at += character.length;
        bool escapes = !is_escaped && text_equal(character, escape);
        if (escapes || (!is_escaped && character.data[0] == '\\')) buffer_append_char(&out, '\\');
        if (!escapes) buffer_append_text(&out, character);
        is_escaped = escapes;
    }
    return buffer_finish(&out, call->arena, &result->text, error);
}

#define LIKE(name, type, pattern, how) \
    { name, {type, pattern}, TYPE_BOOL, .batch = string_like, .variant = (how) }
#define LIKES(type)                                                             \
    LIKE("~~", type, TYPE_TEXT, 0), LIKE("!~~", type, TYPE_TEXT, LIKE_NEGATED), \
        LIKE("~~*", type, TYPE_TEXT, LIKE_FOLDED), LIKE("!~~*", type, TYPE_TEXT, LIKE_FOLDED | LIKE_NEGATED)

const Function string_like_functions[] = {
    LIKES(TYPE_TEXT),
    LIKES(TYPE_BPCHAR),
    LIKES(TYPE_NAME),
    LIKE("~~", TYPE_BYTEA, TYPE_BYTEA, 0),
    LIKE("!~~", TYPE_BYTEA, TYPE_BYTEA, LIKE_NEGATED),
    LIKE("like", TYPE_TEXT, TYPE_TEXT, 0),
    LIKE("notlike", TYPE_TEXT, TYPE_TEXT, LIKE_NEGATED),
    {"like_escape", {TYPE_TEXT, TYPE_TEXT}, TYPE_TEXT, .row = string_like_escape},
    {"like_escape", {TYPE_BYTEA, TYPE_BYTEA}, TYPE_BYTEA, .row = string_like_escape},
    {0},
};
