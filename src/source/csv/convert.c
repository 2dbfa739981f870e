#include "source/csv/convert.h"

#include "source/csv/spelling.h"
#include "types/datetime/calendar.h"
#include "types/numeric.h"

/* The usual case: -?digits[.digits] with no leading zero, short enough for 64 bits. */
static inline bool read_plain_number(Text text, char mark, int64_t *coefficient, int *scale) {
    const char *at = text.data + (text.data[0] == '-'), *end = text.data + text.length, *start = at;
    if (end - at > NUMERIC_SMALL_DIGITS) return false;
    int64_t value = 0;
    for (; at < end && ascii_is_digit(*at); at++) value = value * 10 + (*at - '0');
    if (at == start || (*start == '0' && at - start > 1)) return false;
    *scale = 0;
    if (at < end && *at == mark) {
        for (at++; at < end && ascii_is_digit(*at); at++, ++*scale) value = value * 10 + (*at - '0');
    }
    *coefficient = text.data[0] == '-' ? -value : value;
    return at == end;
}

static inline bool read_plain_decimal(const CsvConverter *converter, Text text, int64_t *coefficient, int *scale) {
    unsigned decimals = converter->style.decimals;
    TRY(read_plain_number(text, decimals == CSV_DECIMAL_COMMA ? ',' : '.', coefficient, scale));
    return *scale != 3 || decimals == CSV_DECIMAL_POINT || decimals == CSV_DECIMAL_COMMA;
}

/* Takes a value that has no more decimals than the type, and is not too big for it. */
static inline bool read_plain_numeric(const CsvConverter *converter, Text text, Numeric *out) {
    int64_t coefficient;
    int scale;
    TRY(read_plain_decimal(converter, text, &coefficient, &scale));
    *out = numeric_small(coefficient, scale);
    if (converter->type.modifier == -1) return true;
    int precision = MIN(numeric_modifier_precision(converter->type.modifier), NUMERIC_SMALL_DIGITS);
    int wanted = numeric_modifier_scale(converter->type.modifier);
    TRY(wanted >= scale && wanted <= precision);
    int64_t limit = numeric_powers_of_ten[precision - (wanted - scale)];
    TRY(coefficient < limit && coefficient > -limit);
    *out = numeric_small(coefficient * numeric_powers_of_ten[wanted - scale], wanted);
    return true;
}

/* Both operands are exact, so the quotient is rounded as it should be. */
static inline bool read_plain_float(const CsvConverter *converter, Text text, double *out) {
    int64_t coefficient;
    int scale;
    TRY(read_plain_decimal(converter, text, &coefficient, &scale) && text.length <= 15 && coefficient != 0);
    *out = (double)coefficient / (double)numeric_powers_of_ten[scale];
    return true;
}

/* Negative unless both are digits. */
static inline int two_digits(const char *at) {
    return ascii_is_digit(at[0]) && ascii_is_digit(at[1]) ? (at[0] - '0') * 10 + at[1] - '0' : -10000;
}

/* 2024-01-31 */
static inline bool read_plain_date(const char *at, int64_t *days) {
    CivilDate date = {two_digits(at) * 100 + two_digits(at + 2), two_digits(at + 5), two_digits(at + 8)};
    TRY(at[4] == '-' && at[7] == '-' && date.year > 0 && date.month >= 1 && date.month <= 12 && date.day >= 1);
    TRY(date.day <= 28 || calendar_date_is_valid(date));
    *days = calendar_days(date.year, date.month, date.day);
    return true;
}

/* 2024-01-31 14:30:05 */
static inline bool read_plain_timestamp(const char *at, int64_t *micros) {
    unsigned hour = (unsigned)two_digits(at + 11), minute = (unsigned)two_digits(at + 14);
    unsigned second = (unsigned)two_digits(at + 17);
    TRY((at[10] == ' ' || at[10] == 'T') && at[13] == ':' && at[16] == ':' && hour < 24 && minute < 60 && second < 60);
    TRY(read_plain_date(at, micros));
    *micros = *micros * MICROS_PER_DAY + ((hour * 60 + minute) * 60 + second) * MICROS_PER_SECOND;
    return true;
}

bool csv_convert_plain(const CsvConverter *converter, Text text, Vector *vector, size_t row) {
    int scale;
    TRY(text.length > 0);
    vector->nulls[row] = false;
    switch (converter->type.id) {
    case TYPE_INT8: return read_plain_number(text, '\0', &vector->ints[row], &scale);
    case TYPE_INT4: return text.length <= 9 && read_plain_number(text, '\0', &vector->ints[row], &scale);
    case TYPE_INT2: return text.length <= 4 && read_plain_number(text, '\0', &vector->ints[row], &scale);
    case TYPE_NUMERIC: return read_plain_numeric(converter, text, &vector->numerics[row]);
    case TYPE_FLOAT8: return read_plain_float(converter, text, &vector->floats[row]);
    case TYPE_DATE: return text.length == 10 && read_plain_date(text.data, &vector->ints[row]);
    case TYPE_TIMESTAMP: return text.length == 19 && read_plain_timestamp(text.data, &vector->ints[row]);
    default: return false;
    }
}

static bool parse(const CsvConverter *converter, Text text, Arena *arena, Value *out, Error *error) {
    return value_parse(converter->environment, converter->type, text, arena, out, error) &&
           value_keep(converter->type.id, arena, out, error);
}

