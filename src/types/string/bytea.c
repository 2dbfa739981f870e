/* types/string/bytea.c: the bytea type. */
#include "types/string/bytea.h"

#include "types/string/character.h"
#include "types/string/ops.h"

void bytea_write_hex(Text bytes, char *out) {
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.length; i++) {
        out[2 * i] = digits[(unsigned char)bytes.data[i] >> 4];
        out[2 * i + 1] = digits[bytes.data[i] & 15];
    }
}

void bytea_append_hex(Buffer *out, Text bytes) {
    char *room = buffer_reserve(out, 2 * bytes.length);
    if (room == NULL) return;
    bytea_write_hex(bytes, room);
    out->length += 2 * bytes.length;
}

void bytea_append_octal(Buffer *out, unsigned char byte) {
    char escape[] = {'\\', (char)('0' + (byte >> 6)), (char)('0' + (byte >> 3 & 7)), (char)('0' + (byte & 7))};
    buffer_append(out, escape, sizeof escape);
}

int bytea_octal_escape(Text text, size_t offset, char highest_first_digit) {
    if (text.length - offset < 4 || text.data[offset] != '\\' || text.data[offset + 1] > highest_first_digit) return -1;
    int byte = 0;
    for (size_t i = offset + 1; i < offset + 4; i++) {
        if (text.data[i] < '0' || text.data[i] > '7') return -1;
        byte = byte * 8 + (text.data[i] - '0');
    }
    return byte & 0xff;
}

static bool read_hex_digit(Text digits, size_t offset, int *out, Error *error) {
    if (offset == digits.length) {
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid hexadecimal data: odd number of digits");
    }
    *out = ascii_hex_value(digits.data[offset]);
    if (*out >= 0) return true;
    return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid hexadecimal digit: \"%.*s\"",
                     TEXT_ARGS(text_character_at(digits, offset)));
}

bool bytea_decode_hex(Text digits, Arena *arena, Text *out, Error *error) {
    char *bytes = arena_bytes(arena, digits.length / 2, error);
    TRY(bytes);
    size_t length = 0;
    for (size_t i = 0; i < digits.length; i++) {
        char c = digits.data[i];
        if (c == ' ' || c == '\n' || c == '\t' || c == '\r') continue;
        int high, low;
        TRY(read_hex_digit(digits, i, &high, error) && read_hex_digit(digits, ++i, &low, error));
        bytes[length++] = (char)(high << 4 | low);
    }
    *out = (Text){bytes, length};
    return true;
}

bool bytea_decode_escapes(Text text, Arena *arena, Text *out, Error *error) {
    char *bytes = arena_bytes(arena, text.length, error);
    TRY(bytes);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        int escaped = bytea_octal_escape(text, i, '3');
        if (escaped >= 0) {
            bytes[length++] = (char)escaped;
            i += 3;
        } else if (text.data[i] != '\\' || (++i < text.length && text.data[i] == '\\')) {
            bytes[length++] = text.data[i];
        } else {
            return error_set(error, SQLSTATE_INVALID_TEXT, "invalid input syntax for type bytea");
        }
    }
    *out = (Text){bytes, length};
    return true;
}

static bool bytea_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    if (!text_starts_with(text, "\\x")) return bytea_decode_escapes(text, arena, &out->text, error);
    return bytea_decode_hex(text_slice(text, 2, text.length), arena, &out->text, error);
}

static bool bytea_format(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    if (!environment->escapes_bytea) {
        buffer_append_string(out, "\\x");
        bytea_append_hex(out, value->text);
        return true;
    }
    for (size_t i = 0; i < value->text.length; i++) {
        unsigned char byte = (unsigned char)value->text.data[i];
        if (byte < ' ' || byte > '~') {
            bytea_append_octal(out, byte);
        } else {
            buffer_append_repeated(out, (char)byte, byte == '\\' ? 2 : 1);
        }
    }
    return true;
}

static bool bytea_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    *out = value_text(bytes);
    return true;
}

bool bytea_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    buffer_append_text(out, value->text);
    return true;
}

const TypeOps bytea_ops = {bytea_parse, bytea_format,        bytea_receive,   bytea_send,
                           NULL,        value_compare_bytes, value_hash_bytes};
