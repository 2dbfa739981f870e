/* api/arrow_import.c: registers an Arrow stream as a relation, by writing its rows as binary COPY data. */
#include <stdlib.h>

#include "api/registration.h"
#include "engine/copy_options.h"
#include "types/datetime/timestamp.h"
#include "types/numeric.h"

typedef enum Encoding { AS_NULLS, AS_BITS, AS_SIGNED, AS_UNSIGNED, AS_FIXED, AS_OFFSETS, AS_VIEWS } Encoding;

typedef struct ArrowType {
    const char *format; /* one that ends with a colon is a prefix */
    TypeId type;
    Encoding encoding;
    size_t width;  /* of a value, or of an offset */
    int64_t nanos; /* in a unit of time */
} ArrowType;

#define NANOS_PER_SECOND INT64_C(1000000000)
#define TIME_UNITS(prefix, suffix, type, coarse_width)                                                                \
    {prefix "s" suffix, type, AS_SIGNED, coarse_width, NANOS_PER_SECOND},                                             \
        {prefix "m" suffix, type, AS_SIGNED, coarse_width, 1000000}, {prefix "u" suffix, type, AS_SIGNED, 8, 1000}, { \
        prefix "n" suffix, type, AS_SIGNED, 8, 1                                                                      \
    }

static const ArrowType arrow_types[] = {
    {"n", TYPE_TEXT, AS_NULLS},
    {"b", TYPE_BOOL, AS_BITS},
    {"c", TYPE_INT2, AS_SIGNED, 1},
    {"C", TYPE_INT2, AS_UNSIGNED, 1},
    {"s", TYPE_INT2, AS_SIGNED, 2},
    {"S", TYPE_INT4, AS_UNSIGNED, 2},
    {"i", TYPE_INT4, AS_SIGNED, 4},
    {"I", TYPE_INT8, AS_UNSIGNED, 4},
    {"l", TYPE_INT8, AS_SIGNED, 8},
    {"L", TYPE_NUMERIC, AS_UNSIGNED, 8},
    {"f", TYPE_FLOAT4, AS_FIXED, 4},
    {"g", TYPE_FLOAT8, AS_FIXED, 8},
    {"d:", TYPE_NUMERIC, AS_SIGNED, 16},
    {"u", TYPE_TEXT, AS_OFFSETS, 4},
    {"U", TYPE_TEXT, AS_OFFSETS, 8},
    {"vu", TYPE_TEXT, AS_VIEWS, 16},
    {"z", TYPE_BYTEA, AS_OFFSETS, 4},
    {"Z", TYPE_BYTEA, AS_OFFSETS, 8},
    {"vz", TYPE_BYTEA, AS_VIEWS, 16},
    {"w:", TYPE_BYTEA, AS_FIXED},
    {"tdD", TYPE_DATE, AS_SIGNED, 4, SECONDS_PER_DAY *NANOS_PER_SECOND},
    {"tdm", TYPE_DATE, AS_SIGNED, 8, 1000000},
    {"tin", TYPE_INTERVAL, AS_FIXED, 16},
    TIME_UNITS("tt", "", TYPE_TIME, 4),
    TIME_UNITS("ts", ":", TYPE_TIMESTAMP, 8),
    TIME_UNITS("tD", "", TYPE_INTERVAL, 8),
};

enum { MOST_DECIMAL_DIGITS = 38, VIEW_INLINE_BYTES = 12 };

typedef struct Field {
    const char *name;
    ArrowType values, index; /* the second has no format unless there is a dictionary */
    int precision, scale;    /* of a decimal */
} Field;

typedef struct Import {
    weir_conn *conn;
    struct ArrowArrayStream *stream;
    struct ArrowSchema schema;
    Field *fields;
    Arena arena, scratch;
    Registration *registration;
} Import;

/* ---- The schema ---- */

