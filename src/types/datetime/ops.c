/* types/datetime/ops.c: the text form, binary form, rounding and order of each date and time type. */
#include "types/datetime/ops.h"

#include "base/hash.h"
#include "types/datetime/interval.h"
#include "types/datetime/literal.h"
#include "types/datetime/print.h"
#include "types/datetime/scan.h"
#include "types/datetime/timestamp.h"
#include "types/integer.h"

static bool literal_out_of_range(const char *what, Text text, Error *error) {
    return error_set(error, SQLSTATE_DATETIME_OVERFLOW, "%s out of range: \"%.*s\"", what, TEXT_ARGS(text));
}

static bool check_length(TypeId type, Text bytes, Error *error) {
    return bytes.length == (size_t)type_info(type)->length || value_invalid_binary(type, error);
}

static int64_t read_int64(Text bytes, size_t at) { return (int64_t)bytes_read_big_endian(bytes.data + at, 8); }
static int32_t read_int32(Text bytes, size_t at) { return (int32_t)bytes_read_big_endian(bytes.data + at, 4); }

static bool date_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    Moment moment;
    TRY(literal_read(environment, type.id, text, &moment, error));
    if (!date_in_range(moment.days)) return literal_out_of_range("date", text, error);
    *out = value_int(moment.infinity == 0 ? moment.days : moment.infinity < 0 ? DATE_MINUS_INFINITY : DATE_INFINITY);
    return true;
}

static bool date_format(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    print_date(out, value->integer, environment->date_style, environment->date_order);
    return true;
}

static bool date_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    TRY(check_length(type.id, bytes, error));
    *out = value_int(read_int32(bytes, 0));
    return date_in_range(out->integer) || !date_is_finite(out->integer) || datetime_out_of_range("date", error);
}

const TypeOps date_ops = {date_parse, date_format,        date_receive,  integer_send,
                          NULL,       value_compare_ints, value_hash_int};

static bool time_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    Moment moment;
    TRY(literal_read(environment, type.id, text, &moment, error));
    *out = type.id == TYPE_TIME ? value_int(moment.micros)
                                : (Value){.interval = timetz_make(moment.micros, moment.offset)};
    return true;
}

static bool time_format(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    print_clock(out, calendar_time(value->integer), 2);
    return true;
}

static bool check_time(int64_t micros, Error *error) {
    return (micros >= 0 && micros <= MICROS_PER_DAY) || datetime_out_of_range("time", error);
}

static bool time_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    TRY(check_length(type.id, bytes, error));
    *out = value_int(read_int64(bytes, 0));
    return check_time(out->integer, error);
}

static bool micros_modify(Type type, bool is_explicit, Arena *arena, Value *value, Error *error) {
    if (timestamp_is_finite(value->integer)) value->integer = (int64_t)timestamp_round(value->integer, type.modifier);
    return true;
}

const TypeOps time_ops = {time_parse,    time_format,        time_receive,  integer_send,
                          micros_modify, value_compare_ints, value_hash_int};

static bool timetz_format(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    print_clock(out, calendar_time(value->interval.micros), 2);
    print_offset(out, timetz_offset(value->interval), false);
    return true;
}

static bool timetz_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    TRY(check_length(type.id, bytes, error) && check_time(read_int64(bytes, 0), error));
    int32_t west = read_int32(bytes, 8);
    if (west / SECONDS_PER_HOUR < -MAX_OFFSET_HOURS || west / SECONDS_PER_HOUR > MAX_OFFSET_HOURS) {
        return error_set(error, SQLSTATE_INVALID_ZONE_DISPLACEMENT, "time zone displacement out of range");
    }
    *out = (Value){.interval = timetz_make(read_int64(bytes, 0), -west)};
    return true;
}

static bool timetz_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    buffer_append_big_endian(out, (uint64_t)value->interval.micros, 8);
    buffer_append_big_endian(out, (uint32_t)value->interval.days, 4);
    return true;
}

static bool timetz_modify(Type type, bool is_explicit, Arena *arena, Value *value, Error *error) {
    value->interval.micros = (int64_t)timestamp_round(value->interval.micros, type.modifier);
    return true;
}

