/* api/arrow_value.c: reads a value of an Arrow array. */
#include "api/arrow_field.h"

#include "base/utf8.h"
#include "functions/json/write.h"
#include "types/container/array.h"
#include "types/datetime/timestamp.h"
#include "types/json/json.h"
#include "types/numeric.h"

enum { VIEW_INLINE_BYTES = 12 };

/* Where a value is, once any dictionary has been followed. */
typedef struct Place {
    const struct ArrowArray *array;
    int64_t at; /* counts the array's offset */
    bool is_null;
} Place;

/* ---- Scalars ---- */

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

static bool malformed(const ArrowField *field, Error *error) {
    return error_set(error, SQLSTATE_DATA_EXCEPTION, "the Arrow array of column \"%s\" is malformed", field->column);
}

/* Sets whether the row is NULL, if the array has that row and the buffers for it. */
static bool find_row(const struct ArrowArray *array, const ArrowType *type, int64_t row, bool *is_null) {
    TRY(array != NULL && array->offset >= 0 && row >= 0 && row < array->length);
    *is_null = type->encoding == AS_NULLS;
    if (*is_null) return true;
    ArrowEncoding encoding = type->encoding;
    bool has_three = encoding == AS_OFFSETS || encoding == AS_VIEWS || encoding == AS_LIST_VIEW;
    int64_t buffers = encoding == AS_FIXED_LIST || encoding == AS_STRUCT ? 1 : 2 + has_three;
    TRY(array->n_buffers >= buffers);
    *is_null = array->null_count != 0 && array->buffers[0] != NULL && !bit_at(array->buffers[0], array->offset + row);
    return *is_null || buffers == 1 || array->buffers[1] != NULL;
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

static bool locate(const ArrowField *field, const struct ArrowArray *array, int64_t row, Place *out, Error *error) {
    const ArrowType *index = &field->index;
    *out = (Place){0};
    if (index->format != NULL) {
        TRY(find_row(array, index, row, &out->is_null) || malformed(field, error));
        if (out->is_null) return true;
        row = (int64_t)read_integer(cell_at(array, index->width, array->offset + row), index->width,
                                    index->encoding == AS_SIGNED);
        array = array->dictionary;
    }
    TRY(find_row(array, &field->values, row, &out->is_null) || malformed(field, error));
    out->array = array;
    out->at = array->offset + row;
    return field->child_count == 0 || (array->n_children == (int64_t)field->child_count && array->children != NULL) ||
           malformed(field, error);
}

static bool read_scalar(const ArrowReading *reading, const ArrowField *field, Place place, Value *out) {
    const ArrowType *type = &field->values;
    if (type->encoding >= AS_OFFSETS)
        return read_bytes(place.array, type, place.at, &out->text) || malformed(field, reading->error);
    if (type->encoding == AS_BITS || type->encoding == AS_FIXED) {
        *out = type->encoding == AS_BITS ? value_int(bit_at(place.array->buffers[1], place.at))
                                         : fixed_value(type, cell_at(place.array, type->width, place.at));
        return true;
    }
    Int128 integer =
        read_integer(cell_at(place.array, type->width, place.at), type->width, type->encoding == AS_SIGNED);
    if (type->nanos > 0) return time_value(type, integer, out, reading->error);
    out->integer = (int64_t)integer;
    if (type->type != TYPE_NUMERIC) return true;
    int scale = field->type.modifier < 0 ? 0 : numeric_modifier_scale(field->type.modifier);
    return numeric_from_int128(integer, scale, reading->arena, &out->numeric, reading->error);
}

/* ---- Lists, structs and maps ---- */

/* The rows of a list's or a map's child. */
typedef struct Items {
    const struct ArrowArray *array;
    int64_t first, count;
} Items;

static bool find_items(const ArrowField *field, Place place, Items *out, Error *error) {
    const struct ArrowArray *list = place.array, *items = list->children[0];
    size_t width = field->values.width;
    Int128 first = (Int128)place.at * width, count = width;
    if (field->values.encoding == AS_LIST_VIEW) {
        TRY(list->buffers[2] != NULL || malformed(field, error));
        first = read_integer(cell_at(list, width, place.at), width, true);
        count = read_integer((const char *)list->buffers[2] + (size_t)place.at * width, width, true);
    } else if (field->values.encoding != AS_FIXED_LIST) {
        first = read_integer(cell_at(list, width, place.at), width, true);
        count = read_integer(cell_at(list, width, place.at + 1), width, true) - first;
    }
    *out = (Items){items, (int64_t)first, (int64_t)count};
    return (items != NULL && first >= 0 && count >= 0 && first + count <= items->length) || malformed(field, error);
}

static bool read_array(const ArrowReading *reading, const ArrowField *field, Place place, Value *out) {
    Items items;
    TRY(find_items(field, place, &items, reading->error));
    Value *elements = arena_array(reading->arena, (size_t)items.count, sizeof *elements, reading->error);
    TRY(elements);
    for (int64_t i = 0; i < items.count; i++)
        TRY(arrow_read_value(reading, field->children, items.array, items.first + i, &elements[i]));
    return array_make(field->children->type.id, NULL, elements, (size_t)items.count, reading->arena, out,
                      reading->error);
}

static bool write_nested(const ArrowReading *reading, const ArrowField *field, Place place, Buffer *out);

static bool write_json(const ArrowReading *reading, const ArrowField *field, const struct ArrowArray *array,
                       int64_t row, Buffer *out) {
    Place place;
    TRY(locate(field, array, row, &place, reading->error));
    if (!place.is_null && field->values.encoding >= AS_LIST) return write_nested(reading, field, place, out);
    Value value = {.is_null = place.is_null};
    TRY(place.is_null || read_scalar(reading, field, place, &value));
    return json_write_value(reading->environment, field->type.id, &value, false, out, reading->error);
}

static bool write_entry(const ArrowReading *reading, const ArrowField *entry, const struct ArrowArray *array,
                        int64_t row, Buffer *out) {
    Place place;
    Value key;
    TRY(locate(entry, array, row, &place, reading->error) && (!place.is_null || malformed(entry, reading->error)));
    TRY(arrow_read_value(reading, &entry->children[0], place.array->children[0], place.at, &key));
    TRY(json_write_key(reading->environment, entry->children[0].type.id, &key, out, reading->error));
    buffer_append_char(out, ':');
    return write_json(reading, &entry->children[1], place.array->children[1], place.at, out);
}

static bool write_nested(const ArrowReading *reading, const ArrowField *field, Place place, Buffer *out) {
    ArrowEncoding encoding = field->values.encoding;
    Items items = {.count = (int64_t)field->child_count};
    TRY(encoding == AS_STRUCT || find_items(field, place, &items, reading->error));
    buffer_append_char(out, encoding >= AS_MAP ? '{' : '[');
    for (int64_t i = 0; i < items.count; i++) {
        if (i > 0) buffer_append_char(out, ',');
        if (encoding == AS_STRUCT) {
            json_write_string(text_of(field->children[i].name), out);
            buffer_append_char(out, ':');
            TRY(write_json(reading, &field->children[i], place.array->children[i], place.at, out));
        } else {
            TRY((encoding == AS_MAP ? write_entry : write_json)(reading, field->children, items.array, items.first + i,
                                                                out));
        }
    }
    buffer_append_char(out, encoding >= AS_MAP ? '}' : ']');
    return buffer_check(out, reading->error);
}

static bool read_jsonb(const ArrowReading *reading, const ArrowField *field, Place place, Value *out) {
    Buffer json = {0};
    bool ok = write_nested(reading, field, place, &json) && utf8_validate(buffer_text(&json), reading->error) &&
              json_to_jsonb(buffer_text(&json), reading->arena, &out->text, reading->error);
    buffer_free(&json);
    return ok;
}

bool arrow_read_value(const ArrowReading *reading, const ArrowField *field, const struct ArrowArray *array, int64_t row,
                      Value *out) {
    Place place;
    TRY(locate(field, array, row, &place, reading->error));
    *out = (Value){.is_null = place.is_null};
    if (place.is_null) return true;
    if (field->values.encoding < AS_LIST) return read_scalar(reading, field, place, out);
    return (field->type.id == TYPE_JSONB ? read_jsonb : read_array)(reading, field, place, out);
}
