/* functions/string/quote.c: writes and reads SQL's quoted names, literals and Unicode escapes. */
#include "functions/string/quote.h"

#include "functions/string/support.h"
#include "functions/string/tables.h"
#include "sql/keyword.h"
#include "types/container/array.h"

void quote_identifier(Text name, Buffer *out) {
    if (keyword_name_needs_quotes(name)) {
        buffer_append_quoted(out, name, '"');
    } else {
        buffer_append_text(out, name);
    }
}

void quote_literal(Text text, Buffer *out) {
    if (string_find(text, text_of("\\"), 0) != STRING_NOT_FOUND) buffer_append_char(out, 'E');
    buffer_append_char(out, '\'');
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '\'' || text.data[i] == '\\') buffer_append_char(out, text.data[i]);
        buffer_append_char(out, text.data[i]);
    }
    buffer_append_char(out, '\'');
}

static bool string_quote_ident(const Call *call, const Value *args, Value *result, Error *error) {
    Buffer out = {0};
    quote_identifier(args[0].text, &out);
    return buffer_finish(&out, call->arena, &result->text, error);
}

static bool string_quote_value(const Call *call, const Value *args, Value *result, Error *error) {
    result->text = text_of("NULL");
    if (args[0].is_null) return true;
    Text text;
    TRY(string_cast(call, call->args[0].type, &args[0], &text, error));
    Buffer out = {0};
    quote_literal(text, &out);
    return buffer_finish(&out, call->arena, &result->text, error);
}

static size_t skip_blanks(Text text, size_t at) {
    while (at < text.length && text.data[at] != '\v' && ascii_is_space(text.data[at])) at++;
    return at;
}

static bool is_name_byte(char c, bool is_first) {
    return ascii_is_alpha(c) || c == '_' || (c & 0x80) != 0 || (!is_first && (ascii_is_digit(c) || c == '$'));
}

/* Writes the name to `to` and returns its length, which is 0 if there is no valid one. */
static size_t read_name(Text text, size_t *at, char *to) {
    size_t length = 0;
    if (*at == text.length || text.data[*at] != '"') {
        while (*at < text.length && is_name_byte(text.data[*at], length == 0))
            to[length++] = ascii_lower(text.data[(*at)++]);
        return length;
    }
    while (++*at < text.length) {
        if (text.data[*at] == '"' && (++*at == text.length || text.data[*at] != '"')) return length;
        to[length++] = text.data[*at];
    }
    return 0;
}

static bool string_parse_ident(const Call *call, const Value *args, Value *result, Error *error) {
    Text text = args[0].text;
    char *to = arena_bytes(call->arena, text.length, error);
    TRY(to);
    ArrayBuilder names = {0};
    size_t at = 0, length;
    do {
        at = skip_blanks(text, at + (names.count > 0));
        length = read_name(text, &at, to);
        TRY(array_builder_add(&names, value_text((Text){to, length}), call->arena, error));
        to += length;
        at = skip_blanks(text, at);
    } while (length > 0 && at < text.length && text.data[at] == '.');
    bool is_strict = args[1].integer;
    if (length == 0 || (is_strict && at < text.length)) {
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "string is not a valid identifier: \"%.*s\"",
                         TEXT_ARGS(text));
    }
    return array_make(TYPE_TEXT, NULL, names.elements, names.count, call->arena, result, error);
}

/* At a backslash. */
static bool read_unicode_escape(Text text, size_t *at, uint32_t *code, Error *error) {
    size_t start = *at + 1;
    char mark = (char)(start < text.length ? text.data[start] : 0);
    size_t digits = mark == '+' ? 6 : mark == 'U' ? 8 : 4;
    start += mark == '+' || mark == 'U' || mark == 'u';
    *code = 0;
    for (*at = start; *at < start + digits; ++*at) {
        int digit = *at < text.length ? ascii_hex_value(text.data[*at]) : -1;
        if (digit < 0) {
            error_set(error, SQLSTATE_SYNTAX_ERROR, "invalid Unicode escape");
            return error_hint(error, "Unicode escapes must be \\XXXX, \\+XXXXXX, \\uXXXX, or \\UXXXXXXXX.");
        }
        *code = *code << 4 | (uint32_t)digit;
    }
    if (*code > 0 && *code <= 0x10ffff) return true;
    return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid Unicode code point: %04X", *code);
}

static bool unescape_unicode(Text text, Buffer *out, Error *error) {
    uint32_t high = 0; /* a first surrogate that waits for its second */
    bool is_paired = true;
    for (size_t at = 0; at < text.length && is_paired;) {
        bool is_doubled = text_starts_with(text_slice(text, at, text.length), "\\\\");
        if (text.data[at] != '\\' || is_doubled) {
            is_paired = high == 0;
            buffer_append_char(out, text.data[at]);
            at += is_doubled ? 2 : 1;
            continue;
        }
        uint32_t code;
        TRY(read_unicode_escape(text, &at, &code, error));
        is_paired = (high != 0) == (code >= 0xdc00 && code <= 0xdfff);
        if (is_paired && high != 0) code = 0x10000 + ((high & 0x3ff) << 10) + (code & 0x3ff);
        high = code >= 0xd800 && code <= 0xdbff ? code : 0;
        if (high == 0) buffer_append_code_point(out, code);
    }
    return (is_paired && high == 0) || error_set(error, SQLSTATE_SYNTAX_ERROR, "invalid Unicode surrogate pair");
}

static bool string_unistr(const Call *call, const Value *args, Value *result, Error *error) {
    Buffer out = {0};
    return buffer_finish_if(unescape_unicode(args[0].text, &out, error), &out, call->arena, &result->text, error);
}

const Function string_quote_functions[] = {
    {"quote_ident", {TYPE_TEXT}, TYPE_TEXT, .row = string_quote_ident},
    {"quote_literal", {TYPE_TEXT}, TYPE_TEXT, .row = string_quote_value},
    {"quote_literal", {TYPE_ANYELEMENT}, TYPE_TEXT, FUNCTION_STABLE, .row = string_quote_value},
    {"quote_nullable", {TYPE_TEXT}, TYPE_TEXT, FUNCTION_TAKES_NULLS, .row = string_quote_value},
    {"quote_nullable", {TYPE_ANYELEMENT}, TYPE_TEXT, FUNCTION_TAKES_NULLS | FUNCTION_STABLE, .row = string_quote_value},
    {"parse_ident",
     {TYPE_TEXT, TYPE_BOOL},
     ARRAY_OF(TYPE_TEXT),
     .row = string_parse_ident,
     .parameters = "str,strict=true"},
    {"unistr", {TYPE_TEXT}, TYPE_TEXT, .row = string_unistr},
    {0},
};
