#include "source/h2/forms.h"

#include <stdlib.h>

#include "base/utf8.h"
#include "types/datetime/calendar.h"

static bool is_moment(TypeId type) { return type == TYPE_DATE || type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ; }

/* Writes a date or a timestamp with another year. H2 counts 1 BC as year 0, and 2 BC as -1. */
static void write_with_year(Text moment, long year, const char *era, Buffer *out) {
    size_t digits = moment.data[0] == '-';
    while (digits < moment.length && ascii_is_digit(moment.data[digits])) digits++;
    buffer_printf(out, "%s%04ld%.*s%s", year < 0 ? "-" : "", labs(year),
                  TEXT_ARGS(text_slice(moment, digits, moment.length)), era);
}

/* H2 has intervals of months, and intervals of days and time, each with one sign. */
static bool write_interval(Interval interval, Buffer *out, Error *error) {
    Int128 micros = (Int128)interval.days * MICROS_PER_DAY + interval.micros;
    if (interval.months != 0 && micros != 0) {
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "H2 has no interval of both months and days or time");
    }
    Int128 size = micros < 0 ? -micros : micros;
    int seconds = (int)(size % MICROS_PER_DAY / 1000000);
    if (interval.months != 0) {
        buffer_printf(out, "INTERVAL '%d' MONTH", interval.months);
    } else if (micros != 0) {
        buffer_printf(out, "INTERVAL '%s%lld %d:%d:%d.%06d' DAY TO SECOND", micros < 0 ? "-" : "",
                      (long long)(size / MICROS_PER_DAY), seconds / 3600, seconds / 60 % 60, seconds % 60,
                      (int)(size % 1000000));
    } else {
        buffer_append_char(out, '0');
    }
    return true;
}

static bool encode_parameter(LinkStream *stream, TypeId type, const Value *value, LinkParameter *out, Error *error) {
    out->is_binary = type == TYPE_BYTEA;
    out->type = out->is_binary ? type_info(type)->oid : 0;
    if (value->is_null) return true;
    if (type_is_array(type)) return error_set(error, SQLSTATE_NOT_SUPPORTED, "an array cannot be sent to H2");
    if (type == TYPE_INTERVAL) return write_interval(value->interval, &out->bytes, error);
    if (out->is_binary) return value_send(&stream->defaults, type, value, &out->bytes, error);
    TRY(value_format(&stream->defaults, type, value, &out->bytes, error) && buffer_string(&out->bytes, error));
    Buffer standard = out->bytes;
    if (!is_moment(type) || !text_ends_with(buffer_text(&standard), " BC")) return true;
    out->bytes = (Buffer){0};
    Text moment = {standard.data, standard.length - strlen(" BC")};
    write_with_year(moment, 1 - strtol(moment.data, NULL, 10), "", &out->bytes);
    buffer_free(&standard);
    return true;
}

/* INTERVAL '-1 02:03:04.5' DAY TO SECOND: one sign, then a number for each field from the first named. */
static bool rewrite_interval(Text text, Buffer *out) {
    static const char *const fields[] = {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
    const char *at = memchr(text.data, '\'', text.length), *end = memrchr(text.data, '\'', text.length);
    if (at == end || end[1] != ' ') return false;
    size_t field = 0;
    while (field < COUNT_OF(fields) && !text_starts_with(text_of(end + 2), fields[field])) field++;
    bool is_negative = *++at == '-';
    for (at += is_negative; at < end && field < COUNT_OF(fields); field++) {
        size_t length = strspn(at, "0123456789.");
        buffer_printf(out, "%s%.*s %s ", is_negative ? "-" : "+", (int)length, at, fields[field]);
        at += length + 1;
    }
    return at > end;
}

static uint32_t read_code_unit(const char *digits) {
    uint32_t unit = 0;
    for (size_t i = 0; i < 4; i++) unit = unit * 16 + (uint32_t)MAX(ascii_hex_value(digits[i]), 0);
    return unit;
}

/* Copies what follows a backslash in a JSON string, and returns its length. H2 writes \u only for control characters.
 */
static size_t rewrite_escape(Text rest, Buffer *out) {
    static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t";
    if (rest.data[0] == 'u' && rest.length > 4) {
        buffer_append_code_point(out, read_code_unit(rest.data + 1));
        return 5;
    }
    const char *letter = strchr(letters, rest.data[0]);
    buffer_append_char(out, '\\');
    buffer_append_char(out, letter != NULL ? controls[letter - letters] : rest.data[0]);
    return 1;
}

/* A JSON array of scalars differs from PostgreSQL's text form only in its brackets and escapes. */
static void rewrite_array(Text json, Buffer *out) {
    buffer_append_char(out, '{');
    for (size_t at = 1; at + 1 < json.length; at++) {
        if (json.data[at] == '\\') {
            at += rewrite_escape(text_slice(json, at + 1, json.length), out);
        } else {
            buffer_append_char(out, json.data[at]);
        }
    }
    buffer_append_char(out, '}');
}

/* Writes PostgreSQL's text form where H2's differs. `text` is followed by a NUL. */
static bool rewrite(TypeId type, Text text, Buffer *out) {
    if (text.length == 0) return false;
    if (type == TYPE_INTERVAL) return rewrite_interval(text, out);
    if (type_is_array(type) && text.data[0] == '[') {
        rewrite_array(text, out);
        return true;
    }
    if (!is_moment(type) || (text.data[0] != '-' && !text_starts_with(text, "0000"))) return false;
    write_with_year(text, 1 - strtol(text.data, NULL, 10), " BC", out);
    return true;
}

static bool decode_value(LinkStream *stream, const Column *column, Text text, Arena *arena, Value *out, Error *error) {
    TypeId type = column->type.id;
    if (type_storage(type) == STORAGE_TEXT) TRY(utf8_validate(text, error));
    Buffer standard = {0};
    if (rewrite(type, text, &standard)) {
        TRY(buffer_finish(&standard, arena, &text, error));
    } else {
        buffer_free(&standard);
        if (type_storage(type) == STORAGE_TEXT) TRY(arena_copy_text(arena, text, &text, error));
    }
    /* H2 pads by UTF-16 units, and may drop a number's trailing zeros. */
    bool needs_modifier = type == TYPE_BPCHAR || type == TYPE_NUMERIC;
    return value_parse(&stream->defaults, needs_modifier ? column->type : type_of(type), text, arena, out, error);
}

const LinkCodec h2_codec = {.encode = encode_parameter, .decode = decode_value};
