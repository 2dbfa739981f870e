/* types/integer.c: the text and binary forms of booleans, integers and OIDs. */
#include "types/integer.h"

static bool text_out_of_range(Text text, TypeId type, Error *error) {
    return error_set(error, SQLSTATE_OUT_OF_RANGE, "value \"%.*s\" is out of range for type %s", TEXT_ARGS(text),
                     type_name(type));
}

/* As in PostgreSQL, digits that overflow are reported before any junk that follows them. */
static bool parse_within(Text text, TypeId type, int64_t least, int64_t most, int64_t *out, Error *error) {
    Text number = text_trim(text);
    bool is_negative = number.length > 0 && number.data[0] == '-';
    size_t first = is_negative || (number.length > 0 && number.data[0] == '+');
    size_t at = first;
    int64_t negated = 0;
    for (; at < number.length && ascii_is_digit(number.data[at]); at++) {
        if (__builtin_mul_overflow(negated, 10, &negated) ||
            __builtin_sub_overflow(negated, number.data[at] - '0', &negated)) {
            return text_out_of_range(text, type, error);
        }
    }
    if (type != TYPE_OID && negated < least) return text_out_of_range(text, type, error);
    if (at == first || at < number.length) return value_invalid_text(type, text, error);
    if (negated < (is_negative ? least : -most)) return text_out_of_range(text, type, error);
    *out = is_negative ? negated : -negated;
    return true;
}

bool integer_parse(Text text, TypeId type, int64_t *out, Error *error) {
    int64_t most = type == TYPE_INT8 ? INT64_MAX : type == TYPE_INT4 ? INT32_MAX : INT16_MAX;
    return parse_within(text, type, -most - 1, most, out, error);
}

static bool oid_parse(Text text, int64_t *out, Error *error) {
    TRY(parse_within(text, TYPE_OID, INT32_MIN, UINT32_MAX, out, error));
    *out = (uint32_t)*out;
    return true;
}

bool boolean_parse(Text text, bool *out) {
    static const struct {
        const char *word;
        size_t shortest;
        bool value;
    } spellings[] = {{"true", 1, true}, {"false", 1, false}, {"yes", 1, true}, {"no", 1, false},
                     {"on", 2, true},   {"off", 2, false},   {"1", 1, true},   {"0", 1, false}};
    text = text_trim(text);
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const char *word = spellings[i].word;
        size_t matched = 0;
        while (matched < text.length && word[matched] != '\0' && ascii_lower(text.data[matched]) == word[matched]) {
            matched++;
        }
        if (matched < text.length || matched < spellings[i].shortest) continue;
        *out = spellings[i].value;
        return true;
    }
    return false;
}

static bool bool_read(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    bool truth;
    if (!boolean_parse(text, &truth)) return value_invalid_text(TYPE_BOOL, text, error);
    *out = value_int(truth);
    return true;
}

static bool bool_write(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    buffer_append_char(out, value->integer ? 't' : 'f');
    return true;
}

static bool integer_read(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    return integer_parse(text, type.id, &out->integer, error);
}

static bool integer_write(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    buffer_append_int(out, value->integer);
    return true;
}

static bool integer_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    if (bytes.length != (size_t)type_info(type.id)->length) return value_invalid_binary(type.id, error);
    uint64_t bits = bytes_read_big_endian(bytes.data, bytes.length);
    switch (type.id) {
    case TYPE_BOOL: *out = value_int(bits != 0); break;
    case TYPE_INT2: *out = value_int((int16_t)bits); break;
    case TYPE_INT4: *out = value_int((int32_t)bits); break;
    default: *out = value_int((int64_t)bits);
    }
    return true;
}

bool integer_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    buffer_append_big_endian(out, (uint64_t)value->integer, (size_t)type_info(type)->length);
    return true;
}

static bool oid_read(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    return oid_parse(text, &out->integer, error);
}

static bool object_name_read(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    if (text_is(text, "-")) {
        *out = value_int(0);
        return true;
    }
    size_t digits = 0;
    while (digits < text.length && ascii_is_digit(text.data[digits])) digits++;
    if (environment->object_names == NULL || (digits > 0 && digits == text.length)) {
        return oid_parse(text, &out->integer, error);
    }
    uint32_t oid;
    TRY(environment->object_names->find(environment, type.id, text, &oid, error));
    *out = value_int(oid);
    return true;
}

static bool object_name_write(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    if (value->integer == 0) {
        buffer_append_char(out, '-');
        return true;
    }
    if (environment->object_names == NULL) return integer_write(environment, type, value, out, error);
    return environment->object_names->format(environment, type, (uint32_t)value->integer, out, error);
}

#define STORED_AS_INTEGER \
    .receive = integer_receive, .send = integer_send, .compare = value_compare_ints, .hash = value_hash_int

const TypeOps bool_ops = {.parse = bool_read, .format = bool_write, STORED_AS_INTEGER};
const TypeOps integer_ops = {.parse = integer_read, .format = integer_write, STORED_AS_INTEGER};
const TypeOps oid_ops = {.parse = oid_read, .format = integer_write, STORED_AS_INTEGER};
const TypeOps object_name_ops = {.parse = object_name_read, .format = object_name_write, STORED_AS_INTEGER};
