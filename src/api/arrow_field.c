/* api/arrow_field.c: reads a field of an Arrow schema. */
#include "api/arrow_field.h"

#include <stdlib.h>

#include "types/datetime/timestamp.h"

enum { MOST_DECIMAL_DIGITS = 38, MOST_DEPTH = 32 };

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
    {"+l", TYPE_JSONB, AS_LIST, 4},
    {"+L", TYPE_JSONB, AS_LIST, 8},
    {"+vl", TYPE_JSONB, AS_LIST_VIEW, 4},
    {"+vL", TYPE_JSONB, AS_LIST_VIEW, 8},
    {"+w:", TYPE_JSONB, AS_FIXED_LIST},
    {"+m", TYPE_JSONB, AS_MAP, 4},
    {"+s", TYPE_JSONB, AS_STRUCT},
    TIME_UNITS("tt", "", TYPE_TIME, 4),
    TIME_UNITS("ts", ":", TYPE_TIMESTAMP, 8),
    TIME_UNITS("tD", "", TYPE_INTERVAL, 8),
};

static bool read_decimal(const char *text, ArrowType *out, int32_t *modifier) {
    char *end;
    long precision = strtol(text, &end, 10), scale = *end == ',' ? strtol(end + 1, &end, 10) : -1;
    long bits = *end == ',' ? strtol(end + 1, &end, 10) : 128;
    TRY(*end == '\0' && (bits == 32 || bits == 64 || bits == 128));
    TRY(precision > 0 && precision <= MOST_DECIMAL_DIGITS && scale >= 0 && scale <= MOST_DECIMAL_DIGITS);
    out->width = (size_t)bits / 8;
    *modifier = numeric_modifier((int)precision, (int)scale);
    return true;
}

static bool read_format(const char *format, ArrowType *out, int32_t *modifier) {
    for (size_t i = 0; format != NULL && i < COUNT_OF(arrow_types); i++) {
        *out = arrow_types[i];
        if (!text_ends_with(text_of(out->format), ":")) {
            if (string_equal(format, out->format)) return true;
        } else if (text_starts_with(text_of(format), out->format)) {
            const char *rest = format + strlen(out->format);
            if (out->type == TYPE_TIMESTAMP && *rest != '\0') out->type = TYPE_TIMESTAMPTZ;
            if (out->width == 0) out->width = strtoul(rest, NULL, 10);
            return out->type == TYPE_NUMERIC ? read_decimal(rest, out, modifier) : out->width <= TEXT_MAX_LENGTH;
        }
    }
    return false;
}

static bool is_index(const ArrowType *type) {
    return type->format[1] == '\0' && (type->encoding == AS_SIGNED || type->encoding == AS_UNSIGNED);
}

static bool has_due_children(const struct ArrowSchema *schema, ArrowEncoding encoding) {
    if (encoding < AS_LIST) return true;
    TRY(encoding == AS_STRUCT ? schema->n_children >= 0 : schema->n_children == 1);
    for (int64_t i = 0; i < schema->n_children; i++) TRY(schema->children != NULL && schema->children[i] != NULL);
    return true;
}

static bool unsupported(const ArrowField *field, const char *format, Error *error) {
    return error_set(error, SQLSTATE_NOT_SUPPORTED, "column \"%s\" has the unsupported Arrow type \"%s\"",
                     field->column, format != NULL ? format : "");
}

static bool read_field(const struct ArrowSchema *schema, int depth, Arena *arena, ArrowField *field, Error *error) {
    const struct ArrowSchema *values = schema->dictionary != NULL ? schema->dictionary : schema;
    int32_t modifier = -1;
    field->name = schema->name != NULL ? schema->name : "";
    if (depth > MOST_DEPTH)
        return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "column \"%s\" nests more than %d Arrow types", field->column,
                         MOST_DEPTH);
    if (values != schema && !(read_format(schema->format, &field->index, &modifier) && is_index(&field->index)))
        return unsupported(field, schema->format, error);
    if (!read_format(values->format, &field->values, &modifier) || values->dictionary != NULL ||
        !has_due_children(values, field->values.encoding))
        return unsupported(field, values->format, error);
    field->type = (Type){field->values.type, modifier};
    ArrowEncoding encoding = field->values.encoding;
    if (encoding < AS_LIST) return true;

    field->child_count = (size_t)values->n_children;
    TRY(field->children = arena_array(arena, field->child_count, sizeof *field->children, error));
    for (size_t i = 0; i < field->child_count; i++) {
        field->children[i].column = field->column;
        TRY(read_field(values->children[i], depth + 1, arena, &field->children[i], error));
    }
    const ArrowField *item = field->children;
    if (encoding == AS_MAP && (item->values.encoding != AS_STRUCT || item->child_count != 2))
        return unsupported(field, values->format, error);
    if (encoding < AS_MAP && item->values.encoding < AS_LIST)
        field->type = (Type){ARRAY_OF(item->type.id), item->type.modifier};
    return true;
}

bool arrow_read_field(const struct ArrowSchema *schema, Arena *arena, ArrowField *out, Error *error) {
    if (schema == NULL || schema->name == NULL || schema->name[0] == '\0')
        return error_set(error, SQLSTATE_INVALID_NAME, "a column of the Arrow stream has no name");
    *out = (ArrowField){.column = schema->name};
    return read_field(schema, 0, arena, out, error);
}
