/* odbc/to_c.c: ODBC's conversions from SQL to C. */
#include "odbc/to_c.h"

#include <float.h>
#include <math.h>

#include "base/utf8.h"
#include "odbc/diagnostics.h"
#include "odbc/literals.h"

static inline void give_length(const Target *target, size_t length) {
    if (target->binding.indicator != NULL) memcpy(target->binding.indicator, &(SQLLEN){0}, sizeof(SQLLEN));
    if (target->binding.length != NULL) memcpy(target->binding.length, &(SQLLEN){(SQLLEN)length}, sizeof(SQLLEN));
}

static inline bool give_sized(const Target *target, const void *value, size_t size) {
    if (target->binding.data != NULL) memcpy(target->binding.data, value, size);
    give_length(target, size);
    return true;
}

static bool give(const Target *target, const void *value) { return give_sized(target, value, target->type->size); }

static bool out_of_range(Error *error) {
    return error_set(error, ODBC_OUT_OF_RANGE, "the value is out of range for the application's buffer");
}

static bool check_literal(LiteralStatus status, Text value, const char *overflow_state, Error *error) {
    if (status == LITERAL_OK) return true;
    int shown = (int)utf8_clip(value, 40);
    if (status == LITERAL_OVERFLOW)
        return error_set(error, overflow_state, "\"%.*s\" is out of range for the C type", shown, value.data);
    return error_set(error, ODBC_BAD_CHARACTER_VALUE, "\"%.*s\" is not a value of the C type", shown, value.data);
}

static void warn_if_cut(Handle *handle, bool cut) {
    if (cut) diagnostics_add(handle, ODBC_FRACTION_TRUNCATED, "fractional truncation");
}

static bool give_integer(Int128 value, const Target *target, Error *error) {
    const CType *type = target->type;
    Int128 limit = (Int128)1 << (type->kind == VALUE_BIT ? 1 : 8 * type->size - !type->is_unsigned);
    if (value >= limit || value < (type->is_unsigned ? 0 : -limit)) return out_of_range(error);
    odbc_write_integer(target->binding.data, type->size, (int64_t)value);
    give_length(target, type->size);
    return true;
}

static bool give_float(double value, const Target *target, Error *error) {
    if (target->type->size == sizeof value) return give_sized(target, &value, sizeof value);
    if (isfinite(value) && fabs(value) > FLT_MAX) return out_of_range(error);
    return give(target, &(float){(float)value});
}

static bool give_numeric(Decimal number, const Target *target, Error *error) {
    Uint128 limit = 1;
    for (int i = 0; i < target->precision && i < 38; i++) limit *= 10;
    if (number.magnitude >= limit) return out_of_range(error);
    SQL_NUMERIC_STRUCT out = {(SQLCHAR)target->precision, (SQLSCHAR)target->scale, !number.negative};
    for (int i = 0; i < SQL_MAX_NUMERIC_LEN; i++) out.val[i] = (SQLCHAR)(number.magnitude >> 8 * i);
    return give(target, &out);
}

static bool convert_number(Handle *handle, Text value, const Target *target, Error *error) {
    ValueKind to = target->type->kind;
    if (to == VALUE_FLOAT) {
        double number = 0;
        TRY(check_literal(literal_read_float(value, &number), value, ODBC_OUT_OF_RANGE, error));
        return give_float(number, target, error);
    }
    Decimal number = {0};
    TRY(check_literal(literal_read_decimal(value, to == VALUE_DECIMAL ? target->scale : 0, &number), value,
                      ODBC_OUT_OF_RANGE, error));
    if (to == VALUE_BIT && number.negative && number.inexact) return out_of_range(error);
    Int128 whole = number.negative ? -(Int128)number.magnitude : (Int128)number.magnitude;
    TRY(to == VALUE_DECIMAL ? give_numeric(number, target, error) : give_integer(whole, target, error));
    warn_if_cut(handle, number.inexact);
    return true;
}

static bool convert_moment(Handle *handle, Text value, const Target *target, Error *error) {
    Moment moment;
    SQL_TIMESTAMP_STRUCT *at = &moment.at;
    ValueKind to = target->type->kind;
    LiteralStatus status = literal_read_moment(value, &moment);
    if (status == LITERAL_OK && ((to == VALUE_DATE && !moment.has_date) || (to == VALUE_TIME && !moment.has_time)))
        status = LITERAL_INVALID;
    TRY(check_literal(status, value, ODBC_DATETIME_OVERFLOW, error));
    if (to == VALUE_TIMESTAMP) {
        if (!moment.has_date) literal_set_today(at);
        return give(target, at);
    }
    warn_if_cut(handle,
                at->fraction != 0 || (to == VALUE_DATE && (at->hour != 0 || at->minute != 0 || at->second != 0)));
    if (to == VALUE_DATE) return give(target, &(SQL_DATE_STRUCT){at->year, at->month, at->day});
    return give(target, &(SQL_TIME_STRUCT){at->hour, at->minute, at->second});
}

