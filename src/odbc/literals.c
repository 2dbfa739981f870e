/* odbc/literals.c: the text of numbers, dates, GUIDs and intervals. */
#include "odbc/literals.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_DIGITS = 38, MAX_EXPONENT = 1000000, NANOSECONDS = 1000000000 };

typedef struct Reader {
    const char *at, *end;
} Reader;

static Reader reader_of(Text text) {
    text = text_trim(text);
    return text.length > 0 ? (Reader){text.data, text.data + text.length} : (Reader){0};
}

static bool at_digit(const Reader *reader) { return reader->at != reader->end && ascii_is_digit(*reader->at); }

static bool take(Reader *reader, char c) {
    if (reader->at == reader->end || *reader->at != c) return false;
    reader->at++;
    return true;
}

/* Whether there is a minus. */
static bool take_sign(Reader *reader) { return !take(reader, '+') && take(reader, '-'); }

static Text take_digits(Reader *reader) {
    const char *start = reader->at;
    while (at_digit(reader)) reader->at++;
    return (Text){start, start == reader->at ? 0 : (size_t)(reader->at - start)};
}

/* A number beyond `most` reads as that. */
static bool take_number(Reader *reader, int64_t most, int64_t *out) {
    TRY(at_digit(reader));
    for (*out = 0; at_digit(reader); reader->at++) *out = MIN(*out * 10 + (*reader->at - '0'), most);
    return true;
}

static bool is_special(Text text) {
    Reader reader = reader_of(text);
    take_sign(&reader);
    if (reader.at == reader.end) return false;
    Text word = {reader.at, (size_t)(reader.end - reader.at)};
    return text_is_folded(word, "nan") || text_is_folded(word, "infinity");
}

typedef struct Numeral {
    bool negative;
    Text whole, fraction;
    int64_t exponent;
} Numeral;

static bool read_numeral(Text text, Numeral *out) {
    Reader reader = reader_of(text);
    *out = (Numeral){.negative = take_sign(&reader)};
    out->whole = take_digits(&reader);
    if (take(&reader, '.')) out->fraction = take_digits(&reader);
    if (take(&reader, 'e') || take(&reader, 'E')) {
        bool negative = take_sign(&reader);
        TRY(take_number(&reader, MAX_EXPONENT, &out->exponent));
        if (negative) out->exponent = -out->exponent;
    }
    return reader.at == reader.end && out->whole.length + out->fraction.length > 0;
}

LiteralStatus literal_read_decimal(Text text, int scale, Decimal *out) {
    Numeral numeral;
    if (!read_numeral(text, &numeral)) return is_special(text) ? LITERAL_OVERFLOW : LITERAL_INVALID;
    *out = (Decimal){.negative = numeral.negative};
    int64_t whole = (int64_t)numeral.whole.length, total = whole + (int64_t)numeral.fraction.length;
    int64_t kept = whole + numeral.exponent + scale, digits = 0;
    for (int64_t i = 0; i < total || (i < kept && digits > 0); i++) {
        int digit = i >= total ? 0 : (i < whole ? numeral.whole.data[i] : numeral.fraction.data[i - whole]) - '0';
        if (i >= kept) {
            out->inexact |= digit != 0;
        } else if (digits > 0 || digit != 0) {
            if (++digits > MAX_DIGITS) return LITERAL_OVERFLOW;
            out->magnitude = out->magnitude * 10 + (unsigned)digit;
        }
    }
    return LITERAL_OK;
}

/* Writes the number again without its point, which is the only part that the locale affects. */
LiteralStatus literal_read_float(Text text, double *out) {
    enum { DIGITS = 800 }; /* more than can affect a double */
    Numeral numeral;
    if (!read_numeral(text, &numeral)) {
        if (!is_special(text)) return LITERAL_INVALID;
        *out = text_is_folded(text_trim(text), "nan") ? NAN : numeral.negative ? -INFINITY : INFINITY;
        return LITERAL_OK;
    }
    char plain[DIGITS + 32] = {numeral.negative ? '-' : '+', '0'};
    size_t length = 2;
    int64_t exponent = numeral.exponent - (int64_t)numeral.fraction.length;
    for (size_t i = 0; i < numeral.whole.length + numeral.fraction.length; i++) {
        const char *digit =
            i < numeral.whole.length ? &numeral.whole.data[i] : &numeral.fraction.data[i - numeral.whole.length];
        if (length == DIGITS)
            exponent++;
        else if (length > 2 || *digit != '0')
            plain[length++] = *digit;
    }
    (void)snprintf(plain + length, sizeof plain - length, "e%lld", (long long)exponent);
    *out = strtod(plain, NULL);
    return isinf(*out) ? LITERAL_OVERFLOW : LITERAL_OK;
}

