#include "types/container/cell.h"

#include "types/numeric.h"

/* A numeric is its limb count, scale and kind, and then its coefficient or limbs. */
enum { NUMERIC_SCALE_AT = 4, NUMERIC_KIND_AT = 6, NUMERIC_HEADER_SIZE = 7, MAX_DEPTH = 64 };

static Text numeric_digits(const Numeric *numeric) {
    if (numeric->kind == NUMERIC_BIG) return (Text){numeric->limbs, numeric_limb_bytes(numeric)};
    return (Text){(const char *)&numeric->coefficient, numeric->kind == NUMERIC_SMALL ? 8 : 0};
}

size_t cell_size(Storage storage, const Value *value) {
    if (storage == STORAGE_TEXT) return value->text.length;
    if (storage == STORAGE_NUMERIC) return NUMERIC_HEADER_SIZE + numeric_digits(&value->numeric).length;
    return storage_width(storage);
}

void cell_write(Storage storage, const Value *value, char *out) {
    if (storage == STORAGE_TEXT) {
        bytes_copy(out, value->text.data, value->text.length);
    } else if (storage == STORAGE_NUMERIC) {
        Text digits = numeric_digits(&value->numeric);
        memcpy(out, &value->numeric.limb_count, 4);
        memcpy(out + NUMERIC_SCALE_AT, &value->numeric.scale, 2);
        out[NUMERIC_KIND_AT] = (char)value->numeric.kind;
        bytes_copy(out + NUMERIC_HEADER_SIZE, digits.data, digits.length);
    } else {
        memcpy(out, &value->interval, storage_width(storage));
    }
}

Value cell_read(Storage storage, Text bytes) {
    if (storage == STORAGE_TEXT) return value_text(bytes);
    Value value = {.text = {0}};
    if (storage != STORAGE_NUMERIC) {
        memcpy(&value.interval, bytes.data, storage_width(storage));
        return value;
    }
    memcpy(&value.numeric.limb_count, bytes.data, 4);
    memcpy(&value.numeric.scale, bytes.data + NUMERIC_SCALE_AT, 2);
    value.numeric.kind = (uint8_t)bytes.data[NUMERIC_KIND_AT];
    if (value.numeric.kind == NUMERIC_BIG) value.numeric.limbs = bytes.data + NUMERIC_HEADER_SIZE;
    if (value.numeric.kind == NUMERIC_SMALL) memcpy(&value.numeric.coefficient, bytes.data + NUMERIC_HEADER_SIZE, 8);
    return value;
}

bool cell_deepen(TypeId type, const Value *value, uint8_t *depth, Error *error) {
    if (type_element(type) != TYPE_RECORD) return true;
    uint8_t inner = (uint8_t)value->text.data[0];
    if (inner >= MAX_DEPTH) {
        return error_set(error, SQLSTATE_TOO_COMPLEX, "records cannot be nested more than %d levels deep", MAX_DEPTH);
    }
    if (inner >= *depth) *depth = (uint8_t)(inner + 1);
    return true;
}

/* Widens the text from `start` on where it lies, working from the back. */
static void quote_in_place(Buffer *out, size_t start, size_t escapes, CellQuoting quoting) {
    if (buffer_reserve(out, escapes + 2) == NULL) return;
    size_t from = out->length;
    out->length += escapes + 2;
    char *to = out->data + out->length;
    *--to = '"';
    while (from > start) {
        char c = out->data[--from];
        *--to = c;
        if (c == '"' || c == '\\') *--to = (char)(quoting == CELL_IN_ARRAY ? '\\' : c);
    }
    *--to = '"';
}

bool cell_format(Environment *environment, TypeId type, const Value *value, CellQuoting quoting, Buffer *out,
                 Error *error) {
    bool in_array = quoting == CELL_IN_ARRAY;
    if (value->is_null) {
        if (in_array) buffer_append_string(out, "NULL");
        return true;
    }
    size_t start = out->length, escapes = 0;
    TRY(value_format(environment, type, value, out, error));
    Text text = text_slice(buffer_text(out), start, out->length);
    bool needs_quotes = text.length == 0 || (in_array && text_is_folded(text, "null"));
    char open = in_array ? '{' : '(', close = in_array ? '}' : ')';
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        escapes += c == '"' || c == '\\';
        needs_quotes |= c == open || c == close || c == ',' || ascii_is_space(c);
    }
    if (needs_quotes || escapes > 0) quote_in_place(out, start, escapes, quoting);
    return true;
}

bool cell_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    buffer_append_big_endian(out, UINT32_MAX, 4);
    if (value->is_null) return true;
    size_t start = out->length;
    TRY(value_send(environment, type, value, out, error));
    size_t length = out->length - start;
    for (size_t i = 0; i < 4; i++) out->data[start - 1 - i] = (char)(length >> (8 * i));
    return true;
}

static bool take_bytes(Text *bytes, size_t length, Text *out, Error *error) {
    if (length > bytes->length) return error_set(error, SQLSTATE_INVALID_BINARY, "insufficient data left in message");
    *out = text_slice(*bytes, 0, length);
    *bytes = text_slice(*bytes, length, bytes->length);
    return true;
}

bool cell_receive_int32(Text *bytes, int32_t *out, Error *error) {
    Text taken;
    TRY(take_bytes(bytes, 4, &taken, error));
    *out = (int32_t)bytes_read_big_endian(taken.data, 4);
    return true;
}

bool cell_receive(Environment *environment, Type type, Text *bytes, Arena *arena, Value *out, Error *error) {
    int32_t length;
    Text taken;
    TRY(cell_receive_int32(bytes, &length, error));
    *out = value_null();
    if (length == -1) return true;
    return take_bytes(bytes, (uint32_t)length, &taken, error) &&
           value_receive(environment, type, taken, arena, out, error);
}

bool cell_receive_type(Text *bytes, TypeId expected, Error *error) {
    int32_t oid;
    TRY(cell_receive_int32(bytes, &oid, error));
    TypeId sent = type_from_oid((uint32_t)oid);
    /* A type that Weir lacks may stand where text is expected: an enum's binary form is its label. */
    if (sent == expected || (sent == TYPE_NONE && expected == TYPE_TEXT)) return true;
    return error_set(error, SQLSTATE_DATATYPE_MISMATCH, "binary data has type %u instead of expected %u (%s)",
                     (uint32_t)oid, type_info(expected)->oid, type_name(expected));
}

bool cell_receive_end(Text bytes, Error *error) {
    return bytes.length == 0 || error_set(error, SQLSTATE_INVALID_BINARY, "incorrect binary data format");
}
