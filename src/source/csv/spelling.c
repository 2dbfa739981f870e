#include "source/csv/spelling.h"

#include "types/datetime/calendar.h"

typedef struct Cursor {
    const char *at, *end;
} Cursor;

static char peek(const Cursor *cursor) { return cursor->at < cursor->end ? *cursor->at : '\0'; }

static bool accept(Cursor *cursor, char wanted) {
    if (peek(cursor) != wanted) return false;
    cursor->at++;
    return true;
}

/* In any case; `word` is in lower case. */
static bool accept_word(Cursor *cursor, const char *word) {
    const char *at = cursor->at;
    for (; *word != '\0'; word++, at++) {
        if (at == cursor->end || ascii_lower(*at) != *word) return false;
    }
    cursor->at = at;
    return true;
}

static bool accept_space(Cursor *cursor) {
    return accept(cursor, ' ') || accept_word(cursor, "\xc2\xa0") || accept_word(cursor, "\xe2\x80\xaf");
}

static size_t copy_digits(Cursor *cursor, CsvNumber *out) {
    size_t count = 0;
    for (; ascii_is_digit(peek(cursor)); count++) out->plain[out->length++] = *cursor->at++;
    return count;
}

static bool copy_groups(Cursor *cursor, char mark, CsvNumber *out) {
    while (accept(cursor, mark) || accept(cursor, '\'') || accept_word(cursor, "\xe2\x80\x99") ||
           accept_space(cursor)) {
        TRY(copy_digits(cursor, out) == 3);
    }
    return true;
}

static bool copy_exponent(Cursor *cursor, CsvNumber *out) {
    out->plain[out->length++] = 'e';
    bool is_signed = peek(cursor) == '+' || peek(cursor) == '-';
    if (is_signed) out->plain[out->length++] = *cursor->at++;
    out->is_code |= out->is_whole && !is_signed;
    out->is_whole = false;
    size_t digits = copy_digits(cursor, out);
    return digits > 0 && digits <= 3;
}

/* Whole numbers in groups that more likely are an address, 10.100.200.250, or a telephone's, 555 123 456. */
static bool is_grouped_code(Text text) {
    size_t dots = 0, spaces = 0;
    bool fits_bytes = true;
    for (size_t i = 0, group = 0; i < text.length; i++) {
        dots += text.data[i] == '.';
        spaces += text.data[i] == ' ';
        group = ascii_is_digit(text.data[i]) ? group * 10 + (size_t)(text.data[i] - '0') : 0;
        fits_bytes &= group <= UINT8_MAX;
    }
    return (dots == 3 && fits_bytes) || (spaces >= 2 && text.data[3] == ' ');
}

bool csv_spell_number(Text text, unsigned decimal, CsvNumber *out) {
    TRY(text.length < CSV_MAX_NUMBER_BYTES);
    Cursor cursor = {text.data, text.data + text.length};
    out->length = 0;
    bool has_plus = accept(&cursor, '+');
    if (!has_plus && (accept(&cursor, '-') || accept_word(&cursor, "\xe2\x88\x92"))) out->plain[out->length++] = '-';
    bool starts_with_zero = peek(&cursor) == '0';
    size_t digits = copy_digits(&cursor, out);
    bool has_comma = decimal == CSV_DECIMAL_COMMA;
    if (digits >= 1 && digits <= 3 && !starts_with_zero) TRY(copy_groups(&cursor, has_comma ? '.' : ',', out));
    out->is_whole = !accept(&cursor, has_comma ? ',' : '.');
    out->is_code = (starts_with_zero && digits > 1) || (has_plus && out->is_whole);
    if (out->is_whole && out->length > digits + 1) out->is_code |= is_grouped_code(text);
    if (!out->is_whole) {
        out->plain[out->length++] = '.';
        digits = copy_digits(&cursor, out);
    }
    TRY(digits > 0);
    if (accept_word(&cursor, "e")) TRY(copy_exponent(&cursor, out));
    return cursor.at == cursor.end;
}

/* Returns how many digits it read. */
static int read_digits(Cursor *cursor, int most, int *out) {
    int count = 0;
    for (*out = 0; count < most && ascii_is_digit(peek(cursor)); count++) *out = *out * 10 + (*cursor->at++ - '0');
    return count;
}

typedef struct DatePart {
    int number, digits; /* no digits for a month's name */
} DatePart;

static bool read_month_name(Cursor *cursor, int *month) {
    const char *start = cursor->at;
    while (ascii_is_alpha(peek(cursor))) cursor->at++;
    size_t length = (size_t)(cursor->at - start);
    for (*month = 1; length >= 3 && *month <= 12; ++*month) {
        const char *name = calendar_month_names[*month - 1];
        size_t same = 0;
        while (same < length && ascii_lower(name[same]) == ascii_lower(start[same])) same++;
        if (same == length) return true;
    }
    return false;
}

static bool read_part(Cursor *cursor, DatePart *part) {
    part->digits = read_digits(cursor, 4, &part->number);
    return part->digits > 0 ? part->digits != 3 : read_month_name(cursor, &part->number);
}