bool literal_is_valid(const SQL_TIMESTAMP_STRUCT *at, bool with_date) {
    static const uint8_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (at->hour > 23 || at->minute > 59 || at->second > 61 || at->fraction >= NANOSECONDS) return false;
    if (!with_date) return true;
    if (at->year < 1 || at->month < 1 || at->month > 12 || at->day < 1) return false;
    bool leap = at->year % 4 == 0 && (at->year % 100 != 0 || at->year % 400 == 0);
    return at->day <= days[at->month - 1] + (at->month == 2 && leap);
}

void literal_set_today(SQL_TIMESTAMP_STRUCT *at) {
    struct tm today = {0};
    localtime_r(&(time_t){time(NULL)}, &today);
    at->year = (SQLSMALLINT)(today.tm_year + 1900);
    at->month = (SQLUSMALLINT)(today.tm_mon + 1);
    at->day = (SQLUSMALLINT)today.tm_mday;
}

/* The two fields that follow the first of a date or a time. */
static bool take_pair(Reader *reader, char separator, SQLUSMALLINT *second, SQLUSMALLINT *third) {
    int64_t a, b;
    TRY(take_number(reader, UINT16_MAX, &a) && take(reader, separator) && take_number(reader, UINT16_MAX, &b));
    *second = (SQLUSMALLINT)a;
    *third = (SQLUSMALLINT)b;
    return true;
}

/* What follows the hours and their colon. */
static bool take_clock(Reader *reader, SQL_TIMESTAMP_STRUCT *at) {
    TRY(take_pair(reader, ':', &at->minute, &at->second));
    if (!take(reader, '.')) return true;
    for (SQLUINTEGER unit = NANOSECONDS / 10; at_digit(reader); unit /= 10)
        at->fraction += unit * (SQLUINTEGER)(*reader->at++ - '0');
    return true;
}

LiteralStatus literal_read_moment(Text text, Moment *out) {
    Reader reader = reader_of(text);
    int64_t first;
    *out = (Moment){0};
    if (!take_number(&reader, UINT16_MAX, &first)) return is_special(text) ? LITERAL_OVERFLOW : LITERAL_INVALID;
    out->has_date = take(&reader, '-');
    if (out->has_date) {
        if (!take_pair(&reader, '-', &out->at.month, &out->at.day)) return LITERAL_INVALID;
        if (first > INT16_MAX || text_ends_with(text, " BC")) return LITERAL_OVERFLOW;
        out->at.year = (SQLSMALLINT)first;
    }
    out->has_time =
        !out->has_date || ((take(&reader, ' ') || take(&reader, 'T')) && take_number(&reader, UINT16_MAX, &first));
    if (out->has_time) {
        out->at.hour = (SQLUSMALLINT)first;
        if (!take(&reader, ':') || !take_clock(&reader, &out->at)) return LITERAL_INVALID;
        if (take(&reader, '+') || take(&reader, '-'))
            while (take_digits(&reader).length > 0 && take(&reader, ':')) continue;
    }
    return reader.at == reader.end && literal_is_valid(&out->at, out->has_date) ? LITERAL_OK : LITERAL_INVALID;
}

LiteralStatus literal_read_guid(Text text, SQLGUID *out) {
    char bytes[16];
    Reader reader = reader_of(text);
    for (size_t i = 0; i < sizeof bytes; i++) {
        take(&reader, '-');
        if (reader.at == reader.end || reader.at + 1 == reader.end) return LITERAL_INVALID;
        int high = ascii_hex_value(*reader.at++), low = ascii_hex_value(*reader.at++);
        if (high < 0 || low < 0) return LITERAL_INVALID;
        bytes[i] = (char)(high << 4 | low);
    }
    out->Data1 = (DWORD)bytes_read_big_endian(bytes, 4);
    out->Data2 = (WORD)bytes_read_big_endian(bytes + 4, 2);
    out->Data3 = (WORD)bytes_read_big_endian(bytes + 6, 2);
    memcpy(out->Data4, bytes + 8, sizeof out->Data4);
    return reader.at == reader.end ? LITERAL_OK : LITERAL_INVALID;
}

