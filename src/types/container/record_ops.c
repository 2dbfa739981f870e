/* types/container/record_ops.c: the forms, order and hash of records. */
#include "base/hash.h"
#include "base/stack.h"
#include "types/container/cell.h"
#include "types/container/ops.h"
#include "types/container/record.h"

static Value *start_reading(Type type, Arena *arena, Error *error) {
    TRY(stack_check(error));
    TRY(type.shape != NULL ||
        error_set(error, SQLSTATE_NOT_SUPPORTED, "input of anonymous composite types is not implemented"));
    return arena_array(arena, type.shape->count + 1, sizeof(Value), error);
}

static bool malformed(Text text, const char *detail, Error *error) {
    error_set(error, SQLSTATE_INVALID_TEXT, "malformed record literal: \"%.*s\"", TEXT_ARGS(text));
    return error_detail(error, "%s", detail);
}

/* Unescapes into `to`, and stops on the comma or parenthesis after the field. False if there is none. */
static bool read_field(Text text, size_t *at, char *to, size_t *length) {
    bool is_quoted = false;
    for (*length = 0; *at < text.length; ++*at) {
        char c = text.data[*at];
        if (!is_quoted && (c == ',' || c == ')')) return true;
        bool has_next = *at + 1 < text.length;
        if (has_next && (c == '\\' || (c == '"' && is_quoted && text.data[*at + 1] == '"'))) {
            to[(*length)++] = text.data[++*at];
        } else if (c == '"') {
            is_quoted = !is_quoted;
        } else {
            to[(*length)++] = c;
        }
    }
    return false;
}

static bool record_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    Value *fields = start_reading(type, arena, error);
    TRY(fields);
    char *unescaped = arena_bytes(arena, text.length, error);
    TRY(unescaped);
    Text body = text_trim(text);
    if (!text_starts_with(body, "(")) return malformed(text, "Missing left parenthesis.", error);
    size_t at = 1;
    for (size_t i = 0; i < type.shape->count; i++) {
        if (i > 0 && body.data[at++] != ',') return malformed(text, "Too few columns.", error);
        size_t start = at, length;
        if (!read_field(body, &at, unescaped, &length)) return malformed(text, "Unexpected end of input.", error);
        fields[i] = value_null();
        if (at == start) continue;
        TRY(value_parse(environment, type.shape->fields[i].type, (Text){unescaped, length}, arena, &fields[i], error));
        unescaped += length;
    }
    if (at == body.length || body.data[at] != ')') return malformed(text, "Too many columns.", error);
    if (at + 1 < body.length) return malformed(text, "Junk after right parenthesis.", error);
    return record_make(type.shape, fields, arena, out, error);
}

static bool record_format(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    buffer_append_char(out, '(');
    for (size_t i = 0; i < record_count(value->text); i++) {
        if (i > 0) buffer_append_char(out, ',');
        Value field = record_get(value->text, i);
        TRY(cell_format(environment, record_type(value->text, i), &field, CELL_IN_RECORD, out, error));
    }
    buffer_append_char(out, ')');
    return true;
}

static bool record_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    Value *fields = start_reading(type, arena, error);
    int32_t count;
    TRY(fields && cell_receive_int32(&bytes, &count, error));
    if ((size_t)count != type.shape->count) {
        return error_set(error, SQLSTATE_DATATYPE_MISMATCH, "wrong number of columns: %d, expected %zu", count,
                         type.shape->count);
    }
    for (size_t i = 0; i < type.shape->count; i++) {
        Type field_type = type.shape->fields[i].type;
        TRY(cell_receive_type(&bytes, field_type.id, error) &&
            cell_receive(environment, field_type, &bytes, arena, &fields[i], error));
    }
    return cell_receive_end(bytes, error) && record_make(type.shape, fields, arena, out, error);
}

static bool record_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    buffer_append_big_endian(out, record_count(value->text), 4);
    for (size_t i = 0; i < record_count(value->text); i++) {
        Value field = record_get(value->text, i);
        buffer_append_big_endian(out, type_info(record_type(value->text, i))->oid, 4);
        TRY(cell_send(environment, record_type(value->text, i), &field, out, error));
    }
    return true;
}

/* Fields of different types, which PostgreSQL refuses to compare, sort by type. */
static int record_compare(const Value *a, const Value *b) {
    size_t left_count = record_count(a->text), right_count = record_count(b->text);
    for (size_t i = 0; i < MIN(left_count, right_count); i++) {
        TypeId left_type = record_type(a->text, i), right_type = record_type(b->text, i);
        Value left = record_get(a->text, i), right = record_get(b->text, i);
        if (left_type != right_type && !left.is_null && !right.is_null) return left_type < right_type ? -1 : 1;
        int order = value_compare(left_type, &left, &right);
        if (order != 0) return order;
    }
    return (left_count > right_count) - (left_count < right_count);
}

static uint64_t record_hash(const Value *value) {
    uint64_t hash = 0;
    for (size_t i = 0; i < record_count(value->text); i++) {
        Value field = record_get(value->text, i);
        hash = hash_combine(hash, value_hash(record_type(value->text, i), &field));
    }
    return hash;
}

const TypeOps record_ops = {record_parse, record_format,  record_receive, record_send,
                            NULL,         record_compare, record_hash};