static bool read_decimal(const char *text, Field *field) {
    char *end;
    long precision = strtol(text, &end, 10), scale = *end == ',' ? strtol(end + 1, &end, 10) : -1;
    field->precision = (int)precision;
    field->scale = (int)scale;
    return (*end == '\0' || string_equal(end, ",128")) && precision > 0 && precision <= MOST_DECIMAL_DIGITS &&
           scale >= 0 && scale <= MOST_DECIMAL_DIGITS;
}

static bool read_format(const char *format, Field *field, ArrowType *out) {
    for (size_t i = 0; format != NULL && i < COUNT_OF(arrow_types); i++) {
        *out = arrow_types[i];
        if (!text_ends_with(text_of(out->format), ":")) {
            if (string_equal(format, out->format)) return true;
        } else if (text_starts_with(text_of(format), out->format)) {
            const char *rest = format + strlen(out->format);
            if (out->type == TYPE_TIMESTAMP && *rest != '\0') out->type = TYPE_TIMESTAMPTZ;
            if (out->type == TYPE_BYTEA) out->width = strtoul(rest, NULL, 10);
            return out->type == TYPE_NUMERIC ? read_decimal(rest, field) : out->width <= TEXT_MAX_LENGTH;
        }
    }
    return false;
}

static bool read_field(const struct ArrowSchema *schema, Field *field, Error *error) {
    const struct ArrowSchema *values = schema->dictionary != NULL ? schema->dictionary : schema;
    field->name = schema->name;
    if (field->name == NULL || field->name[0] == '\0')
        return error_set(error, SQLSTATE_INVALID_NAME, "a column of the Arrow stream has no name");
    bool is_known = read_format(values->format, field, &field->values) && values->dictionary == NULL;
    if (is_known && values != schema)
        is_known = read_format(schema->format, field, &field->index) && type_is_integer(field->index.type);
    return is_known || error_set(error, SQLSTATE_NOT_SUPPORTED, "column \"%s\" has the unsupported Arrow type \"%s\"",
                                 field->name, values->format != NULL ? values->format : "");
}

static bool fail_stream(Import *import, int code, Error *error) {
    const char *reason = import->stream->get_last_error != NULL ? import->stream->get_last_error(import->stream) : NULL;
    if (reason == NULL) return error_set(error, SQLSTATE_IO_ERROR, "the Arrow stream failed with code %d", code);
    return error_set(error, SQLSTATE_IO_ERROR, "the Arrow stream failed: %s", reason);
}

/* Gives the column list. */
static const char *read_schema(Import *import, Error *error) {
    const struct ArrowSchema *schema = &import->schema;
    int code = import->stream->get_schema(import->stream, &import->schema);
    if (code != 0) import->schema.release = NULL;
    TRY(code == 0 || fail_stream(import, code, error));
    if (schema->format == NULL || !string_equal(schema->format, "+s") || schema->n_children < 1)
        TRY(error_set(error, SQLSTATE_NOT_SUPPORTED, "the Arrow stream is not one of records with columns"));
    TRY(import->fields = arena_array(&import->arena, (size_t)schema->n_children, sizeof(Field), error));
    for (int64_t i = 0; i < schema->n_children; i++) TRY(read_field(schema->children[i], &import->fields[i], error));
    Buffer list = {0};
    for (const Field *field = import->fields; field < import->fields + schema->n_children; field++) {
        if (list.length > 0) buffer_append_string(&list, ", ");
        buffer_append_quoted(&list, text_of(field->name), '"');
        buffer_printf(&list, " %s", type_name(field->values.type));
        if (field->precision > 0) buffer_printf(&list, "(%d,%d)", field->precision, field->scale);
    }
    return buffer_finish_string(&list, &import->arena, error);
}

/* ---- Values ---- */

static bool bit_at(const void *bits, int64_t at) { return (((const unsigned char *)bits)[at / 8] >> at % 8 & 1) != 0; }

static const char *cell_at(const struct ArrowArray *array, size_t width, int64_t at) {
    return width > 0 ? (const char *)array->buffers[1] + (size_t)at * width : "";
}