FieldRange literal_interval_range(SQLSMALLINT c_type) {
    /* In the order of the codes from SQL_INTERVAL_YEAR_TO_MONTH on. */
    static const FieldRange ranges[] = {{0, 1}, {2, 3}, {2, 4}, {2, 5}, {3, 4}, {3, 5}, {4, 5}};
    int index = c_type - SQL_INTERVAL_YEAR;
    return index < INTERVAL_FIELDS ? (FieldRange){index, index} : ranges[index - INTERVAL_FIELDS];
}

SQLUINTEGER *literal_interval_field(SQL_INTERVAL_STRUCT *interval, int field) {
    SQL_YEAR_MONTH_STRUCT *year = &interval->intval.year_month;
    SQL_DAY_SECOND_STRUCT *day = &interval->intval.day_second;
    SQLUINTEGER *fields[INTERVAL_FIELDS] = {&year->year, &year->month, &day->day,
                                            &day->hour,  &day->minute, &day->second};
    return fields[field];
}

LiteralStatus literal_read_interval(Text text, int64_t *months, Int128 *microseconds) {
    Reader reader = reader_of(text);
    *months = 0;
    *microseconds = 0;
    for (int terms = 0; terms == 0 || take(&reader, ' '); terms++) {
        int64_t sign = take_sign(&reader) ? -1 : 1, count;
        SQL_TIMESTAMP_STRUCT clock = {0};
        if (terms > INTERVAL_FIELDS || !take_number(&reader, UINT32_MAX, &count)) return LITERAL_INVALID;
        if (take(&reader, ':')) {
            if (!take_clock(&reader, &clock)) return LITERAL_INVALID;
            *microseconds +=
                sign * ((Int128)((count * 60 + clock.minute) * 60 + clock.second) * 1000000 + clock.fraction / 1000);
            continue;
        }
        if (!take(&reader, ' ')) return LITERAL_INVALID;
        Text unit = {reader.at, 0};
        for (; reader.at != reader.end && ascii_is_alpha(*reader.at); reader.at++) unit.length++;
        if (text_starts_with(unit, "day"))
            *microseconds += (Int128)sign * count * 86400 * 1000000;
        else if (text_starts_with(unit, "year") || text_starts_with(unit, "mon"))
            *months += sign * count * (*unit.data == 'y' ? 12 : 1);
        else
            return LITERAL_INVALID;
    }
    return reader.at == reader.end ? LITERAL_OK : LITERAL_INVALID;
}

void literal_append_decimal(Buffer *out, Uint128 magnitude, int scale) {
    char digits[MAX_DIGITS + 1];
    int count = 0;
    for (; magnitude != 0; magnitude /= 10) digits[count++] = (char)('0' + (int)(magnitude % 10));
    for (int place = MAX(MAX(count - 1, scale), 0); place >= MIN(scale, 0); place--) {
        buffer_append_char(out, (char)(place >= 0 && place < count ? digits[place] : '0'));
        if (place == scale && scale > 0) buffer_append_char(out, '.');
    }
}

void literal_append_float(Buffer *out, double value, bool single) {
    if (!isfinite(value)) {
        buffer_append_string(out, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
        return;
    }
    char text[48];
    for (int digits = single ? 6 : 15; digits <= 17; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (single ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value) break;
    }
    /* Whatever is not part of a number is the locale's decimal point. */
    const char *const symbols = "+-0123456789e";
    size_t before = strspn(text, symbols);
    buffer_append(out, text, before);
    if (text[before] != '\0') buffer_printf(out, ".%s", text + before + strcspn(text + before, symbols));
}

void literal_append_hex(Buffer *out, Text bytes) {
    static const char digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < bytes.length; i++) {
        unsigned char byte = (unsigned char)bytes.data[i];
        buffer_append(out, (char[]){digits[byte >> 4], digits[byte & 15]}, 2);
    }
}
