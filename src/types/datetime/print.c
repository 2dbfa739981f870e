/* types/datetime/print.c: the text forms of dates and times in each DateStyle. */
#include "types/datetime/print.h"

void print_padded(Buffer *out, int64_t number, int width) {
    char digits[24];
    char *end = digits + sizeof digits, *first = end;
    uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        *--first = (char)('0' + size % 10);
        size /= 10;
    } while (size > 0 || (end - first < width && first > digits));
    buffer_append(out, first, (size_t)(end - first));
}

static void print_after(Buffer *out, char separator, int64_t number, int width) {
    buffer_append_char(out, separator);
    print_padded(out, number, width);
}

static void print_fraction(Buffer *out, int micro) {
    if (micro == 0) return;
    int digits = 6;
    for (; micro % 10 == 0; micro /= 10) digits--;
    print_after(out, '.', micro, digits);
}

void print_seconds(Buffer *out, CivilTime time, int width) {
    print_padded(out, time.second, width);
    print_fraction(out, time.micro);
}

static inline void store_two_digits(char *at, unsigned number) {
    at[0] = (char)('0' + number / 10);
    at[1] = (char)('0' + number % 10);
}

/* Three numbers below 100, as in 12:30:00. */
static inline void print_triple(Buffer *out, unsigned first, unsigned second, unsigned third, char separator) {
    char *room = buffer_reserve(out, sizeof "00:00:00" - 1);
    if (room == NULL) return;
    store_two_digits(room, first);
    store_two_digits(room + 3, second);
    store_two_digits(room + 6, third);
    room[2] = room[5] = separator;
    out->length += sizeof "00:00:00" - 1;
}

void print_clock(Buffer *out, CivilTime time, int hour_width) {
    if (hour_width == 2 && time.hour >= 0 && time.hour < 100 && time.minute >= 0 && time.second >= 0) {
        print_triple(out, (unsigned)time.hour, (unsigned)time.minute, (unsigned)time.second, ':');
        print_fraction(out, time.micro);
        return;
    }
    print_padded(out, time.hour, hour_width);
    print_after(out, ':', time.minute, 2);
    buffer_append_char(out, ':');
    print_seconds(out, time, 2);
}

void print_offset(Buffer *out, int32_t seconds, bool needs_minutes) {
    print_after(out, seconds < 0 ? '-' : '+', seconds / SECONDS_PER_HOUR, 2);
    if (needs_minutes || seconds % SECONDS_PER_HOUR != 0) print_after(out, ':', seconds / 60 % 60, 2);
    if (seconds % 60 != 0) print_after(out, ':', seconds % 60, 2);
}

static void print_numeric_date(Buffer *out, CivilDate date, DateStyle style, DateOrder order) {
    if (style == DATE_STYLE_ISO) {
        unsigned year = (unsigned)calendar_era_year(date.year);
        char *room = year < 10000 ? buffer_reserve(out, 2) : NULL;
        if (room != NULL) {
            store_two_digits(room, year / 100);
            out->length += 2;
        } else {
            print_padded(out, year / 100, 2);
        }
        print_triple(out, year % 100, (unsigned)date.month, (unsigned)date.day, '-');
        return;
    }
    char separator = (char)(style == DATE_STYLE_SQL ? '/' : style == DATE_STYLE_GERMAN ? '.' : '-');
    bool is_day_first = style == DATE_STYLE_GERMAN || order == DATE_ORDER_DMY;
    print_padded(out, is_day_first ? date.day : date.month, 2);
    print_after(out, separator, is_day_first ? date.month : date.day, 2);
    print_after(out, separator, calendar_era_year(date.year), 4);
}

static void print_era(Buffer *out, CivilDate date) {
    if (date.year <= 0) buffer_append_string(out, " BC");
}

static void print_infinity(Buffer *out, int64_t sign) {
    buffer_append_string(out, sign < 0 ? "-infinity" : "infinity");
}

void print_date(Buffer *out, int64_t days, DateStyle style, DateOrder order) {
    if (!date_is_finite(days)) {
        print_infinity(out, days);
        return;
    }
    CivilDate date = calendar_date(days);
    print_numeric_date(out, date, style, order);
    print_era(out, date);
}

static void print_worded(Buffer *out, int64_t local, DateOrder order) {
    CivilDate date = calendar_date(timestamp_days(local));
    const char *weekday = calendar_weekday_names[calendar_weekday(timestamp_days(local))];
    const char *month = calendar_month_names[date.month - 1];
    if (order == DATE_ORDER_DMY) {
        buffer_printf(out, "%.3s %02d %.3s ", weekday, date.day, month);
    } else {
        buffer_printf(out, "%.3s %.3s %02d ", weekday, month, date.day);
    }
    print_clock(out, calendar_time(timestamp_time(local)), 2);
    print_after(out, ' ', calendar_era_year(date.year), 4);
}

static void print_moment(Buffer *out, int64_t micros, const ZoneOffset *offset, DateStyle style, DateOrder order,
                         bool is_xsd) {
    if (!timestamp_is_finite(micros)) {
        print_infinity(out, micros);
        return;
    }
    int64_t local = offset ? micros + offset->seconds * MICROS_PER_SECOND : micros;
    CivilDate date = calendar_date(timestamp_days(local));
    if (style == DATE_STYLE_POSTGRES) {
        print_worded(out, local, order);
    } else {
        print_numeric_date(out, date, style, order);
        buffer_append_char(out, is_xsd ? 'T' : ' ');
        print_clock(out, calendar_time(timestamp_time(local)), 2);
    }
    if (offset && style == DATE_STYLE_ISO) print_offset(out, offset->seconds, is_xsd);
    if (offset && style != DATE_STYLE_ISO) buffer_printf(out, " %.10s", offset->abbreviation);
    print_era(out, date);
}

void print_timestamp(Buffer *out, int64_t micros, const ZoneOffset *offset, DateStyle style, DateOrder order) {
    print_moment(out, micros, offset, style, order, false);
}

void print_xsd(Buffer *out, const TimeZone *zone, TypeId type, int64_t value) {
    if (type == TYPE_DATE) {
        print_date(out, value, DATE_STYLE_ISO, DATE_ORDER_YMD);
        return;
    }
    const ZoneOffset *offset = type == TYPE_TIMESTAMPTZ ? zone_offset_at(zone, value) : NULL;
    print_moment(out, value, offset, DATE_STYLE_ISO, DATE_ORDER_YMD, true);
}
