/* source/postgres/decode.c: reads a group of rows a column at a time, so that each loop knows its type, and no field
 * waits for the length of the one before it. */
#include "source/postgres/decode.h"

#include "source/postgres/channel.h"
#include "types/numeric.h"

/* A group stays in the processor's first cache. */
enum { GROUP_ROWS = 128, COUNT_SIZE = 2, LENGTH_SIZE = 4 };

/* A numeric is four 16-bit words, then one for each group of four digits. */
enum { NUMERIC_HEADER_SIZE = 8, GROUP_DIGITS = 4, GROUP_BASE = 10000, SIGN_MINUS = 0x4000 };

typedef enum FieldForm {
    FORM_BOOL,
    FORM_2_BYTES,
    FORM_4_BYTES,
    FORM_8_BYTES,
    FORM_STRING,
    FORM_NUMERIC,
    FORM_OTHER
} FieldForm;

typedef struct Group {
    LinkStream *stream;
    RowSink *sink;
    size_t count;
    struct {
        const char *at, *end; /* the fields that are not yet read */
    } rows[GROUP_ROWS];
} Group;

/* Only for a finite number of up to 16 digits, counted in whole groups. */
static inline bool read_small_numeric(Text bytes, Numeric *out) {
    int count = channel_int16(bytes.data), weight = channel_int16(bytes.data + 2);
    int sign = channel_int16(bytes.data + 4), scale = channel_int16(bytes.data + 6);
    int shift = scale + (weight + 1 - count) * GROUP_DIGITS;
    if (bytes.length != NUMERIC_HEADER_SIZE + 2 * (size_t)(uint16_t)count || (sign & ~SIGN_MINUS) != 0 ||
        (unsigned)scale > NUMERIC_SMALL_DIGITS || shift <= -GROUP_DIGITS || (uint16_t)count > 4 ||
        count * GROUP_DIGITS + shift > NUMERIC_SMALL_DIGITS - 1)
        return false;
    uint64_t digits = 0;
    for (int i = 0; i < count; i++)
        digits = digits * GROUP_BASE + (uint16_t)channel_int16(bytes.data + NUMERIC_HEADER_SIZE + 2 * (size_t)i);
    switch (shift) {
    case -3: digits /= 1000; break;
    case -2: digits /= 100; break;
    case -1: digits /= 10; break;
    default: digits *= (uint64_t)numeric_powers_of_ten[shift];
    }
    *out = numeric_small(sign != 0 ? -(int64_t)digits : (int64_t)digits, scale);
    return true;
}

/* Copying a fixed size needs no call, and what it takes too much is overwritten by the next. */
static inline bool copy_short_string(Text bytes, Arena *arena, Text *out) {
    if (bytes.length > CHANNEL_SLACK || (uintptr_t)arena->end - (uintptr_t)arena->next <= CHANNEL_SLACK) return false;
    *out = (Text){memcpy(arena->next, bytes.data, CHANNEL_SLACK), bytes.length};
    arena->next += bytes.length;
    return true;
}

/* False leaves the field to the type's own decoder. */
static inline bool read_common(FieldForm form, Text bytes, Arena *arena, const Vector *vector, size_t row) {
    uint64_t bits = 0;
    switch (form) {
    case FORM_BOOL: vector->ints[row] = bytes.data[0] != 0; return bytes.length == 1;
    case FORM_2_BYTES: vector->ints[row] = channel_int16(bytes.data); return bytes.length == 2;
    case FORM_4_BYTES: vector->ints[row] = channel_int32(bytes.data); return bytes.length == 4;
    case FORM_8_BYTES:
        memcpy(&bits, bytes.data, sizeof bits);
        memcpy(vector->ints + row, &(uint64_t){be64toh(bits)}, sizeof bits);
        return bytes.length == sizeof bits;
    case FORM_STRING: return copy_short_string(bytes, arena, &vector->texts[row]);
    case FORM_NUMERIC: return read_small_numeric(bytes, &vector->numerics[row]);
    default: return false;
    }
}

static bool read_other(const Group *group, size_t column, Text bytes, size_t row, Error *error) {
    LinkStream *stream = group->stream;
    Value value = {0};
    TRY(stream->codec->decode(stream, stream->query->columns.items[column], bytes, group->sink->arena, &value, error));
    vector_set(&group->sink->columns[column], row, &value);
    return true;
}

__attribute__((always_inline)) static inline bool read_fields(FieldForm form, Group *group, size_t column,
                                                              Error *error) {
    const Vector vector = group->sink->columns[column];
    Arena *arena = group->sink->arena;
    for (size_t i = 0, count = group->count, row = group->sink->row_count; i < count; i++, row++) {
        int32_t length = channel_int32(group->rows[i].at);
        Text bytes = {group->rows[i].at + LENGTH_SIZE, (size_t)MAX(length, 0)};
        if (UNLIKELY((ptrdiff_t)bytes.length > group->rows[i].end - bytes.data))
            return link_garbled(stream_link(group->stream), error);
        group->rows[i].at = bytes.data + bytes.length;
        vector.nulls[row] = length < 0;
        if (length >= 0 && UNLIKELY(!read_common(form, bytes, arena, &vector, row)))
            TRY(read_other(group, column, bytes, row, error));
    }
    return true;
}

static bool read_column(Group *group, size_t column, Error *error) {
    switch (group->sink->columns[column].type) {
    case TYPE_BOOL: return read_fields(FORM_BOOL, group, column, error);
    case TYPE_INT2: return read_fields(FORM_2_BYTES, group, column, error);
    case TYPE_INT4:
    case TYPE_DATE: return read_fields(FORM_4_BYTES, group, column, error);
    case TYPE_INT8:
    case TYPE_FLOAT8:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ: return read_fields(FORM_8_BYTES, group, column, error);
    case TYPE_TEXT:
    case TYPE_VARCHAR:
    case TYPE_BPCHAR:
    case TYPE_NAME:
    case TYPE_BYTEA: return read_fields(FORM_STRING, group, column, error);
    case TYPE_NUMERIC: return read_fields(FORM_NUMERIC, group, column, error);
    default: return read_fields(FORM_OTHER, group, column, error);
    }
}

bool postgres_decode_rows(LinkStream *stream, Text input, RowSink *sink, size_t *size, Error *error) {
    Group group; /* an initializer would clear all its rows */
    group.stream = stream;
    group.sink = sink;
    size_t most = MIN(sink->capacity - sink->row_count, (size_t)GROUP_ROWS), count = 0, at = 0;
    for (size_t length; count < most && (length = channel_row_size(input, at)) > 0; at += length, count++) {
        group.rows[count].at = input.data + at + CHANNEL_HEADER_SIZE + COUNT_SIZE;
        group.rows[count].end = input.data + at + length;
    }
    group.count = count;
    for (size_t i = 0; i < sink->column_count; i++) TRY(read_column(&group, i, error));
    sink->row_count += count;
    *size = at;
    return true;
}
