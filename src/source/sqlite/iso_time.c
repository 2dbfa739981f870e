#include "source/sqlite/iso_time.h"

#include "types/datetime/calendar.h"

enum { DATE_LENGTH = 10 };

typedef struct Scanner {
    const char *at, *end;
} Scanner;

static bool accept_char(Scanner *scanner, char wanted) {
    if (scanner->at == scanner->end || *scanner->at != wanted) return false;
    scanner->at++;
    return true;
}

static bool read_pair(Scanner *scanner, int most, int *out) {
    if (scanner->end - scanner->at < 2 || !ascii_is_digit(scanner->at[0]) || !ascii_is_digit(scanner->at[1])) {
        return false;
    }
    *out = (scanner->at[0] - '0') * 10 + (scanner->at[1] - '0');
    scanner->at += 2;
    return *out <= most;
}

static bool read_date(Scanner *scanner, int64_t *days) {
    int century, year, month, day;
    TRY(read_pair(scanner, 99, &century) && read_pair(scanner, 99, &year) && accept_char(scanner, '-'));
    TRY(read_pair(scanner, 12, &month) && accept_char(scanner, '-') && read_pair(scanner, 31, &day));
    year += century * 100;
    TRY(year > 0 && month > 0 && day > 0 && (day <= 28 || day <= calendar_month_length(year, month)));
    *days = calendar_days(year, month, day);
    return true;
}

/* Rounds to microseconds, and a half to even. */
static bool read_fraction(Scanner *scanner, int64_t *micros) {
    const char *start = scanner->at;
    int64_t nanos = 0;
    for (int64_t unit = 100000000; scanner->at < scanner->end && ascii_is_digit(*scanner->at); unit /= 10) {
        nanos += (*scanner->at++ - '0') * unit;
    }
    *micros = nanos / 1000 + (nanos % 1000 > 500 || nanos % 2000 == 1500);
    return scanner->at > start;
}

static bool read_offset(Scanner *scanner, int *minutes_east) {
    *minutes_east = 0;
    while (accept_char(scanner, ' ')) continue;
    if (scanner->at == scanner->end || accept_char(scanner, 'Z') || accept_char(scanner, 'z')) return true;
    bool is_west = accept_char(scanner, '-');
    int hours, minutes = 0;
    TRY((is_west || accept_char(scanner, '+')) && read_pair(scanner, 15, &hours));
    if (accept_char(scanner, ':') || scanner->at < scanner->end) TRY(read_pair(scanner, 59, &minutes));
    *minutes_east = (is_west ? -1 : 1) * (hours * 60 + minutes);
    return true;
}

bool iso_read_date(Text text, int64_t *days) {
    return text.length == DATE_LENGTH && read_date(&(Scanner){text.data, text.data + text.length}, days);
}

bool iso_read_timestamp(Text text, int64_t *micros) {
    if (text.length < DATE_LENGTH) return false;
    Scanner scanner = {text.data, text.data + text.length};
    int64_t days, fraction = 0;
    int hour = 0, minute = 0, second = 0, offset = 0;
    TRY(read_date(&scanner, &days));
    if (accept_char(&scanner, ' ') || accept_char(&scanner, 'T')) {
        TRY(read_pair(&scanner, 23, &hour) && accept_char(&scanner, ':') && read_pair(&scanner, 59, &minute));
        if (accept_char(&scanner, ':')) {
            TRY(read_pair(&scanner, 59, &second));
            if (accept_char(&scanner, '.')) TRY(read_fraction(&scanner, &fraction));
        }
        TRY(read_offset(&scanner, &offset));
    }
    *micros = (((days * 24 + hour) * 60 + minute - offset) * 60 + second) * MICROS_PER_SECOND + fraction;
    return scanner.at == scanner.end;
}

bool iso_can_spell(int64_t moment, bool is_date) {
    int64_t day = is_date ? moment : timestamp_days(moment);
    return day >= calendar_days(1, 1, 1) && day < calendar_days(10000, 1, 1);
}