static bool convert_interval(Handle *handle, Text value, const Target *target, Error *error) {
    /* Each field in months or in microseconds. */
    static const int64_t units[INTERVAL_FIELDS] = {12, 1, 86400000000, 3600000000, 60000000, 1000000};
    int64_t months;
    Int128 microseconds, limit = 1;
    TRY(check_literal(literal_read_interval(value, &months, &microseconds), value, ODBC_INTERVAL_OVERFLOW, error));
    FieldRange range = literal_interval_range(target->c_type);
    bool of_months = range.first < INTERVAL_FIRST_OF_DAY;
    Int128 rest = of_months ? months : microseconds;
    SQL_INTERVAL_STRUCT out = {(SQLINTERVAL)(target->c_type - SQL_INTERVAL_YEAR + SQL_IS_YEAR),
                               (SQLSMALLINT)(rest < 0)};
    if (rest < 0) rest = -rest;
    for (int i = 0; i < target->leading_precision && i < 9; i++) limit *= 10;
    if (rest / units[range.first] >= limit || (!of_months && months != 0))
        return error_set(error, ODBC_INTERVAL_OVERFLOW, "the interval does not fit the fields of the C type");
    for (int field = range.first; field <= range.last; field++) {
        *literal_interval_field(&out, field) = (SQLUINTEGER)(rest / units[field]);
        rest %= units[field];
    }
    if (range.last == INTERVAL_FIELDS - 1) {
        int64_t nanoseconds = (int64_t)rest * 1000, unit = 1;
        for (int digits = MAX(target->precision, 0); digits < 9; digits++) unit *= 10;
        out.intval.day_second.fraction = (SQLUINTEGER)(nanoseconds / unit);
        rest = nanoseconds % unit;
    }
    warn_if_cut(handle, rest != 0 || (of_months && microseconds != 0));
    return give(target, &out);
}

/* ODBC's timestamps have no zone, so the text of a timestamptz loses its offset. */
static Text without_offset(Text timestamp) {
    const char *clock = memchr(timestamp.data, ':', timestamp.length);
    if (clock == NULL || text_ends_with(timestamp, " BC")) return timestamp;
    for (size_t i = (size_t)(clock - timestamp.data); i < timestamp.length; i++)
        if (timestamp.data[i] == '+' || timestamp.data[i] == '-') return (Text){timestamp.data, i};
    return timestamp;
}

/* The bytes that the application is to get. A conversion is kept for the pieces that follow. */
static bool encode(Text *value, ValueKind kind, SQLSMALLINT c_type, Piece *piece, Error *error) {
    bool as_hex = kind == VALUE_BINARY && c_type != SQL_C_BINARY;
    if (!as_hex && c_type != SQL_C_WCHAR) return true;
    if (!piece->started) {
        buffer_clear(&piece->converted);
        if (as_hex && c_type == SQL_C_CHAR) {
            literal_append_hex(&piece->converted, *value);
        } else if (as_hex) {
            Buffer hex = {0};
            literal_append_hex(&hex, *value);
            odbc_append_utf16(&piece->converted, buffer_text(&hex));
            if (hex.failure != NULL) piece->converted.failure = hex.failure;
            buffer_free(&hex);
        } else {
            odbc_append_utf16(&piece->converted, *value);
        }
    }
    *value = buffer_text(&piece->converted);
    return piece->converted.failure == NULL || buffer_check(&piece->converted, error);
}

/* How many characters of a number or a date must fit: only a fraction may be cut. */
static size_t essential_length(Text value, ValueKind kind) {
    if (kind == VALUE_TEXT || kind == VALUE_BINARY || kind == VALUE_INTERVAL) return 0;
    const char *point = memchr(value.data, '.', value.length);
    return point != NULL && memchr(value.data, 'e', value.length) == NULL ? (size_t)(point - value.data) : value.length;
}

