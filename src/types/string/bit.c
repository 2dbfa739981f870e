/* types/string/bit.c: bit and bit varying. Their modifier is the length itself. */
#include "types/string/bytea.h"
#include "types/string/character.h"
#include "types/string/ops.h"

static bool bad_digit(Text digits, size_t offset, const char *base, Error *error) {
    return error_set(error, SQLSTATE_INVALID_TEXT, "\"%.*s\" is not a valid %s digit",
                     TEXT_ARGS(text_character_at(digits, offset)), base);
}

static bool bit_parse_hex(Text digits, Arena *arena, Value *out, Error *error) {
    if (digits.length > TEXT_MAX_LENGTH / 4) return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "bit string is too long");
    char *bits = arena_bytes(arena, digits.length * 4, error);
    TRY(bits);
    for (size_t i = 0; i < digits.length; i++) {
        int digit = ascii_hex_value(digits.data[i]);
        if (digit < 0) return bad_digit(digits, i, "hexadecimal", error);
        for (size_t j = 0; j < 4; j++) bits[4 * i + j] = (char)('0' + (digit >> (3 - j) & 1));
    }
    *out = value_text((Text){bits, digits.length * 4});
    return true;
}

static bool bit_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    char base = text.length > 0 ? ascii_lower(text.data[0]) : 0;
    if (base == 'b' || base == 'x') text = text_slice(text, 1, text.length);
    if (base == 'x') return bit_parse_hex(text, arena, out, error);
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] != '0' && text.data[i] != '1') return bad_digit(text, i, "binary", error);
    }
    *out = value_text(text);
    return true;
}

static bool bit_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    size_t count = bytes.length < 4 ? SIZE_MAX : bytes_read_big_endian(bytes.data, 4);
    if (count > TEXT_MAX_LENGTH || bytes.length != 4 + (count + 7) / 8) {
        return error_set(error, SQLSTATE_INVALID_BINARY, "invalid length in external bit string");
    }
    char *bits = arena_bytes(arena, count, error);
    TRY(bits);
    for (size_t i = 0; i < count; i++)
        bits[i] = (char)('0' + ((unsigned char)bytes.data[4 + i / 8] >> (7 - i % 8) & 1));
    *out = value_text((Text){bits, count});
    return true;
}

static bool bit_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    Text bits = value->text;
    buffer_append_big_endian(out, bits.length, 4);
    for (size_t start = 0; start < bits.length; start += 8) {
        unsigned byte = 0;
        for (size_t i = start; i < start + 8; i++) byte = byte << 1 | (i < bits.length && bits.data[i] == '1');
        buffer_append_char(out, (char)byte);
    }
    return true;
}

static bool varbit_modify(Type type, bool is_explicit, Arena *arena, Value *value, Error *error) {
    if (value->text.length <= (size_t)type.modifier) return true;
    if (!is_explicit) {
        return error_set(error, SQLSTATE_STRING_TRUNCATION, "bit string too long for type bit varying(%d)",
                         type.modifier);
    }
    value->text.length = (size_t)type.modifier;
    return true;
}

static bool bit_modify(Type type, bool is_explicit, Arena *arena, Value *value, Error *error) {
    size_t length = value->text.length, wanted = (size_t)type.modifier;
    if (length != wanted && !is_explicit) {
        return error_set(error, SQLSTATE_STRING_LENGTH_MISMATCH, "bit string length %zu does not match type bit(%zu)",
                         length, wanted);
    }
    if (length < wanted) {
        char *bits = arena_bytes(arena, wanted, error);
        TRY(bits);
        bytes_copy(bits, value->text.data, length);
        memset(bits + length, '0', wanted - length);
        value->text.data = bits;
    }
    value->text.length = wanted;
    return true;
}

const TypeOps bit_ops = {bit_parse,  bytea_send,          bit_receive,     bit_send,
                         bit_modify, value_compare_bytes, value_hash_bytes};
const TypeOps varbit_ops = {bit_parse,     bytea_send,          bit_receive,     bit_send,
                            varbit_modify, value_compare_bytes, value_hash_bytes};
