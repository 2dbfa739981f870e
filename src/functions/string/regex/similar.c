#include "functions/string/regex/similar.h"

#include "functions/string/support.h"
#include "types/string/character.h"

/* Follows brackets, in which a closing one is an ordinary member if it comes first. */
typedef struct Brackets {
    size_t depth;
    bool has_caret, has_member;
} Brackets;

static void brackets_see(Brackets *brackets, char c) {
    if (brackets->depth == 0) {
        *brackets = (Brackets){.depth = c == '['};
    } else if (c == '^' && !brackets->has_caret) {
        brackets->has_caret = true;
    } else {
        brackets->depth += c == '[';
        brackets->depth -= c == ']' && brackets->has_member;
        brackets->has_member = true;
    }
}

static void write_character(Text character, bool is_in_brackets, Buffer *out) {
    char c = character.data[0];
    if (!is_in_brackets && (c == '%' || c == '_' || c == '(')) {
        buffer_append_string(out, c == '%' ? ".*" : c == '_' ? "." : "(?:");
        return;
    }
    if (c == '\\' || (!is_in_brackets && (c == '.' || c == '^' || c == '$'))) buffer_append_char(out, '\\');
    buffer_append_text(out, character);
}

bool similar_translate(Text pattern, Text escape, Arena *arena, Text *out, Error *error) {
    /* What comes before the group takes as little as it can, and the group as much. */
    static const char *const separators[] = {"){1,1}?(", "){1,1}(?:"};
    TRY(string_check_escape(utf8_count(escape), error));
    Buffer regex = {0};
    Brackets brackets = {0};
    size_t separator_count = 0;
    bool is_escaped = false;
    buffer_append_string(&regex, "^(?:");
    for (size_t at = 0; at < pattern.length;) {
        Text character = text_character_at(pattern, at);
        at += character.length;
        bool escapes = !is_escaped && text_equal(character, escape);
        if (is_escaped && character.data[0] == '"' && brackets.depth == 0) {
            if (separator_count == COUNT_OF(separators)) {
                buffer_free(&regex);
                return error_set(error, SQLSTATE_INVALID_ESCAPE_USE,
                                 "SQL regular expression may not contain more than two escape-double-quote separators");
            }
            buffer_append_string(&regex, separators[separator_count++]);
        } else if (is_escaped) {
            buffer_append_char(&regex, '\\');
            buffer_append_text(&regex, character);
            brackets.has_member = true;
        } else if (!escapes) {
            write_character(character, brackets.depth > 0, &regex);
            brackets_see(&brackets, character.data[0]);
        }
        is_escaped = escapes;
    }
    buffer_append_string(&regex, ")$");
    return buffer_finish(&regex, arena, out, error);
}
