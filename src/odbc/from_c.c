/* odbc/from_c.c: ODBC's conversions from C to SQL. Weir itself checks that the text fits the SQL type. */
#include "odbc/from_c.h"

#include "odbc/literals.h"
#include "odbc/odbc_strings.h"

static ValueKind target_kind(const SqlType *target) {
    return target->cast == NULL ? VALUE_TEXT : odbc_c_type(target->default_c_type)->kind;
}

static bool is_numeric_target(const SqlType *target) {
    return target->code == SQL_NUMERIC || target->code == SQL_DECIMAL || value_is_number(target_kind(target));
}

static bool is_convertible(ValueKind from, const SqlType *target) {
    if (from == VALUE_TEXT || from == VALUE_BINARY || target->cast == NULL) return true;
    ValueKind to = target_kind(target);
    if (value_is_number(from)) return is_numeric_target(target);
    return from == to || value_datetime_converts(from, to);
}

static bool append_text(Buffer *out, CValue value, Error *error) {
    bool wide = value.c_type == SQL_C_WCHAR;
    if (target_kind(value.target) == VALUE_BINARY) buffer_append_string(out, "\\x");
    if (wide && value.length > 0) value.length /= (SQLLEN)sizeof(SQLWCHAR);
    return odbc_string_append(out, (StringIn){value.data, value.length, wide}, error);
}

static bool append_binary(Buffer *out, CValue value, Error *error) {
    if (value.length < 0) return error_set(error, ODBC_BAD_LENGTH, "a binary parameter needs a length");
    if (target_kind(value.target) != VALUE_BINARY) return append_text(out, value, error);
    buffer_append_string(out, "\\x");
    literal_append_hex(out, (Text){value.data, (size_t)value.length});
    return true;
}

static void append_integer(Buffer *out, const void *data, const CType *type) {
    int64_t value = odbc_read_integer(data, type->size);
    if (type->is_unsigned)
        literal_append_decimal(out, (uint64_t)value & UINT64_MAX >> (64 - 8 * type->size), 0);
    else
        buffer_append_int(out, value);
}

static void append_numeric(Buffer *out, CValue value) {
    const SQL_NUMERIC_STRUCT *number = value.data;
    Uint128 magnitude = 0;
    for (int i = SQL_MAX_NUMERIC_LEN; i-- > 0;) magnitude = magnitude << 8 | number->val[i];
    if (number->sign == 0) buffer_append_char(out, '-');
    /* The reference takes the scale from the descriptor, but many applications set only the structure's. */
    literal_append_decimal(out, magnitude, value.scale != 0 ? value.scale : number->scale);
}

static void append_float(Buffer *out, const void *data, size_t size) {
    union {
        float single;
        double whole;
    } number = {.whole = 0};
    memcpy(&number, data, size);
    literal_append_float(out, size == sizeof(float) ? number.single : number.whole, size == sizeof(float));
}

static bool append_datetime(Buffer *out, CValue value, ValueKind from, Error *error) {
    SQL_TIMESTAMP_STRUCT at = {0};
    if (from == VALUE_TIME) {
        literal_set_today(&at);
        memcpy((char *)&at + offsetof(SQL_TIMESTAMP_STRUCT, hour), value.data, sizeof(SQL_TIME_STRUCT));
    } else {
        memcpy(&at, value.data, from == VALUE_DATE ? sizeof(SQL_DATE_STRUCT) : sizeof at);
    }
    ValueKind to = value.target->cast == NULL ? from : target_kind(value.target);
    if (!literal_is_valid(&at, to != VALUE_TIME))
        return error_set(error, ODBC_BAD_DATETIME, "a parameter is not a valid date or time");
    if (to == VALUE_DATE && (at.hour != 0 || at.minute != 0 || at.second != 0 || at.fraction != 0))
        return error_set(error, ODBC_DATETIME_OVERFLOW, "a date parameter has a time of day");
    if (to != VALUE_TIME) buffer_printf(out, "%04d-%02u-%02u", at.year, at.month, at.day);
    if (to == VALUE_TIMESTAMP) buffer_append_char(out, ' ');
    if (to != VALUE_DATE) buffer_printf(out, "%02u:%02u:%02u", at.hour, at.minute, at.second);
    if (at.fraction != 0) buffer_printf(out, ".%09u", (unsigned)at.fraction);
    return true;
}

static void append_guid(Buffer *out, const void *data) {
    SQLGUID guid;
    memcpy(&guid, data, sizeof guid);
    buffer_printf(out, "%08x-%04x-%04x-%02x%02x-", (unsigned)guid.Data1, guid.Data2, guid.Data3, guid.Data4[0],
                  guid.Data4[1]);
    for (size_t i = 2; i < sizeof guid.Data4; i++) buffer_printf(out, "%02x", guid.Data4[i]);
}

static void append_interval(Buffer *out, CValue value) {
    static const char *const units[INTERVAL_FIELDS] = {"years", "months", "days", "hours", "minutes", "seconds"};
    SQL_INTERVAL_STRUCT interval;
    memcpy(&interval, value.data, sizeof interval);
    FieldRange range = literal_interval_range(value.c_type);
    for (int field = range.first; field <= range.last; field++) {
        buffer_printf(out, "%s%u", interval.interval_sign ? "-" : "",
                      (unsigned)*literal_interval_field(&interval, field));
        if (field == INTERVAL_FIELDS - 1)
            buffer_printf(out, ".%0*u", MIN(MAX(value.precision, 1), 9), (unsigned)interval.intval.day_second.fraction);
        buffer_printf(out, " %s%s", units[field], field < range.last ? " " : "");
    }
}

/* An integer type takes a number's whole part. */
static bool drop_fraction(Buffer *out, Error *error) {
    Decimal number;
    TRY(buffer_check(out, error));
    if (literal_read_decimal(buffer_text(out), 0, &number) != LITERAL_OK) return true;
    buffer_clear(out);
    if (number.negative) buffer_append_char(out, '-');
    literal_append_decimal(out, number.magnitude, 0);
    return true;
}

static bool append_value(Buffer *out, CValue value, Error *error) {
    const CType *type = odbc_c_type(value.c_type);
    if (!is_convertible(type->kind, value.target))
        return error_set(error, ODBC_RESTRICTED_TYPE, "C type %d does not convert to %s", value.c_type,
                         value.target->name);
    switch (type->kind) {
    case VALUE_TEXT: return append_text(out, value, error);
    case VALUE_BINARY: return append_binary(out, value, error);
    case VALUE_BIT:
    case VALUE_INTEGER: append_integer(out, value.data, type); return true;
    case VALUE_GUID: append_guid(out, value.data); return true;
    case VALUE_INTERVAL: append_interval(out, value); return true;
    case VALUE_DECIMAL: append_numeric(out, value); break;
    case VALUE_FLOAT: append_float(out, value.data, type->size); break;
    default: return append_datetime(out, value, type->kind, error);
    }
    return target_kind(value.target) != VALUE_INTEGER || drop_fraction(out, error);
}

const char *from_c_text(Arena *arena, CValue value, Error *error) {
    Buffer text = {0};
    if (append_value(&text, value, error)) return buffer_finish_string(&text, arena, error);
    buffer_free(&text);
    return NULL;
}
