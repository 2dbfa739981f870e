#include "catalog/partitions/keys.h"

#include <math.h>
#include <stdlib.h>

#include "base/utf8.h"

#define NULL_NAME "__HIVE_DEFAULT_PARTITION__"

#define SIGN_BIT ((uint64_t)1 << 63)

bool partition_key_type_is_supported(TypeId type) {
    return (type >= TYPE_BOOL && type <= TYPE_BPCHAR) || type == TYPE_UUID || type == TYPE_DATE || type == TYPE_TIME ||
           type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ;
}

bool partition_key_has_one_name(TypeId type) {
    return type != TYPE_NUMERIC && type != TYPE_BPCHAR && type_storage(type) != STORAGE_FLOAT;
}

static bool format_plainly(TypeId type, const Value *value, Buffer *out, Error *error) {
    if (type == TYPE_BOOL) {
        buffer_append_string(out, value->integer ? "true" : "false");
        return buffer_check(out, error);
    }
    Environment plain = {0};
    bool done = value_format(&plain, type, value, out, error) && buffer_check(out, error);
    environment_free(&plain);
    return done;
}

/* ---- Names ---- */

/* The characters are those that Hive escapes, so that each finds the other's folders. */
static void append_escaped(Buffer *out, Text text) {
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.data[i];
        bool looks_null = i == 0 && text_is(text, NULL_NAME);
        if (c < ' ' || c == 0x7f || strchr("\"#%'*/:=?\\{[]^", c) != NULL || looks_null)
            buffer_printf(out, "%%%02X", c);
        else
            buffer_append_char(out, (char)c);
    }
}

bool partition_name_write(const Table *table, const Value *keys, Buffer *out, Error *error) {
    Buffer text = {0};
    bool done = true;
    for (size_t i = 0; done && i < table->partitioning->key_count; i++) {
        const TableColumn *column = partitioning_key(table, i);
        if (i > 0) buffer_append_char(out, '/');
        append_escaped(out, text_of(column->name));
        buffer_append_string(out, keys[i].is_null ? "=" NULL_NAME : "=");
        buffer_clear(&text);
        done = keys[i].is_null || format_plainly(column->type.id, &keys[i], &text, error);
        append_escaped(out, buffer_text(&text));
    }
    buffer_free(&text);
    return done && buffer_check(out, error);
}

bool partition_unescape(Text escaped, Arena *arena, Text *out, Error *error) {
    char *bytes = arena_bytes(arena, escaped.length + 1, error);
    size_t length = 0;
    TRY(bytes);
    for (size_t i = 0; i < escaped.length; i++) {
        const char *at = escaped.data + i;
        bool is_escape =
            *at == '%' && i + 2 < escaped.length && ascii_hex_value(at[1]) >= 0 && ascii_hex_value(at[2]) >= 0;
        bytes[length++] = (char)(is_escape ? ascii_hex_value(at[1]) * 16 + ascii_hex_value(at[2]) : *at);
        if (is_escape) i += 2;
    }
    *out = (Text){bytes, length};
    return true;
}

bool partition_value_read(Type type, Text escaped, Arena *arena, Value *out, Error *error) {
    *out = value_null();
    if (text_is(escaped, NULL_NAME)) return true;
    Text text;
    Environment plain = {0};
    bool done = partition_unescape(escaped, arena, &text, error) && utf8_validate(text, error) &&
                value_parse(&plain, type, text, arena, out, error);
    environment_free(&plain);
    return done;
}

bool partition_name_read(const Table *table, Text name, Arena *arena, Value *keys, Error *error) {
    size_t at = 0;
    for (size_t i = 0; i < table->partitioning->key_count; i++) {
        while (at < name.length && name.data[at] != '=') at++;
        if (at == name.length)
            return error_set(error, SQLSTATE_DATA_CORRUPTED, "\"%.*s\" names no partition of \"%s\"", TEXT_ARGS(name),
                             table->name);
        size_t start = ++at;
        while (at < name.length && name.data[at] != '/') at++;
        TRY(partition_value_read(partitioning_key(table, i)->type, text_slice(name, start, at), arena, &keys[i],
                                 error));
    }
    return true;
}

/* ---- Sort keys ---- */

static void append_bits(Buffer *out, uint64_t bits) {
    for (int shift = 60; shift >= 0; shift -= 4) buffer_append_char(out, "0123456789abcdef"[bits >> shift & 15]);
}

static uint64_t ordered_bits(double real) {
    uint64_t bits;
    if (isnan(real)) return UINT64_MAX;
    if (real == 0) return SIGN_BIT;
    memcpy(&bits, &real, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

/* The sign, the number of digits before the point, and the digits; the last two inverted if it is negative. */
static void append_decimal(Buffer *out, Text text) {
    bool is_negative = text.data[0] == '-';
    text = text_slice(text, is_negative, text.length);
    if (!ascii_is_digit(text.data[0])) {
        buffer_append_string(out, is_negative ? "a" : text_is(text, "NaN") ? "z" : "y");
        return;
    }
    size_t whole = 0;
    while (whole < text.length && text.data[whole] != '.') whole++;
    while (text.length > 0 && strchr("0.", text.data[text.length - 1]) != NULL) text.length--;
    buffer_printf(out, "%c%06zu", is_negative ? 'n' : 'p', is_negative ? 999999 - whole : whole);
    for (size_t i = 0; i < text.length; i++) {
        if (i != whole) buffer_append_char(out, (char)(is_negative ? '0' + '9' - text.data[i] : text.data[i]));
    }
    if (is_negative) buffer_append_char(out, '~');
}

static void append_characters(Buffer *out, TypeId type, Text text) {
    while (type == TYPE_BPCHAR && text.length > 0 && text.data[text.length - 1] == ' ') text.length--;
    for (size_t i = 0; i < text.length; i++) {
        bool is_reserved = (unsigned char)text.data[i] <= SORT_KEY_PAST;
        if (is_reserved) buffer_append_char(out, SORT_KEY_PAST);
        buffer_append_char(out, (char)(text.data[i] + is_reserved));
    }
}

static bool append_value(TypeId type, const Value *value, Buffer *out, Error *error) {
    Storage storage = type_storage(type);
    if (storage == STORAGE_INT || storage == STORAGE_FLOAT) {
        append_bits(out, storage == STORAGE_INT ? (uint64_t)value->integer ^ SIGN_BIT : ordered_bits(value->real));
        return true;
    }
    Buffer text = {0};
    bool done = format_plainly(type, value, &text, error);
    if (done && storage == STORAGE_NUMERIC) append_decimal(out, buffer_text(&text));
    if (done && storage != STORAGE_NUMERIC) append_characters(out, type, buffer_text(&text));
    buffer_free(&text);
    return done;
}

bool sort_key_write(TypeId type, const Value *value, Buffer *out, Error *error) {
    buffer_append_char(out, value->is_null ? SORT_KEY_NULL : SORT_KEY_VALUE);
    TRY(value->is_null || append_value(type, value, out, error));
    buffer_append_char(out, SORT_KEY_END);
    return buffer_check(out, error);
}

int64_t sort_key_read_integer(const char *sort_key) { return (int64_t)(strtoull(sort_key + 1, NULL, 16) ^ SIGN_BIT); }
