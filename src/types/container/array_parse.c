#include "types/container/array_parse.h"

#include "types/container/array.h"

typedef struct ArrayReader {
    Text text;
    size_t at;
    Arena *arena;
    char *unescaped;    /* where the next element's text goes */
    ArrayBuilder texts; /* of the elements */
    ArrayBounds found;  /* by the braces; a length is -1 until a brace closes at that level */
} ArrayReader;

static const char UNEXPECTED_END[] = "Unexpected end of input.";
static const char UNEVEN[] = "Multidimensional arrays must have sub-arrays with matching dimensions.";

static bool malformed(const ArrayReader *reader, const char *detail, Error *error) {
    error_set(error, SQLSTATE_INVALID_TEXT, "malformed array literal: \"%.*s\"", TEXT_ARGS(reader->text));
    return error_detail(error, "%s", detail);
}

static char peek(const ArrayReader *reader) {
    return (char)(reader->at < reader->text.length ? reader->text.data[reader->at] : 0);
}

static bool unexpected(const ArrayReader *reader, Error *error) {
    char c = peek(reader);
    malformed(reader, c == 0 ? UNEXPECTED_END : "Unexpected array element.", error);
    return c != 0 && strchr("{},\\", c) != NULL && error_detail(error, "Unexpected \"%c\" character.", c);
}

static void skip_spaces(ArrayReader *reader) {
    while (ascii_is_space(peek(reader))) reader->at++;
}

static bool take(ArrayReader *reader, char c) {
    if (peek(reader) != c) return false;
    reader->at++;
    return true;
}

static bool read_bound(ArrayReader *reader, int64_t *out, Error *error) {
    bool is_negative = !take(reader, '+') && take(reader, '-');
    if (!ascii_is_digit(peek(reader))) return malformed(reader, "Missing array dimension value.", error);
    for (*out = 0; ascii_is_digit(peek(reader)); reader->at++) {
        *out = *out * 10 + (peek(reader) - '0');
        if (*out > (int64_t)INT32_MAX + is_negative)
            return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "array bound is out of integer range");
    }
    if (is_negative) *out = -*out;
    return true;
}

static bool read_stated_bounds(ArrayReader *reader, ArrayBounds *bounds, Error *error) {
    for (skip_spaces(reader); take(reader, '['); skip_spaces(reader)) {
        TRY(array_check_dimensions(bounds->dimensions + 1, error));
        int64_t lower = 1, upper;
        TRY(read_bound(reader, &upper, error));
        if (take(reader, ':')) {
            lower = upper;
            TRY(read_bound(reader, &upper, error));
        }
        if (!take(reader, ']')) return malformed(reader, "Missing \"]\" after array dimensions.", error);
        if (upper < lower)
            return error_set(error, SQLSTATE_ARRAY_SUBSCRIPT_ERROR, "upper bound cannot be less than lower bound");
        bounds->lower[bounds->dimensions] = (int32_t)lower;
        bounds->lengths[bounds->dimensions++] = (int32_t)MIN(upper - lower + 1, INT32_MAX);
    }
    if (bounds->dimensions > 0 && !take(reader, '='))
        return malformed(reader, "Missing \"=\" after array dimensions.", error);
    skip_spaces(reader);
    return true;
}

static bool read_element(ArrayReader *reader, Error *error) {
    bool is_quoted = take(reader, '"'), is_literal = is_quoted;
    char *start = reader->unescaped, *to = start, *end = start; /* `end` leaves out bare trailing spaces */
    while (!is_quoted || !take(reader, '"')) {
        bool is_escaped = take(reader, '\\');
        char c = peek(reader);
        if (c == 0) return unexpected(reader, error);
        if (!is_quoted && !is_escaped && strchr("{},\"", c) != NULL) break;
        reader->at++;
        *to++ = c;
        is_literal |= is_escaped;
        if (is_quoted || is_escaped || !ascii_is_space(c)) end = to;
    }
    if (!is_literal && end == start) return unexpected(reader, error);
    reader->unescaped = end;
    Text text = {start, (size_t)(end - start)};
    bool is_null = !is_literal && text_is_folded(text, "null");
    return array_builder_add(&reader->texts, is_null ? value_null() : value_text(text), reader->arena, error);
}

/* The first element settles the number of dimensions. */
static bool reach_bottom(ArrayReader *reader, int dimensions, Error *error) {
    if (reader->found.dimensions == 0) reader->found.dimensions = dimensions;
    return reader->found.dimensions == dimensions || malformed(reader, UNEVEN, error);
}

/* After an opening brace. The limit on dimensions bounds the recursion. */
static bool read_level(ArrayReader *reader, int level, Error *error) {
    TRY(array_check_dimensions(level + 1, error));
    int32_t length = 0;
    skip_spaces(reader);
    if (level == 0 && take(reader, '}')) return true;
    do {
        skip_spaces(reader);
        TRY(take(reader, '{') ? read_level(reader, level + 1, error)
                              : reach_bottom(reader, level + 1, error) && read_element(reader, error));
        length++;
        skip_spaces(reader);
    } while (take(reader, ','));
    if (!take(reader, '}')) return unexpected(reader, error);
    if (reader->found.lengths[level] < 0) reader->found.lengths[level] = length;
    return reader->found.lengths[level] == length || malformed(reader, UNEVEN, error);
}

bool array_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    ArrayReader reader = {.text = text, .arena = arena, .unescaped = arena_bytes(arena, text.length, error)};
    TRY(reader.unescaped);
    for (int i = 0; i < ARRAY_MAX_DIMENSIONS; i++) {
        reader.found.lengths[i] = -1;
        reader.found.lower[i] = 1;
    }
    ArrayBounds stated = {0};
    TRY(read_stated_bounds(&reader, &stated, error));
    if (!take(&reader, '{'))
        return malformed(&reader, "Array value must start with \"{\" or dimension information.", error);
    TRY(read_level(&reader, 0, error));
    skip_spaces(&reader);
    if (reader.at < text.length) return malformed(&reader, "Junk after closing right brace.", error);
    if (stated.dimensions > 0) {
        memcpy(reader.found.lower, stated.lower, sizeof stated.lower);
        if (!array_bounds_equal(&stated, &reader.found)) {
            return malformed(&reader, "Specified array dimensions do not match array contents.", error);
        }
    }
    type.id = type_element(type.id);
    Value *elements = reader.texts.elements;
    for (size_t i = 0; i < reader.texts.count; i++) {
        if (!elements[i].is_null) TRY(value_parse(environment, type, elements[i].text, arena, &elements[i], error));
    }
    return array_make(type.id, &reader.found, elements, reader.texts.count, arena, out, error);
}