static Int128 read_integer(const char *bytes, size_t width, bool is_signed) {
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
        Int128 wide;
    } cell;
    memcpy(&cell, bytes, width);
    if (width == sizeof cell.wide) return cell.wide;
    Int128 value = width == 1 ? cell.u8 : width == 2 ? cell.u16 : width == 4 ? cell.u32 : cell.u64;
    Int128 range = (Int128)1 << 8 * width;
    return is_signed && value >= range / 2 ? value - range : value;
}

static bool malformed(const Field *field, Error *error) {
    return error_set(error, SQLSTATE_DATA_EXCEPTION, "the Arrow array of column \"%s\" is malformed", field->name);
}

/* Sets whether the row is NULL, if the array has that row and the buffers for it. */
static bool find_row(const struct ArrowArray *array, const ArrowType *type, int64_t row, bool *is_null) {
    TRY(array != NULL && array->offset >= 0 && row >= 0 && row < array->length);
    *is_null = type->encoding == AS_NULLS;
    if (*is_null) return true;
    TRY(array->n_buffers >= (type->encoding >= AS_OFFSETS ? 3 : 2));
    *is_null = array->null_count != 0 && array->buffers[0] != NULL && !bit_at(array->buffers[0], array->offset + row);
    return *is_null || array->buffers[1] != NULL;
}

static bool read_bytes(const struct ArrowArray *array, const ArrowType *type, int64_t at, Text *out) {
    const char *cell = cell_at(array, type->width, at);
    Int128 start, length, buffer = 2;
    if (type->encoding == AS_OFFSETS) {
        start = read_integer(cell, type->width, true);
        length = read_integer(cell + type->width, type->width, true) - start;
    } else {
        length = read_integer(cell, 4, true);
        *out = (Text){cell + 4, (size_t)length};
        if (length <= VIEW_INLINE_BYTES) return length >= 0;
        buffer += read_integer(cell + 8, 4, false);
        start = read_integer(cell + 12, 4, true);
    }
    TRY(start >= 0 && length >= 0 && buffer < array->n_buffers && (length == 0 || array->buffers[buffer] != NULL));
    *out = (Text){length > 0 ? (const char *)array->buffers[buffer] + start : "", (size_t)length};
    return true;
}

static Value fixed_value(const ArrowType *type, const char *cell) {
    Value value = value_text((Text){cell, type->width});
    if (type->type == TYPE_FLOAT8) memcpy(&value.real, cell, sizeof value.real);
    if (type->type == TYPE_FLOAT4) {
        float single;
        memcpy(&single, cell, sizeof single);
        value.real = single;
    }
    if (type->type == TYPE_INTERVAL)
        value.interval = (Interval){(int64_t)read_integer(cell + 8, 8, true) / 1000,
                                    (int32_t)read_integer(cell + 4, 4, true), (int32_t)read_integer(cell, 4, true)};
    return value;
}

/* Nanoseconds round down. */
static bool time_value(const ArrowType *type, Int128 count, Value *out, Error *error) {
    Int128 micros = type->nanos == 1 ? floor_divide((int64_t)count, 1000) : count * (type->nanos / 1000);
    *out = (Value){.interval = {.micros = (int64_t)micros}};
    if (type->type == TYPE_TIME || type->type == TYPE_INTERVAL)
        return micros == out->integer || datetime_out_of_range(type_name(type->type), error);
    TRY(timestamp_narrow(micros + UNIX_EPOCH_MICROS, &out->integer, error));
    if (type->type == TYPE_DATE) out->integer = timestamp_days(out->integer);
    return true;
}

