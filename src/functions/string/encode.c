/* functions/string/encode.c: bytes as base64, hexadecimal or escaped text. */
#include "functions/string/support.h"
#include "functions/string/tables.h"
#include "types/string/bytea.h"
#include "types/string/character.h"

static const char BASE64_DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

enum { BASE64_BYTES_PER_LINE = 57 };

static void base64_encode(Buffer *out, Text bytes) {
    for (size_t at = 0; at < bytes.length; at += 3) {
        size_t count = MIN(3, bytes.length - at);
        uint64_t group = bytes_read_big_endian(bytes.data + at, count) << (8 * (3 - count));
        char digits[] = "====";
        for (size_t i = 0; i <= count; i++) digits[i] = BASE64_DIGITS[group >> (18 - 6 * i) & 63];
        buffer_append(out, digits, 4);
        if ((at + count) % BASE64_BYTES_PER_LINE == 0) buffer_append_char(out, '\n');
    }
}

static bool base64_decode(Text text, Arena *arena, Text *out, Error *error) {
    char *bytes = arena_bytes(arena, text.length, error);
    TRY(bytes);
    size_t length = 0, digits = 0, group_bytes = 3;
    uint32_t group = 0;
    for (size_t at = 0; at < text.length; at++) {
        char c = text.data[at];
        if (c == ' ' || c == '\t' || c == '\n' || c == '\r') continue;
        const char *digit = c == '=' ? BASE64_DIGITS : c == '\0' ? NULL : strchr(BASE64_DIGITS, c);
        if (digit == NULL) {
            return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE,
                             "invalid symbol \"%.*s\" found while decoding base64 sequence",
                             TEXT_ARGS(text_character_at(text, at)));
        }
        /* As in PostgreSQL, the first padding also shortens any groups that follow it. */
        if (c == '=' && group_bytes == 3) {
            if (digits < 2)
                return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE,
                                 "unexpected \"=\" while decoding base64 sequence");
            group_bytes = digits - 1;
        }
        group = group << 6 | (uint32_t)(digit - BASE64_DIGITS);
        if (++digits < 4) continue;
        for (size_t i = 0; i < group_bytes; i++) bytes[length++] = (char)(group >> (16 - 8 * i));
        group = 0;
        digits = 0;
    }
    *out = (Text){bytes, length};
    if (digits == 0) return true;
    error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid base64 end sequence");
    return error_hint(error, "The input lacks its padding, or is cut short.");
}

static void escape_encode(Buffer *out, Text bytes) {
    for (size_t i = 0; i < bytes.length; i++) {
        unsigned char byte = (unsigned char)bytes.data[i];
        if (byte == 0 || byte >= 0x80) {
            bytea_append_octal(out, byte);
        } else {
            buffer_append_repeated(out, (char)byte, byte == '\\' ? 2 : 1);
        }
    }
}

typedef struct Codec {
    const char *name;
    void (*encode)(Buffer *out, Text bytes);
    bool (*decode)(Text text, Arena *arena, Text *out, Error *error);
} Codec;

static const Codec codecs[] = {
    {"base64", base64_encode, base64_decode},
    {"hex", bytea_append_hex, bytea_decode_hex},
    {"escape", escape_encode, bytea_decode_escapes},
};

static const Codec *codec_find(Text name, Error *error) {
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        if (text_is_folded(name, codecs[i].name)) return &codecs[i];
    }
    error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "unrecognized encoding: \"%.*s\"", TEXT_ARGS(name));
    return NULL;
}

static bool string_encode(const Call *call, const Value *args, Value *result, Error *error) {
    const Codec *codec = codec_find(args[1].text, error);
    TRY(codec);
    Buffer out = {0};
    codec->encode(&out, args[0].text);
    return buffer_finish(&out, call->arena, &result->text, error);
}

static bool string_decode(const Call *call, const Value *args, Value *result, Error *error) {
    const Codec *codec = codec_find(args[1].text, error);
    return codec != NULL && codec->decode(args[0].text, call->arena, &result->text, error);
}

const Function string_encode_functions[] = {
    {"encode", {TYPE_BYTEA, TYPE_TEXT}, TYPE_TEXT, .row = string_encode},
    {"decode", {TYPE_TEXT, TYPE_TEXT}, TYPE_BYTEA, .row = string_decode},
    {0},
};
