/* source/sqlite/functions/key.c: blobs whose byte order is the order of the values that they stand for. */
#include "source/sqlite/functions/bridge.h"
#include "types/datetime/calendar.h"
#include "types/numeric.h"

enum { KEY_MINUS_INFINITY, KEY_NEGATIVE, KEY_ZERO, KEY_POSITIVE, KEY_INFINITY, KEY_NAN };

/* The sign, the power of ten of the first digit, then the digits without trailing zeros. A negative number has all
 * but the sign inverted, and ends in a byte above every digit, so that the shorter of two is the greater. */
static void write_numeric_key(const Numeric *number, Buffer *out) {
    int sign = numeric_sign(number);
    if (sign == 0 || !numeric_is_finite(number)) {
        buffer_append_char(out, numeric_is_nan(number) ? KEY_NAN
                                : sign == 0            ? KEY_ZERO
                                : sign > 0             ? KEY_INFINITY
                                                       : KEY_MINUS_INFINITY);
        return;
    }
    buffer_append_char(out, sign > 0 ? KEY_POSITIVE : KEY_NEGATIVE);
    buffer_append_big_endian(out, (uint64_t)numeric_exponent(number) + NUMERIC_MAX_SCALE, sizeof(uint32_t));
    size_t first = out->length, kept = first;
    numeric_format(number, out);
    for (size_t at = first; at < out->length; at++) {
        char c = out->data[at];
        if (ascii_is_digit(c) && (c != '0' || kept > first)) out->data[kept++] = c;
    }
    while (kept > first && out->data[kept - 1] == '0') kept--;
    out->length = kept;
    if (sign > 0) return;
    buffer_append_char(out, '\0');
    for (size_t at = 1; at < out->length; at++) out->data[at] = (char)~out->data[at];
}

static void write_interval_key(Interval interval, Buffer *out) {
    Uint128 span =
        (Uint128)(((Int128)interval.months * DAYS_PER_MONTH + interval.days) * MICROS_PER_DAY + interval.micros);
    buffer_append_big_endian(out, (uint64_t)(span >> 64) ^ UINT64_C(1) << 63, sizeof(uint64_t));
    buffer_append_big_endian(out, (uint64_t)span, sizeof(uint64_t));
}

static bool write_key(TypeId type, Value value, Buffer *out, Error *error) {
    if (type == TYPE_NUMERIC) {
        write_numeric_key(&value.numeric, out);
    } else if (type == TYPE_INTERVAL) {
        write_interval_key(value.interval, out);
    } else if (type_is_string(type)) {
        while (type == TYPE_BPCHAR && value.text.length > 0 && value.text.data[value.text.length - 1] == ' ')
            value.text.length--;
        buffer_append_text(out, value.text);
    } else {
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "type %s has no key in SQLite", type_name(type));
    }
    return buffer_check(out, error);
}

void bridge_key(sqlite3_context *call, int count, sqlite3_value **args) {
    Bridge *bridge = bridge_enter(call);
    TypeId type = bridge_type(call);
    Buffer *key = &bridge->key;
    buffer_clear(key);
    Value value;
    if (!bridge_read(bridge, type, args[0], &value) ||
        (!value.is_null && !write_key(type, value, key, &bridge->error))) {
        bridge_fail(bridge, call);
    } else if (!value.is_null) {
        sqlite3_result_blob64(call, key->length > 0 ? key->data : "", key->length, SQLITE_TRANSIENT);
    }
}
