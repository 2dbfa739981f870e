#include "types/json/json.h"

#include "base/stack.h"
#include "base/utf8.h"
#include "types/json/scan.h"

typedef struct Reader {
    Text text;
    size_t offset, previous_end;
    JsonToken kind; /* of the token that is next */
    Text token;
    Arena *arena;
    bool builds; /* jsonb; otherwise a value reads as its own text */
} Reader;

static void advance(Reader *reader) {
    reader->previous_end = reader->offset;
    reader->kind = json_scan(reader->text, &reader->offset, &reader->token);
}

static bool accept(Reader *reader, JsonToken kind) {
    if (reader->kind != kind) return false;
    advance(reader);
    return true;
}

static bool unexpected(const Reader *reader, const char *expected, Error *error) {
    error_set(error, SQLSTATE_INVALID_TEXT, "invalid input syntax for type json");
    if (reader->kind == JSON_TOKEN_END) return error_detail(error, "The input string ended unexpectedly.");
    if (reader->kind == JSON_TOKEN_INVALID)
        return error_detail(error, "Token \"%.*s\" is invalid.", TEXT_ARGS(reader->token));
    return error_detail(error, "Expected %s, but found \"%.*s\".", expected, TEXT_ARGS(reader->token));
}

static uint32_t read_hex(const char *digits) {
    uint32_t value = 0;
    for (size_t i = 0; i < 4; i++) value = value << 4 | (uint32_t)ascii_hex_value(digits[i]);
    return value;
}

bool json_join_escapes(uint32_t *code_point, uint32_t low, const char *type, Error *error) {
    if (*code_point == 0) {
        error_set(error, SQLSTATE_UNTRANSLATABLE_CHARACTER, "unsupported Unicode escape sequence");
        return error_detail(error, "\\u0000 cannot be converted to text.");
    }
    if (*code_point < 0xd800 || *code_point > 0xdfff) return true;
    if (*code_point > 0xdbff || low < 0xdc00 || low > 0xdfff) {
        error_set(error, SQLSTATE_INVALID_TEXT, "invalid input syntax for type %s", type);
        return error_detail(error, "Unicode low surrogate must follow a high surrogate.");
    }
    *code_point = 0x10000 + ((*code_point & 0x3ff) << 10) + (low & 0x3ff);
    return true;
}

/* `*at` is at the u, and ends at the escape's last digit. */
static bool read_code_point(Text body, size_t *at, uint32_t *out, Error *error) {
    *out = read_hex(body.data + *at + 1);
    *at += 4;
    bool has_low = *out >= 0xd800 && *out <= 0xdbff && text_starts_with(text_slice(body, *at + 1, body.length), "\\u");
    uint32_t low = has_low ? read_hex(body.data + *at + 3) : 0;
    if (has_low) *at += 6;
    return json_join_escapes(out, low, "json", error);
}

static const char ESCAPE_LETTERS[] = "bfnrt\"\\", ESCAPED[] = "\b\f\n\r\t\"\\";

bool json_unescape(Text string, Arena *arena, Text *out, Error *error) {
    string = text_trim(string);
    Text body = text_slice(string, 1, string.length - 1);
    *out = body;
    if (memchr(body.data, '\\', body.length) == NULL) return true;
    char *bytes = arena_bytes(arena, body.length, error);
    TRY(bytes);
    size_t length = 0;
    for (size_t at = 0; at < body.length; at++) {
        char c = body.data[at];
        if (c == '\\' && (c = body.data[++at]) != '/') {
            uint32_t code_point = c == 'u' ? 0 : (uint32_t)ESCAPED[strchr(ESCAPE_LETTERS, c) - ESCAPE_LETTERS];
            if (c == 'u') TRY(read_code_point(body, &at, &code_point, error));
            length += utf8_encode(code_point, bytes + length);
        } else {
            bytes[length++] = c;
        }
    }
    *out = (Text){bytes, length};
    return true;
}

bool json_check_escapes(Text json, Arena *arena, Error *error) {
    if (memmem(json.data, json.length, "\\u", 2) == NULL) return true;
    Reader reader = {.text = json};
    for (advance(&reader); reader.kind != JSON_TOKEN_END; advance(&reader)) {
        if (reader.kind == JSON_TOKEN_STRING) TRY(json_unescape(reader.token, arena, &(Text){0}, error));
    }
    return true;
}