/* Returns the mark between two parts, or 0. */
static char read_separator(Cursor *cursor) {
    char mark = peek(cursor);
    if (mark != '-' && mark != '/' && mark != '.' && mark != ',' && mark != ' ') return 0;
    cursor->at++;
    if (mark != ' ') accept(cursor, ' ');
    return mark;
}

/* The order of three numbers, or 0 if they are no date. */
static unsigned order_of_numbers(const DatePart parts[3], char mark, unsigned order, bool is_order_stated) {
    if (mark == ' ' || mark == ',') return 0;
    if (parts[0].digits == 4) return CSV_YEAR_FIRST;
    if (is_order_stated) return order;
    /* With a short year, 1.2.10 is more likely a version, and 01-02-03 could start with the year. */
    if (parts[2].digits != 4 && (mark == '-' || (mark == '.' && parts[0].digits + parts[1].digits < 4))) return 0;
    return mark == '.' ? CSV_DAY_FIRST : order;
}

static bool read_date(Cursor *cursor, unsigned order, bool is_order_stated, int64_t *days) {
    DatePart parts[3];
    TRY(read_part(cursor, &parts[0]));
    char mark = read_separator(cursor);
    TRY(mark != 0 && read_part(cursor, &parts[1]));
    char second_mark = read_separator(cursor);
    TRY(second_mark != 0 && read_part(cursor, &parts[2]));
    if (parts[0].digits == 0) {
        order = CSV_MONTH_FIRST;
    } else if (parts[1].digits == 0) {
        bool is_year_first = parts[0].digits == 4 || (order == CSV_YEAR_FIRST && parts[2].digits != 4);
        order = is_year_first ? CSV_YEAR_FIRST : CSV_DAY_FIRST;
    } else {
        order = order_of_numbers(parts, mark, order, is_order_stated);
        TRY(order != 0 && mark == second_mark);
    }
    DatePart year = parts[order == CSV_YEAR_FIRST ? 0 : 2], month = parts[order == CSV_MONTH_FIRST ? 0 : 1];
    DatePart day = parts[order == CSV_YEAR_FIRST ? 2 : order == CSV_MONTH_FIRST];
    TRY(year.digits >= 2 && month.digits <= 2 && day.digits >= 1 && day.digits <= 2);
    if (year.digits == 2) year.number += year.number < 70 ? 2000 : 1900; /* as PostgreSQL has it */
    TRY(year.number > 0 && calendar_date_is_valid((CivilDate){year.number, month.number, day.number}));
    *days = calendar_days(year.number, month.number, day.number);
    return true;
}

static bool read_time(Cursor *cursor, int64_t *micros) {
    int hour, minute, second = 0, fraction = 0;
    TRY(read_digits(cursor, 2, &hour) > 0 && accept(cursor, ':') && read_digits(cursor, 2, &minute) == 2);
    if (accept(cursor, ':')) {
        TRY(read_digits(cursor, 2, &second) == 2);
        if (accept(cursor, '.') || accept(cursor, ',')) {
            for (int digits = read_digits(cursor, 6, &fraction); digits < 6; digits++) fraction *= 10;
            while (peek(cursor) == '0') cursor->at++;
        }
    }
    accept_space(cursor);
    bool is_afternoon = accept_word(cursor, "pm");
    if (is_afternoon || accept_word(cursor, "am")) {
        TRY(hour <= 12);
        hour = hour % 12 + (is_afternoon ? 12 : 0);
        accept_space(cursor);
    }
    *micros = calendar_micros((CivilTime){hour, minute, second, fraction});
    return hour < 24 && minute < 60 && second < 60;
}

static bool read_offset(Cursor *cursor, int *offset) {
    if (accept_word(cursor, "z") || accept_word(cursor, "utc") || accept_word(cursor, "gmt")) return true;
    bool is_west = accept(cursor, '-');
    int hours, minutes;
    TRY((is_west || accept(cursor, '+')) && read_digits(cursor, 2, &hours) == 2);
    accept(cursor, ':');
    TRY(read_digits(cursor, 2, &minutes) != 1);
    *offset = (hours * 60 + minutes) * (is_west ? -60 : 60);
    return hours < 16 && minutes < 60;
}

bool csv_spell_moment(Text text, unsigned order, bool is_order_stated, CsvMoment *out) {
    Cursor cursor = {text.data, text.data + text.length};
    *out = (CsvMoment){0};
    TRY(read_date(&cursor, order, is_order_stated, &out->days));
    if (cursor.at == cursor.end) return true;
    accept(&cursor, ',');
    out->has_time = true;
    TRY((accept(&cursor, 'T') || accept_space(&cursor)) && read_time(&cursor, &out->micros));
    out->has_offset = cursor.at < cursor.end;
    return !out->has_offset || (read_offset(&cursor, &out->offset) && cursor.at == cursor.end);
}

bool csv_is_number(Text text) {
    CsvNumber number;
    return csv_spell_number(text, CSV_DECIMAL_POINT, &number) || csv_spell_number(text, CSV_DECIMAL_COMMA, &number);
}

bool csv_is_moment(Text text) {
    CsvMoment moment;
    return csv_spell_moment(text, CSV_DAY_FIRST, false, &moment) ||
           csv_spell_moment(text, CSV_MONTH_FIRST, false, &moment);
}