/* The same instant in two zones is not equal: the more western is greater. */
static int timetz_compare(const Value *a, const Value *b) {
    int64_t difference = timetz_utc(a->interval) - timetz_utc(b->interval);
    if (difference == 0) difference = (int64_t)timetz_offset(b->interval) - timetz_offset(a->interval);
    return (difference > 0) - (difference < 0);
}

static uint64_t timetz_hash(const Value *value) {
    return hash_combine(hash_int((uint64_t)value->interval.micros), hash_int((uint64_t)value->interval.days));
}

const TypeOps timetz_ops = {time_parse,    timetz_format,  timetz_receive, timetz_send,
                            timetz_modify, timetz_compare, timetz_hash};

static bool timestamp_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    Moment moment;
    TRY(literal_read(environment, type.id, text, &moment, error));
    Int128 micros = timestamp_compose(moment.days, moment.micros, type.id == TYPE_TIMESTAMPTZ ? moment.offset : 0);
    if (!timestamp_in_range(micros)) return literal_out_of_range("timestamp", text, error);
    *out = value_int(moment.infinity == 0 ? (int64_t)micros : timestamp_infinity_like(moment.infinity));
    return true;
}

static bool timestamp_format(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    const ZoneOffset *offset = type == TYPE_TIMESTAMPTZ ? zone_offset_at(environment->zone, value->integer) : NULL;
    print_timestamp(out, value->integer, offset, environment->date_style, environment->date_order);
    return true;
}

static bool timestamp_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    TRY(check_length(type.id, bytes, error));
    *out = value_int(read_int64(bytes, 0));
    return timestamp_in_range(out->integer) || !timestamp_is_finite(out->integer) ||
           datetime_out_of_range("timestamp", error);
}

const TypeOps timestamp_ops = {timestamp_parse, timestamp_format,   timestamp_receive, integer_send,
                               micros_modify,   value_compare_ints, value_hash_int};

static bool interval_parse_value(Environment *environment, Type type, Text text, Arena *arena, Value *out,
                                 Error *error) {
    *out = (Value){0};
    return interval_parse(text, interval_modifier_fields(type.modifier), environment->interval_style, &out->interval,
                          error);
}

static bool interval_format_value(Environment *environment, TypeId type, const Value *value, Buffer *out,
                                  Error *error) {
    interval_format(value->interval, environment->interval_style, out);
    return true;
}

static bool interval_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    TRY(check_length(type.id, bytes, error));
    *out = (Value){.interval = {read_int64(bytes, 0), read_int32(bytes, 8), read_int32(bytes, 12)}};
    return true;
}

static bool interval_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    buffer_append_big_endian(out, (uint64_t)value->interval.micros, 8);
    buffer_append_big_endian(out, (uint32_t)value->interval.days, 4);
    buffer_append_big_endian(out, (uint32_t)value->interval.months, 4);
    return true;
}

/* Drops what is finer than the qualifier's last field. Coarser fields stay. */
static bool interval_modify(Type type, bool is_explicit, Arena *arena, Value *value, Error *error) {
    Interval span = value->interval;
    switch (interval_last_field(interval_modifier_fields(type.modifier))) {
    case INTERVAL_YEAR: span = (Interval){.months = span.months / 12 * 12}; break;
    case INTERVAL_MONTH: span = (Interval){.months = span.months}; break;
    case INTERVAL_DAY: span.micros = 0; break;
    case INTERVAL_HOUR: span.micros -= span.micros % MICROS_PER_HOUR; break;
    case INTERVAL_MINUTE: span.micros -= span.micros % MICROS_PER_MINUTE; break;
    default: break;
    }
    Int128 micros = timestamp_round(span.micros, interval_modifier_precision(type.modifier));
    return interval_narrow(span.months, span.days, micros, &value->interval, error);
}

static int interval_compare(const Value *a, const Value *b) {
    Int128 difference = interval_length(a->interval) - interval_length(b->interval);
    return (difference > 0) - (difference < 0);
}

static uint64_t interval_hash(const Value *value) { return hash_int((uint64_t)interval_length(value->interval)); }

const TypeOps interval_ops = {interval_parse_value, interval_format_value, interval_receive, interval_send,
                              interval_modify,      interval_compare,      interval_hash};
