/* types/datetime/interval_format.c: the text form of an interval in each IntervalStyle. */
#include "types/datetime/interval.h"
#include "types/datetime/print.h"

typedef struct Part {
    int64_t count;
    const char *name;
    char letter;
} Part;

enum { DATE_PARTS = 3, ALL_PARTS = 5 };

static void append_count(Buffer *out, int64_t count, const char *name) {
    buffer_append_int(out, count);
    buffer_printf(out, " %s%s", name, count == 1 ? "" : "s");
}

/* A positive part shows its sign after a negative one. */
static void format_postgres(Interval span, const Part *parts, Buffer *out) {
    int64_t previous = 0;
    for (size_t i = 0; i < DATE_PARTS; i++) {
        if (parts[i].count == 0) continue;
        if (previous != 0) buffer_append_string(out, previous < 0 && parts[i].count > 0 ? " +" : " ");
        append_count(out, parts[i].count, parts[i].name);
        previous = parts[i].count;
    }
    if (previous != 0 && span.micros == 0) return;
    if (previous != 0) buffer_append_char(out, ' ');
    if (span.micros < 0 || previous < 0) buffer_append_char(out, span.micros < 0 ? '-' : '+');
    print_clock(out, calendar_time(span.micros), 2);
}

/* If the first part is negative, all are negated and "ago" follows. */
static void format_verbose(Interval span, const Part *parts, Buffer *out) {
    int sign = 0;
    buffer_append_char(out, '@');
    for (size_t i = 0; i < ALL_PARTS; i++) {
        if (parts[i].count == 0) continue;
        if (sign == 0) sign = parts[i].count < 0 ? -1 : 1;
        buffer_append_char(out, ' ');
        append_count(out, parts[i].count * sign, parts[i].name);
    }
    int64_t micros = span.micros % MICROS_PER_MINUTE;
    if (micros != 0) {
        if (sign == 0) sign = micros < 0 ? -1 : 1;
        buffer_append_string(out, micros * sign < 0 ? " -" : " ");
        print_seconds(out, calendar_time(micros), 1);
        buffer_append_string(out, micros == MICROS_PER_SECOND || micros == -MICROS_PER_SECOND ? " sec" : " secs");
    }
    if (sign <= 0) buffer_append_string(out, sign == 0 ? " 0" : " ago");
}

static void append_years_and_months(Buffer *out, int32_t months) {
    print_padded(out, months / 12, 1);
    buffer_append_char(out, '-');
    print_padded(out, months % 12, 1);
}

/* The standard has one sign, and either months or days and time. Anything else gets all three groups, each signed. */
static void format_standard(Interval span, Buffer *out) {
    bool has_negative = span.months < 0 || span.days < 0 || span.micros < 0;
    bool has_positive = span.months > 0 || span.days > 0 || span.micros > 0;
    bool has_time = span.days != 0 || span.micros != 0;
    if ((has_negative && has_positive) || (span.months != 0 && has_time)) {
        buffer_append_char(out, span.months < 0 ? '-' : '+');
        append_years_and_months(out, span.months);
        buffer_printf(out, " %+d %c", span.days, span.micros < 0 ? '-' : '+');
        print_clock(out, calendar_time(span.micros), 1);
        return;
    }
    if (has_negative) buffer_append_char(out, '-');
    if (span.months != 0) {
        append_years_and_months(out, span.months);
    } else if (has_time) {
        if (span.days != 0) {
            print_padded(out, span.days, 1);
            buffer_append_char(out, ' ');
        }
        print_clock(out, calendar_time(span.micros), 1);
    } else {
        buffer_append_char(out, '0');
    }
}

static void format_iso(Interval span, const Part *parts, Buffer *out) {
    bool is_zero = span.months == 0 && span.days == 0 && span.micros == 0;
    buffer_append_string(out, is_zero ? "PT0S" : "P");
    for (size_t i = 0; i < ALL_PARTS; i++) {
        if (i == DATE_PARTS && span.micros != 0) buffer_append_char(out, 'T');
        if (parts[i].count == 0) continue;
        buffer_append_int(out, parts[i].count);
        buffer_append_char(out, parts[i].letter);
    }
    if (span.micros % MICROS_PER_MINUTE == 0) return;
    if (span.micros < 0) buffer_append_char(out, '-');
    print_seconds(out, calendar_time(span.micros), 1);
    buffer_append_char(out, 'S');
}

void interval_format(Interval span, IntervalStyle style, Buffer *out) {
    CivilTime time = calendar_time(span.micros);
    const Part parts[ALL_PARTS] = {{span.months / 12, "year", 'Y'},
                                   {span.months % 12, "mon", 'M'},
                                   {span.days, "day", 'D'},
                                   {time.hour, "hour", 'H'},
                                   {time.minute, "min", 'M'}};
    switch (style) {
    case INTERVAL_STYLE_POSTGRES: format_postgres(span, parts, out); break;
    case INTERVAL_STYLE_POSTGRES_VERBOSE: format_verbose(span, parts, out); break;
    case INTERVAL_STYLE_SQL_STANDARD: format_standard(span, out); break;
    case INTERVAL_STYLE_ISO_8601: format_iso(span, parts, out); break;
    }
}