static bool read_value(const Field *field, const struct ArrowArray *array, int64_t row, Arena *arena, Value *out,
                       Error *error) {
    const ArrowType *type = &field->values, *index = &field->index;
    *out = (Value){0};
    if (index->format != NULL) {
        TRY(find_row(array, index, row, &out->is_null) || malformed(field, error));
        if (out->is_null) return true;
        row = (int64_t)read_integer(cell_at(array, index->width, array->offset + row), index->width,
                                    index->encoding == AS_SIGNED);
        array = array->dictionary;
    }
    TRY(find_row(array, type, row, &out->is_null) || malformed(field, error));
    if (out->is_null) return true;
    int64_t at = array->offset + row;
    if (type->encoding >= AS_OFFSETS) return read_bytes(array, type, at, &out->text) || malformed(field, error);
    if (type->encoding == AS_BITS || type->encoding == AS_FIXED) {
        *out = type->encoding == AS_BITS ? value_int(bit_at(array->buffers[1], at))
                                         : fixed_value(type, cell_at(array, type->width, at));
        return true;
    }
    Int128 integer = read_integer(cell_at(array, type->width, at), type->width, type->encoding == AS_SIGNED);
    if (type->nanos > 0) return time_value(type, integer, out, error);
    out->integer = (int64_t)integer;
    return type->type != TYPE_NUMERIC || numeric_from_int128(integer, field->scale, arena, &out->numeric, error);
}

/* ---- Rows ---- */

static bool write_field(Import *import, TypeId type, const Value *value, Error *error) {
    Buffer *data = &import->registration->data;
    buffer_append_big_endian(data, UINT32_MAX, 4);
    if (value->is_null) return true;
    size_t start = data->length;
    TRY(value_send(&import->conn->connection->environment, type, value, data, error) && buffer_check(data, error));
    size_t end = data->length;
    data->length = start - 4;
    buffer_append_big_endian(data, end - start, 4);
    data->length = end;
    return true;
}

static bool write_rows(Import *import, const struct ArrowArray *records, Error *error) {
    if (records->n_children != import->schema.n_children || records->null_count > 0)
        return error_set(error, SQLSTATE_DATA_EXCEPTION, "an Arrow array does not have the stream's columns");
    for (int64_t row = 0; row < records->length; row++) {
        if (row % BATCH_CAPACITY == 0) {
            TRY(cancel_check(&import->conn->connection->cancel, error));
            arena_reset(&import->scratch);
        }
        buffer_append_big_endian(&import->registration->data, (uint64_t)records->n_children, 2);
        for (int64_t i = 0; i < records->n_children; i++) {
            Value value;
            TRY(read_value(&import->fields[i], records->children[i], records->offset + row, &import->scratch, &value,
                           error));
            TRY(write_field(import, import->fields[i].values.type, &value, error));
        }
        TRY(registration_end_row(import->registration, error));
    }
    return true;
}

static bool read_stream(Import *import, const char *name, Error *error) {
    const char *columns = read_schema(import, error);
    TRY(columns && (import->registration = registration_start(name, columns, "binary", &import->arena, error)));
    Buffer *data = &import->registration->data;
    buffer_append(data, COPY_SIGNATURE, sizeof COPY_SIGNATURE);
    buffer_append_big_endian(data, 0, 8);
    for (;;) {
        struct ArrowArray records = {0};
        int code = import->stream->get_next(import->stream, &records);
        if (code != 0) return fail_stream(import, code, error);
        if (records.release == NULL) break;
        bool written = write_rows(import, &records, error);
        records.release(&records);
        TRY(written);
    }
    buffer_append_big_endian(data, UINT16_MAX, 2);
    return true;
}

static int register_stream(Import *import, const char *name) {
    weir_conn *conn = import->conn;
    if (!api_start(conn)) return WEIR_ERROR;
    if (name == NULL || import->stream == NULL || import->stream->release == NULL)
        return api_misuse(conn, SQLSTATE_NULL_NOT_ALLOWED, "the name or the stream is NULL or released");
    if (!read_stream(import, name, &conn->error)) return api_fail(conn, NULL);
    return registration_finish(conn, import->registration, &import->arena);
}

int weir_register_arrow(weir_conn *conn, const char *name, struct ArrowArrayStream *in) {
    Import import = {conn, in};
    int status = register_stream(&import, name);
    if (import.schema.release != NULL) import.schema.release(&import.schema);
    if (in != NULL && in->release != NULL) in->release(in);
    arena_free(&import.scratch);
    arena_free(&import.arena);
    return status;
}