void json_write_string(Text string, Buffer *out) {
    buffer_append_char(out, '"');
    size_t plain = 0;
    for (size_t i = 0; i < string.length; i++) {
        unsigned char c = (unsigned char)string.data[i];
        if (c >= ' ' && c != '"' && c != '\\') continue;
        buffer_append_text(out, text_slice(string, plain, i));
        plain = i + 1;
        const char *known = c == '\0' ? NULL : strchr(ESCAPED, c);
        if (known != NULL) buffer_printf(out, "\\%c", ESCAPE_LETTERS[known - ESCAPED]);
        if (known == NULL) buffer_printf(out, "\\u%04x", c);
    }
    buffer_append_text(out, text_slice(string, plain, string.length));
    buffer_append_char(out, '"');
}

static bool read_value(Reader *reader, Text *out, Error *error);

/* `members` may be NULL. */
static bool read_members(Reader *reader, JsonMembers *members, Error *error) {
    TRY(stack_check(error));
    bool is_object = reader->kind == JSON_TOKEN_OPEN_OBJECT;
    JsonToken close = is_object ? JSON_TOKEN_CLOSE_OBJECT : JSON_TOKEN_CLOSE_ARRAY;
    advance(reader);
    if (accept(reader, close)) return true;
    do {
        JsonMember member = {0};
        if (is_object) {
            if (reader->kind != JSON_TOKEN_STRING) return unexpected(reader, "string", error);
            if (members != NULL) TRY(json_unescape(reader->token, reader->arena, &member.key, error));
            advance(reader);
            if (!accept(reader, JSON_TOKEN_COLON)) return unexpected(reader, "\":\"", error);
        }
        TRY(read_value(reader, &member.value, error));
        if (members != NULL) TRY(json_members_add(members, member.key, member.value, reader->arena, error));
    } while (accept(reader, JSON_TOKEN_COMMA));
    return accept(reader, close) || unexpected(reader, is_object ? "\",\" or \"}\"" : "\",\" or \"]\"", error);
}

static bool build_scalar(const Reader *reader, Text *out, Error *error) {
    Text string;
    Numeric number;
    if (reader->kind == JSON_TOKEN_STRING) {
        return json_unescape(reader->token, reader->arena, &string, error) &&
               jsonb_make_string(string, reader->arena, out, error);
    }
    if (reader->kind == JSON_TOKEN_NUMBER) {
        return numeric_parse(reader->token, reader->arena, &number, error) &&
               jsonb_make_number(&number, reader->arena, out, error);
    }
    *out = jsonb_constant(json_kind(reader->token));
    return true;
}

static bool read_value(Reader *reader, Text *out, Error *error) {
    size_t start = reader->offset - reader->token.length;
    if (reader->kind == JSON_TOKEN_OPEN_ARRAY || reader->kind == JSON_TOKEN_OPEN_OBJECT) {
        JsonKind kind = json_kind(reader->token);
        JsonMembers members = {0};
        TRY(read_members(reader, reader->builds ? &members : NULL, error));
        if (reader->builds) return jsonb_make(kind, members, reader->arena, out, error);
    } else {
        if (reader->kind < JSON_TOKEN_STRING || reader->kind > JSON_TOKEN_NULL)
            return unexpected(reader, "JSON value", error);
        if (reader->builds) TRY(build_scalar(reader, out, error));
        advance(reader);
    }
    if (!reader->builds) *out = text_slice(reader->text, start, reader->previous_end);
    return true;
}

static bool read_document(Reader *reader, Text *out, Error *error) {
    advance(reader);
    return read_value(reader, out, error) &&
           (reader->kind == JSON_TOKEN_END || unexpected(reader, "end of input", error));
}

bool json_validate(Text text, Error *error) { return read_document(&(Reader){.text = text}, &(Text){0}, error); }

bool json_to_jsonb(Text text, Arena *arena, Text *out, Error *error) {
    Arena scratch = {0};
    Text built = {0};
    bool ok = read_document(&(Reader){.text = text, .arena = &scratch, .builds = true}, &built, error) &&
              arena_copy_text(arena, built, out, error);
    arena_free(&scratch);
    return ok;
}

bool json_members(Text json, Arena *arena, JsonMembers *out, Error *error) {
    Reader reader = {.text = json, .arena = arena};
    advance(&reader);
    return read_members(&reader, out, error);
}

JsonKind json_kind(Text json) {
    switch (text_trim(json).data[0]) {
    case '{': return JSON_OBJECT;
    case '[': return JSON_ARRAY;
    case '"': return JSON_STRING;
    case 't': return JSON_TRUE;
    case 'f': return JSON_FALSE;
    case 'n': return JSON_NULL;
    default: return JSON_NUMBER;
    }
}