static bool convert_string(Handle *handle, Text value, ValueKind kind, const Target *target, Piece *piece,
                           Error *error) {
    if (kind == VALUE_TIMESTAMP) value = without_offset(value);
    size_t terminator = target->c_type == SQL_C_WCHAR ? sizeof(SQLWCHAR) : target->c_type == SQL_C_CHAR;
    size_t unit = MAX(terminator, 1), capacity = target->binding.data != NULL ? (size_t)MAX(target->capacity, 0) : 0;
    size_t room = capacity >= terminator ? (capacity - terminator) & ~(unit - 1) : 0;
    if (room > 0 && room < value.length * unit && !piece->started && room < essential_length(value, kind) * unit)
        return out_of_range(error);
    TRY(encode(&value, kind, target->c_type, piece, error));
    size_t left = value.length - piece->offset, count = MIN(left, room);
    char *to = target->binding.data;
    if (count > 0) memcpy(to, value.data + piece->offset, count);
    if (terminator > 0 && capacity >= terminator) odbc_write_integer(to + count, terminator, 0);
    give_length(target, left);
    piece->offset += count;
    piece->started = true;
    piece->finished = count == left;
    if (count < left && to != NULL) diagnostics_add(handle, ODBC_TRUNCATED, "string data, right truncated");
    return true;
}

static bool is_convertible(ValueKind from, ValueKind to) {
    if (from == VALUE_TEXT || from == to) return true;
    if (value_is_number(from)) return value_is_number(to);
    return value_datetime_converts(from, to);
}

static bool convert_fixed(Handle *handle, Text value, ValueKind kind, const Target *target, Error *error) {
    ValueKind to = target->type->kind;
    if (!is_convertible(kind, to))
        return error_set(error, ODBC_RESTRICTED_TYPE, "the column does not convert to C type %d", target->c_type);
    if (value_is_number(to)) return convert_number(handle, value, target, error);
    if (value_is_datetime(to)) return convert_moment(handle, value, target, error);
    if (to == VALUE_INTERVAL) return convert_interval(handle, value, target, error);
    SQLGUID guid;
    return check_literal(literal_read_guid(value, &guid), value, ODBC_OUT_OF_RANGE, error) && give(target, &guid);
}

bool to_c_value(Handle *handle, Text value, ValueKind kind, const Target *target, Piece *piece, Error *error) {
    if (value.data == NULL) {
        if (target->binding.indicator == NULL)
            return error_set(error, ODBC_INDICATOR_REQUIRED, "the value is NULL, and no indicator was given");
        odbc_write_integer(target->binding.indicator, sizeof(SQLLEN), SQL_NULL_DATA);
    } else if (target->type->size == 0) {
        return convert_string(handle, value, kind, target, piece, error);
    } else {
        TRY(convert_fixed(handle, value, kind, target, error));
    }
    piece->finished = true;
    return true;
}

/* ---- Shortcuts ---- */

/* The quotient of two exact doubles is the double nearest to the decimal. */
static bool read_decimal_as_double(weir_stmt *row, int column, double *out) {
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const int64_t most = INT64_C(1) << DBL_MANT_DIG;
    int64_t coefficient;
    int scale;
    TRY(weir_column_decimal(row, column, &coefficient, &scale) == WEIR_OK);
    TRY(coefficient <= most && coefficient >= -most && (size_t)scale < COUNT_OF(powers));
    *out = (double)coefficient / powers[scale];
    return true;
}

static bool give_moment_directly(weir_stmt *row, int column, const Target *target) {
    WeirDateTime at;
    TRY(weir_column_datetime(row, column, &at) == WEIR_OK && at.year >= 1 && at.year <= INT16_MAX);
    SQL_DATE_STRUCT date = {(SQLSMALLINT)at.year, (SQLUSMALLINT)at.month, (SQLUSMALLINT)at.day};
    if (target->type->kind == VALUE_DATE) return give_sized(target, &date, sizeof date);
    SQL_TIMESTAMP_STRUCT stamp = {date.year,
                                  date.month,
                                  date.day,
                                  (SQLUSMALLINT)at.hour,
                                  (SQLUSMALLINT)at.minute,
                                  (SQLUSMALLINT)at.second,
                                  (SQLUINTEGER)at.microsecond * 1000};
    return give_sized(target, &stamp, sizeof stamp);
}

bool to_c_directly(weir_stmt *row, int column, ValueKind kind, const Target *target) {
    ValueKind to = target->type->kind;
    TRY(target->type->size != 0 && !weir_column_is_null(row, column));
    Error ignored;
    double real;
    switch (kind) {
    case VALUE_INTEGER: return to == kind && give_integer(weir_column_int64(row, column), target, &ignored);
    case VALUE_FLOAT: return to == kind && give_float(weir_column_double(row, column), target, &ignored);
    case VALUE_DECIMAL:
        return to == VALUE_FLOAT && read_decimal_as_double(row, column, &real) && give_float(real, target, &ignored);
    case VALUE_DATE:
    case VALUE_TIMESTAMP: return (to == kind || to == VALUE_TIMESTAMP) && give_moment_directly(row, column, target);
    default: return false;
    }
}
