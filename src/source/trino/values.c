/* source/trino/values.c: the traits of a column are:
 *     type=foreign    Weir lacks the type, so it reads as text: a map or a row as JSON
 *     type=tinyint    it reads as smallint, but would overflow sooner
 *     nanoseconds     a time with more than six decimals, which is rounded when it is read
 */
#include "source/trino/values.h"

#include <stdlib.h>

#include "source/settings.h"
#include "types/container/array.h"
#include "types/json/json.h"

enum { MICROSECOND_DIGITS = 6, LONGEST_VARCHAR = 10485760, BITS_PER_BASE64_DIGIT = 6 };

/* As in "decimal(10,2)" or "timestamp(3) with time zone". */
typedef struct Spelling {
    Text name;
    long size, scale; /* -1 if not given */
    bool has_zone;
} Spelling;

static Spelling read_spelling(const char *text) {
    Spelling spelling = {{text, strcspn(text, "() ")}, -1, -1, strstr(text, " with time zone") != NULL};
    char *at = (char *)text + spelling.name.length;
    if (*at == '(') spelling.size = strtol(at + 1, &at, 10);
    if (*at == ',') spelling.scale = strtol(at + 1, &at, 10);
    return spelling;
}

static Type scalar_type(Spelling spelling) {
    static const struct {
        const char *name;
        TypeId id;
    } types[] = {
        {"boolean", TYPE_BOOL},    {"tinyint", TYPE_INT2}, {"smallint", TYPE_INT2}, {"integer", TYPE_INT4},
        {"bigint", TYPE_INT8},     {"real", TYPE_FLOAT4},  {"double", TYPE_FLOAT8}, {"decimal", TYPE_NUMERIC},
        {"varchar", TYPE_TEXT},    {"char", TYPE_BPCHAR},  {"json", TYPE_JSON},     {"uuid", TYPE_UUID},
        {"varbinary", TYPE_BYTEA}, {"date", TYPE_DATE},    {"time", TYPE_TIME},     {"timestamp", TYPE_TIMESTAMP},
    };
    Type type = type_of(TYPE_NONE);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (text_is(spelling.name, types[i].name)) type.id = types[i].id;
    }
    if (type.id == TYPE_NUMERIC && spelling.scale >= 0) {
        type.modifier = numeric_modifier((int)spelling.size, (int)spelling.scale);
    } else if (type_is_string(type.id)) {
        if (spelling.size < 1 || spelling.size > LONGEST_VARCHAR) return type;
        type = (Type){type.id == TYPE_TEXT ? TYPE_VARCHAR : TYPE_BPCHAR, length_modifier((int)spelling.size)};
    } else if (type.id == TYPE_TIME || type.id == TYPE_TIMESTAMP) {
        if (spelling.has_zone) type.id = type.id == TYPE_TIME ? TYPE_TIMETZ : TYPE_TIMESTAMPTZ;
        if (spelling.size < MICROSECOND_DIGITS) type.modifier = (int32_t)spelling.size;
    }
    return type;
}

bool trino_set_type(Description *description, TableColumn *column) {
    bool is_array = text_starts_with(text_of(column->remote_type), "array(");
    Spelling spelling = read_spelling(column->remote_type + (is_array ? strlen("array(") : 0));
    column->type = scalar_type(spelling);
    TypeId id = column->type.id;
    /* An element's zone would come by its name, which leaves an hour of each year ambiguous. */
    if (id == TYPE_NONE || (is_array && spelling.has_zone) ||
        settings_column_type(description->source, description->table->name, column->name) != NULL) {
        column->type = type_of(TYPE_TEXT);
        return describe_trait(description, &column->traits, "type=foreign");
    }
    if (is_array) column->type.id = ARRAY_OF(id);
    if (text_is(spelling.name, "tinyint")) return describe_trait(description, &column->traits, "type=tinyint");
    return id < TYPE_TIME || id > TYPE_TIMESTAMPTZ || spelling.size <= MICROSECOND_DIGITS ||
           describe_trait(description, &column->traits, "nanoseconds");
}

static bool read_base64(Text text, Arena *arena, Value *out, Error *error) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *bytes = arena_bytes(arena, text.length, error);
    TRY(bytes);
    size_t length = 0;
    for (size_t i = 0, bits = 0, held = 0; i < text.length && text.data[i] != '='; i++) {
        const char *digit = memchr(digits, text.data[i], sizeof digits - 1);
        if (digit == NULL) return value_invalid_text(TYPE_BYTEA, text, error);
        bits = bits << BITS_PER_BASE64_DIGIT | (size_t)(digit - digits);
        held += BITS_PER_BASE64_DIGIT;
        if (held >= 8) bytes[length++] = (char)(bits >> (held -= 8));
    }
    *out = value_text((Text){bytes, length});
    return true;
}

/* Trino has a year 0, which is 1 BC, and gives a sign to the years beyond 0 to 9999. */
static bool respell_year(Text *text, Arena *arena, Error *error) {
    if (text_starts_with(*text, "+")) *text = text_slice(*text, 1, text->length);
    if (!text_starts_with(*text, "-") && !text_starts_with(*text, "0000-")) return true;
    size_t end = text->data[0] == '-';
    int64_t year = 0;
    while (end < text->length && ascii_is_digit(text->data[end]) && year < INT32_MAX)
        year = year * 10 + (text->data[end++] - '0');
    const char *spelled =
        arena_printf(arena, error, "%04ld%.*s BC", (long)year + 1, TEXT_ARGS(text_slice(*text, end, text->length)));
    TRY(spelled);
    *text = text_of(spelled);
    return true;
}

static bool read_array(Environment *environment, Type type, Text json, Arena *arena, Value *out, Error *error) {
    if (json_kind(json) != JSON_ARRAY) return value_invalid_text(type.id, json, error);
    type.id = type_element(type.id);
    JsonMembers members = {0};
    TRY(json_members(json, arena, &members, error));
    Value *elements = arena_array(arena, members.count + 1, sizeof *elements, error);
    TRY(elements);
    for (size_t i = 0; i < members.count; i++)
        TRY(trino_read_value(environment, type, members.items[i].value, arena, &elements[i], error));
    return array_make(type.id, NULL, elements, members.count, arena, out, error);
}

bool trino_read_value(Environment *environment, Type type, Text json, Arena *arena, Value *out, Error *error) {
    JsonKind kind = json_kind(json);
    *out = (Value){.is_null = kind == JSON_NULL};
    if (out->is_null) return true;
    if (type_is_array(type.id)) return read_array(environment, type, json, arena, out, error);
    Text text = json;
    if (kind == JSON_STRING) TRY(json_unescape(json, arena, &text, error));
    if (type.id == TYPE_BYTEA) return read_base64(text, arena, out, error);
    if (type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP || type.id == TYPE_TIMESTAMPTZ)
        TRY(respell_year(&text, arena, error));
    TRY(value_parse(environment, type, text, arena, out, error));
    return type_storage(type.id) != STORAGE_TEXT || value_keep(type.id, arena, out, error);
}