static bool convert_number(const CsvConverter *converter, Text text, Arena *arena, Value *out, Error *error) {
    CsvNumber point, comma;
    unsigned decimals = converter->style.decimals;
    bool has_point = (decimals & CSV_DECIMAL_POINT) != 0 && csv_spell_number(text, CSV_DECIMAL_POINT, &point);
    bool has_comma = (decimals & CSV_DECIMAL_COMMA) != 0 && csv_spell_number(text, CSV_DECIMAL_COMMA, &comma);
    if (has_point && has_comma && point.length != comma.length) {
        error_write(error, 0, SQLSTATE_INVALID_TEXT,
                    "\"%.*s\" is ambiguous: its mark may set off decimals or thousands", TEXT_ARGS(text));
        return error_hint(error, "Name the decimal mark: attach it WITH (decimal '.') or WITH (decimal ',').");
    }
    if (!has_point && !has_comma) {
        /* SQL's own spellings, such as NaN, but never a point that the file does not use for decimals. */
        bool is_misread = decimals == CSV_DECIMAL_COMMA && memchr(text.data, '.', text.length) != NULL;
        if (converter->is_inferred || is_misread) return value_invalid_text(converter->type.id, text, error);
        return parse(converter, text, arena, out, error);
    }
    const CsvNumber *number = has_point ? &point : &comma;
    if (number->is_code && converter->is_inferred) return value_invalid_text(converter->type.id, text, error);
    return parse(converter, (Text){number->plain, number->length}, arena, out, error);
}

static bool store_moment(const CsvConverter *converter, CsvMoment moment, Arena *arena, Value *out, Error *error) {
    TypeId type = converter->type.id;
    *out = value_int(type == TYPE_DATE ? moment.days : moment.days * MICROS_PER_DAY + moment.micros);
    if (type == TYPE_TIMESTAMPTZ && !moment.has_offset) {
        Environment iso = {0};
        Buffer local = {0};
        bool is_parsed = value_format(&iso, TYPE_TIMESTAMP, out, &local, error) && buffer_check(&local, error) &&
                         parse(converter, buffer_text(&local), arena, out, error);
        buffer_free(&local);
        return is_parsed;
    }
    if (type == TYPE_TIMESTAMPTZ) out->integer -= moment.offset * MICROS_PER_SECOND;
    return value_modify(converter->type, false, arena, out, error);
}

/* Whether PostgreSQL reads it alike under every DateStyle. */
static bool is_free_of_order(Text text) {
    size_t digits = 0;
    while (digits < text.length && ascii_is_digit(text.data[digits])) digits++;
    return digits == 0 || digits >= 4;
}

static bool convert_moment(const CsvConverter *converter, Text text, Arena *arena, Value *out, Error *error) {
    CsvMoment moment = {0}, other;
    bool is_found = false, starts_with_year = text.length > 4 && text.data[4] == '-' && is_free_of_order(text);
    for (unsigned order = CSV_DAY_FIRST; order <= CSV_YEAR_FIRST && !(is_found && starts_with_year); order <<= 1) {
        if ((converter->style.orders & order) == 0) continue;
        if (!csv_spell_moment(text, order, converter->is_order_stated, &other)) continue;
        if (is_found && other.days != moment.days) {
            error_write(error, 0, SQLSTATE_INVALID_DATETIME_FORMAT,
                        "\"%.*s\" is ambiguous: the day or the month may come first", TEXT_ARGS(text));
            return error_hint(error, "Attach it WITH (date_order 'dmy') or WITH (date_order 'mdy').");
        }
        moment = other;
        is_found = true;
    }
    TypeId type = converter->type.id;
    bool is_exact = (type != TYPE_DATE || !moment.has_time) && moment.has_offset == (type == TYPE_TIMESTAMPTZ);
    if (is_found && (is_exact || !converter->is_inferred)) return store_moment(converter, moment, arena, out, error);
    if (!converter->is_inferred && is_free_of_order(text)) return parse(converter, text, arena, out, error);
    return error_set(error, SQLSTATE_INVALID_DATETIME_FORMAT, "invalid input syntax for type %s: \"%.*s\"",
                     type_name(type), TEXT_ARGS(text));
}

static bool convert_value(const CsvConverter *converter, Text text, Arena *arena, Value *out, Error *error) {
    TypeId type = converter->type.id;
    if (csv_type_is_number(type)) return convert_number(converter, text, arena, out, error);
    if (csv_type_is_moment(type)) {
        return convert_moment(converter, text, arena, out, error);
    }
    if (type == TYPE_BOOL && converter->is_inferred && !csv_is_boolean(text))
        return value_invalid_text(type, text, error);
    return parse(converter, text, arena, out, error);
}

bool csv_convert(const CsvConverter *converter, Text text, Arena *arena, Vector *vector, size_t row, Error *error) {
    TypeId type = converter->type.id;
    vector->nulls[row] = false;
    if (!type_is_string(type)) {
        Text trimmed = csv_trim(text);
        vector->nulls[row] = trimmed.length == 0;
        if (trimmed.length == 0) return true;
        if (type != TYPE_JSON) text = trimmed;
    }
    Value value = {0};
    TRY(convert_value(converter, text, arena, &value, error));
    vector_set(vector, row, &value);
    return true;
}
