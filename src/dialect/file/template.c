/* dialect/file/template.c: splits a template into text and holes, and works out where brackets are needed. */
#include "dialect/file/reader.h"

static const struct {
    const char *spelling;
    PartKind kind;
} named_holes[] = {
    {"{name}", PART_NAME},
    {"{type}", PART_TYPE},
    {"{type_name}", PART_TYPE_NAME},
    {"{declared_type}", PART_DECLARED_TYPE},
    {"{digits}", PART_DIGITS},
    {"{signature}", PART_SIGNATURE},
    {"{table}", PART_TABLE},
    {"{column}", PART_COLUMN},
    {"{marker}", PART_MARKER},
    {"{branches}", PART_BRANCHES},
    {"{operator}", PART_OPERATOR},
    {"{(}", PART_OPEN},
    {"{)}", PART_CLOSE},
};

static bool is_name_character(char c) { return ascii_is_alpha(c) || ascii_is_digit(c) || c == '_'; }

static bool add_part(const Reader *reader, Entry *entry, TemplatePart part) {
    return list_push_made(reader->arena, &entry->parts, arena_copy(reader->arena, &part, sizeof part, reader->error),
                          reader->error);
}

static bool add_text(const Reader *reader, Entry *entry, Text text) {
    if (text.length == 0) return true;
    const char *copy = arena_string(reader->arena, text, reader->error);
    return copy != NULL && add_part(reader, entry, (TemplatePart){PART_TEXT, copy});
}

static bool is_delimited(Text before, Text after) {
    before = text_trim(before);
    bool is_opened = text_ends_with(before, "(") || text_ends_with(before, "{(}") || text_ends_with(before, ",");
    return is_opened && (text_starts_with(after, ")") || text_starts_with(after, "{)}") ||
                         text_starts_with(after, ",") || text_starts_with(after, " AS "));
}

static bool take_argument(const Reader *reader, Text before, Text *rest, Entry *entry) {
    TemplatePart part = {PART_ARGUMENT};
    if (!take_arguments(rest, &part.arguments))
        return reader_fail(reader, "\"$\" must be followed by 1 to 9, or \"*\"");
    if (text_starts_with(*rest, ".")) {
        size_t end = 1;
        while (end < rest->length && is_name_character(rest->data[end])) end++;
        TRY(part.text = arena_string(reader->arena, text_slice(*rest, 1, end), reader->error));
        *rest = text_slice(*rest, end, rest->length);
    }
    part.is_delimited = is_delimited(before, *rest);
    return add_part(reader, entry, part);
}

static bool joins_word(Text text, size_t at) {
    return at < text.length && (is_name_character(text.data[at]) || text.data[at] == '.' || text.data[at] == '"');
}

static bool take_named_hole(const Reader *reader, Text before, Text *rest, Entry *entry) {
    for (size_t i = 0; i < COUNT_OF(named_holes); i++) {
        if (!text_starts_with(*rest, named_holes[i].spelling)) continue;
        *rest = text_slice(*rest, strlen(named_holes[i].spelling), rest->length);
        bool is_whole_word = !joins_word(before, before.length - 1) && !joins_word(*rest, 0);
        return add_part(reader, entry, (TemplatePart){named_holes[i].kind, .is_whole_word = is_whole_word});
    }
    Text name = take_until(rest, "}");
    return reader_fail(reader, "unknown placeholder \"%.*s}\"", TEXT_ARGS(name));
}

/* An atom has no blank and no operator outside its brackets and quotes. */
static bool check_shape(const Reader *reader, Text text, Entry *entry) {
    int open = 0;
    bool is_quoted = false;
    entry->is_atom = true;
    for (size_t at = 0; at < text.length && open >= 0; at++) {
        char c = text.data[at];
        is_quoted ^= c == '\'';
        if (is_quoted) continue;
        open += (c == '(') - (c == ')');
        if (open == 0 && !is_name_character(c) && strchr("$.:'\"{})", c) == NULL) entry->is_atom = false;
    }
    if (is_quoted) return reader_fail(reader, "the template has an unclosed quote");
    return open == 0 || reader_fail(reader, "the template's brackets do not match");
}

/* Where a template is one call and marks no brackets, that call's are the aggregate's own. */
static bool mark_brackets(const Reader *reader, Text *text) {
    const char *open = memchr(text->data, '(', text->length);
    if (open == NULL || !text_ends_with(*text, ")") || memmem(text->data, text->length, "{(}", 3) != NULL) return true;
    size_t at = (size_t)(open - text->data);
    const char *marked = arena_printf(reader->arena, reader->error, "%.*s{(}%.*s{)}", (int)at, text->data,
                                      TEXT_ARGS(text_slice(*text, at + 1, text->length - 1)));
    TRY(marked);
    *text = text_of(marked);
    return true;
}

bool parse_template(const Reader *reader, Text text, Entry *entry) {
    TRY(check_shape(reader, text, entry));
    if (entry->is_atom) TRY(mark_brackets(reader, &text));
    size_t start = 0, at = 0;
    bool is_quoted = false;
    while (at < text.length) {
        char c = text.data[at];
        is_quoted ^= c == '\'';
        if (is_quoted || (c != '$' && c != '{')) {
            at++;
            continue;
        }
        Text rest = text_slice(text, at, text.length);
        TRY(add_text(reader, entry, text_slice(text, start, at)));
        TRY((c == '$' ? take_argument : take_named_hole)(reader, text_slice(text, 0, at), &rest, entry));
        start = at = text.length - rest.length;
    }
    return add_text(reader, entry, text_slice(text, start, at));
}

bool parse_split(const Reader *reader, Text text, Entry *entry) {
    while (text.length > 0) TRY(add_text(reader, entry, take_word(&text)));
    return entry->parts.count == 3 || reader_fail(reader, "a split is an operator between two aggregates: sum / count");
}
