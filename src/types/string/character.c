/* types/string/character.c: text, varchar, char(n), name and "char". */
#include "types/string/character.h"

#include "types/integer.h"
#include "types/string/bytea.h"
#include "types/string/ops.h"

static bool text_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    *out = value_text(text);
    return true;
}

static bool text_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    *out = value_text(bytes);
    return utf8_validate(bytes, error);
}

/* An assignment may cut only blanks. */
static bool varchar_modify(Type type, bool is_explicit, Arena *arena, Value *value, Error *error) {
    int limit = type.modifier - length_modifier(0);
    if (limit < 0 || value->text.length <= (size_t)limit) return true;
    size_t kept = utf8_offset(value->text, (size_t)limit);
    if (!is_explicit && bpchar_trim(value->text).length > kept) {
        return error_set(error, SQLSTATE_STRING_TRUNCATION, "value too long for type %s(%d)",
                         type.id == TYPE_BPCHAR ? "character" : "character varying", limit);
    }
    value->text.length = kept;
    return true;
}

static bool bpchar_modify(Type type, bool is_explicit, Arena *arena, Value *value, Error *error) {
    int width = type.modifier - length_modifier(0);
    size_t characters = utf8_count(value->text);
    if (width < 0 || characters == (size_t)width) return true;
    if (characters > (size_t)width) return varchar_modify(type, is_explicit, arena, value, error);
    size_t padding = (size_t)width - characters;
    char *padded = arena_bytes(arena, value->text.length + padding, error);
    TRY(padded);
    bytes_copy(padded, value->text.data, value->text.length);
    memset(padded + value->text.length, ' ', padding);
    value->text = (Text){padded, value->text.length + padding};
    return true;
}

static int bpchar_compare(const Value *a, const Value *b) {
    return text_compare(bpchar_trim(a->text), bpchar_trim(b->text));
}

static uint64_t bpchar_hash(const Value *value) {
    Value trimmed = value_text(bpchar_trim(value->text));
    return value_hash_bytes(&trimmed);
}

static bool name_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    *out = value_text(name_clip(text));
    return true;
}

static bool name_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    if (bytes.length > NAME_MAX_LENGTH) return error_set(error, SQLSTATE_NAME_TOO_LONG, "identifier too long");
    return text_receive(environment, type, bytes, arena, out, error);
}

int64_t char_from_text(Text text) {
    int escaped = text.length == 4 ? bytea_octal_escape(text, 0, '7') : -1;
    if (escaped >= 0) return escaped;
    return text.length == 0 ? 0 : (unsigned char)text.data[0];
}

static bool char_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    *out = value_int(char_from_text(text));
    return true;
}

static bool char_format(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    unsigned char byte = (unsigned char)value->integer;
    if (byte >= 0x80) {
        bytea_append_octal(out, byte);
    } else if (byte != 0) {
        buffer_append_char(out, (char)byte);
    }
    return true;
}

static bool char_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    if (bytes.length != 1) return value_invalid_binary(TYPE_CHAR, error);
    *out = value_int((unsigned char)bytes.data[0]);
    return true;
}

const TypeOps text_ops = {text_parse, bytea_send,          text_receive,    bytea_send,
                          NULL,       value_compare_bytes, value_hash_bytes};
const TypeOps varchar_ops = {text_parse,     bytea_send,          text_receive,    bytea_send,
                             varchar_modify, value_compare_bytes, value_hash_bytes};
const TypeOps bpchar_ops = {text_parse,    bytea_send,     text_receive, bytea_send,
                            bpchar_modify, bpchar_compare, bpchar_hash};
const TypeOps name_ops = {name_parse, bytea_send,          name_receive,    bytea_send,
                          NULL,       value_compare_bytes, value_hash_bytes};
const TypeOps char_ops = {char_parse, char_format,        char_receive,  integer_send,
                          NULL,       value_compare_ints, value_hash_int};
