/* types/string/uuid.c: the uuid type. */
#include "types/string/bytea.h"
#include "types/string/ops.h"

/* A hyphen may follow any group of four digits but the last. */
static bool read_uuid(Text text, char *bytes) {
    if (text_starts_with(text, "{") && text_ends_with(text, "}")) text = text_slice(text, 1, text.length - 1);
    size_t at = 0;
    for (size_t i = 0; i < UUID_LENGTH; i++) {
        if (i > 0 && i % 2 == 0 && at < text.length && text.data[at] == '-') at++;
        if (text.length - at < 2) return false;
        int high = ascii_hex_value(text.data[at]), low = ascii_hex_value(text.data[at + 1]);
        if (high < 0 || low < 0) return false;
        bytes[i] = (char)(high << 4 | low);
        at += 2;
    }
    return at == text.length;
}

static bool uuid_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    char *bytes = arena_bytes(arena, UUID_LENGTH, error);
    TRY(bytes);
    if (!read_uuid(text, bytes)) return value_invalid_text(TYPE_UUID, text, error);
    *out = value_text((Text){bytes, UUID_LENGTH});
    return true;
}

static bool uuid_format(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    static const size_t starts[] = {0, 4, 6, 8, 10, UUID_LENGTH};
    for (size_t i = 1; i < COUNT_OF(starts); i++) {
        if (i > 1) buffer_append_char(out, '-');
        bytea_append_hex(out, text_slice(value->text, starts[i - 1], starts[i]));
    }
    return true;
}

static bool uuid_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    if (bytes.length != UUID_LENGTH) return value_invalid_binary(TYPE_UUID, error);
    *out = value_text(bytes);
    return true;
}

const TypeOps uuid_ops = {uuid_parse, uuid_format,         uuid_receive,    bytea_send,
                          NULL,       value_compare_bytes, value_hash_bytes};
