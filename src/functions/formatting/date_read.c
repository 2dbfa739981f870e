/* functions/formatting/date_read.c: to_date and to_timestamp. The text is read into fields, which are then combined. */
#include "base/utf8.h"
#include "functions/formatting/date_template.h"
#include "types/datetime/scan.h"
#include "types/datetime/timestamp.h"

typedef struct Reader {
    const char *at;
    const TemplateNode *node, *end;
    bool is_exact;
    int skipped;             /* characters passed over since the last field, less those that the template asked for */
    int fields[FIELD_COUNT]; /* 0 is the same as not given */
    DateConvention convention;
    bool has_12_hour_clock;
    int year_digits, precision, zone_sign;
    Error *error;
} Reader;

static bool fail_value(const Reader *reader, Text value, const char *detail) {
    value.length = utf8_valid_length(value);
    error_write(reader->error, 0, SQLSTATE_INVALID_DATETIME_FORMAT, "invalid value \"%.*s\" for \"%.*s\"",
                TEXT_ARGS(value), TEXT_ARGS(reader->node->spelling));
    return error_detail(reader->error, "%s", detail);
}

static bool fail_range(const Reader *reader) {
    return error_set(reader->error, SQLSTATE_DATETIME_OVERFLOW, "value for \"%.*s\" in source string is out of range",
                     TEXT_ARGS(reader->node->spelling));
}

static bool set_field(Reader *reader, DateField field, int64_t value) {
    if (value != (int)value) return fail_range(reader);
    if (reader->fields[field] != 0 && reader->fields[field] != value) {
        return error_set(reader->error, SQLSTATE_INVALID_DATETIME_FORMAT,
                         "conflicting values for \"%.*s\" field in formatting string",
                         TEXT_ARGS(reader->node->spelling));
    }
    reader->fields[field] = (int)value;
    return true;
}

static int skip_spaces(Reader *reader) {
    int count = 0;
    for (; ascii_is_space(*reader->at); reader->at++) count++;
    return count;
}

/* A number runs as far as its digits do, unless another follows it at once. */
static bool has_fixed_width(const Reader *reader) {
    const TemplateNode *next = reader->node + 1;
    if (reader->node->is_compact || reader->node->is_ordinal || next == reader->end) return false;
    const DatePattern *pattern = &date_patterns[next->pattern];
    return next->pattern ? pattern->digits > 0 : ascii_is_digit(next->spelling.data[0]);
}

/* `length` is how many characters it took. */
static bool read_int(Reader *reader, int digits, int *value, int *length) {
    const char *start = reader->at;
    skip_spaces(reader);
    Text shown = {reader->at, strnlen(reader->at, (size_t)digits)};
    ScanFault fault;
    if (has_fixed_width(reader)) {
        if (shown.length < (size_t)digits) {
            return error_set(reader->error, SQLSTATE_INVALID_DATETIME_FORMAT,
                             "source string too short for \"%.*s\" formatting field",
                             TEXT_ARGS(reader->node->spelling));
        }
        char copy[8] = {0};
        memcpy(copy, shown.data, shown.length);
        const char *end = copy;
        if (!scan_int(&end, value, &fault)) return fail_range(reader);
        if (end != copy && *end != '\0')
            return fail_value(reader, shown, "The field has too few digits. FM allows that.");
        reader->at += end - copy;
    } else {
        if (!scan_int(&reader->at, value, &fault)) return fail_range(reader);
        if (reader->at == shown.data) reader->at = start;
    }
    *length = (int)(reader->at - start);
    return *length > 0 || fail_value(reader, shown, "The field needs an integer.");
}

/* The year nearest 2020 that ends in these digits. */
static int complete_year(int year) {
    return year + (year < 70 ? 2000 : year < 100 ? 1900 : year < 520 ? 2000 : year < 1000 ? 1000 : 0);
}

static bool read_number(Reader *reader, const DatePattern *pattern) {
    int value = 0, length = 0;
    TRY(read_int(reader, pattern->digits, &value, &length));
    if (pattern->field == FIELD_QUARTER) return true; /* it names no one day */
    DateField field = pattern->field == FIELD_HOUR_12    ? FIELD_HOUR_24
                      : pattern->field == FIELD_FRACTION ? FIELD_MICROSECOND
                                                         : pattern->field;
    TRY(set_field(reader, field, value));
    int *stored = &reader->fields[field];
    reader->has_12_hour_clock |= pattern->field == FIELD_HOUR_12;
    if (pattern->field == FIELD_FRACTION) reader->precision = pattern->digits;
    if (field == FIELD_MILLISECOND || field == FIELD_MICROSECOND) {
        for (; length < (field == FIELD_MILLISECOND ? 3 : 6); length++) *stored *= 10;
    } else if (field == FIELD_YEAR) {
        reader->year_digits = pattern->digits;
        if (pattern->digits < 4 && length < 4) *stored = complete_year(value);
    } else if (field == FIELD_WEEKDAY && pattern->convention == CONVENTION_ISO) {
        *stored = value >= 7 ? 1 : value + 1;
    } else if (field == FIELD_ZONE_MINUTE && reader->zone_sign == 0) {
        reader->zone_sign = 1;
    }
    return true;
}

static bool read_year_with_comma(Reader *reader) {
    int thousands = 0, rest = 0;
    ScanFault fault;
    const char *start = reader->at;
    if (!scan_int(&reader->at, &thousands, &fault)) return fail_range(reader);
    if (reader->at == start || reader->at[0] != ',' || !ascii_is_digit(reader->at[1])) {
        return error_set(reader->error, SQLSTATE_INVALID_DATETIME_FORMAT, "invalid input string for \"Y,YYY\"");
    }
    reader->at++;
    for (int i = 0; i < 3 && ascii_is_digit(*reader->at); i++) rest = rest * 10 + (*reader->at++ - '0');
    reader->year_digits = 4;
    return set_field(reader, FIELD_YEAR, (int64_t)thousands * 1000 + rest);
}

/* A minus that was passed over as a separator is the sign after all. */
static bool read_zone_hour(Reader *reader) {
    if (*reader->at != '\0' && strchr("+- ", *reader->at)) {
        reader->zone_sign = *reader->at++ == '-' ? -1 : 1;
    } else {
        reader->zone_sign = reader->skipped > 0 && reader->at[-1] == '-' ? -1 : 1;
    }
    int hours = 0, length = 0;
    return read_int(reader, 2, &hours, &length) && set_field(reader, FIELD_ZONE_HOUR, hours);
}

/* Takes the longest of the words that matches in any case, comparing at most `letters`, and stores `base` + its index.
 */
static bool read_word(Reader *reader, const char *const *words, int count, size_t letters, DateField field, int base) {
    size_t best_length = 0;
    int best = 0;
    for (int i = 0; i < count; i++) {
        size_t length = strnlen(words[i], letters), same = 0;
        while (same < length && ascii_lower(reader->at[same]) == ascii_lower(words[i][same])) same++;
        if (same < length || length <= best_length) continue;
        best_length = length;
        best = i;
    }
    if (best_length == 0)
        return fail_value(reader, (Text){reader->at, strcspn(reader->at, " \t\n\r\f")},
                          "The field allows no such word.");
    reader->at += best_length;
    return set_field(reader, field, base + best);
}

static bool read_field(Reader *reader, const DatePattern *pattern) {
    static const char *const roman_months[] = {"I",   "II",   "III", "IV", "V",  "VI",
                                               "VII", "VIII", "IX",  "X",  "XI", "XII"};
    switch (pattern->field) {
    case FIELD_EXACT: reader->is_exact = true; return true;
    case FIELD_MERIDIEM:
    case FIELD_ERA: {
        const char *const words[] = {date_pattern_word(pattern, false), date_pattern_word(pattern, true)};
        reader->has_12_hour_clock |= pattern->field == FIELD_MERIDIEM;
        return read_word(reader, words, 2, LONGEST_NAME, pattern->field, 0);
    }
    case FIELD_MONTH_NAME: return read_word(reader, calendar_month_names, 12, (size_t)pattern->letters, FIELD_MONTH, 1);
    case FIELD_ROMAN_MONTH: return read_word(reader, roman_months, 12, LONGEST_NAME, FIELD_MONTH, 1);
    case FIELD_WEEKDAY_NAME:
        TRY(read_word(reader, calendar_weekday_names, 7, (size_t)pattern->letters, FIELD_WEEKDAY, 0));
        reader->fields[FIELD_WEEKDAY]++;
        return true;
    case FIELD_ZONE_NAME:
    case FIELD_ZONE_OFFSET:
        return error_set(reader->error, SQLSTATE_NOT_SUPPORTED,
                         "formatting field \"%.*s\" is only supported in to_char", TEXT_ARGS(reader->node->spelling));
    case FIELD_ZONE_HOUR: return read_zone_hour(reader);
    default:
        TRY(pattern->field == FIELD_YEAR_WITH_COMMA ? read_year_with_comma(reader) : read_number(reader, pattern));
        if (!reader->node->is_ordinal || pattern->field == FIELD_ZONE_MINUTE) return true;
        for (size_t i = 0; i < strlen("th"); i++) template_skip_character(&reader->at);
        return true;
    }
}

static bool is_separator(char c) {
    return ascii_is_space(c) || (c > ' ' && c <= '~' && !ascii_is_alpha(c) && !ascii_is_digit(c));
}

/* Without FX, a separator matches any separator or none, and other text any one character. */
static void pass_text(Reader *reader) {
    if (reader->is_exact) {
        template_skip_character(&reader->at);
    } else if (!reader->node->is_quoted && is_separator(reader->node->spelling.data[0])) {
        if (is_separator(*reader->at)) {
            reader->at++;
        } else {
            reader->skipped--;
        }
    } else if (reader->skipped > 0) {
        reader->skipped--;
    } else {
        template_skip_character(&reader->at);
    }
}

static bool read_fields(Reader *reader) {
    for (const TemplateNode *first = reader->node; reader->node < reader->end && *reader->at != '\0'; reader->node++) {
        const DatePattern *pattern = &date_patterns[reader->node->pattern];
        if (!reader->is_exact && pattern->field != FIELD_EXACT &&
            (pattern->field != FIELD_NONE || reader->node == first)) {
            reader->skipped += skip_spaces(reader);
        }
        if (pattern->field == FIELD_NONE) {
            pass_text(reader);
            continue;
        }
        if (reader->convention == CONVENTION_ANY) reader->convention = pattern->convention;
        if (pattern->convention != CONVENTION_ANY && pattern->convention != reader->convention) {
            error_write(reader->error, 0, SQLSTATE_INVALID_DATETIME_FORMAT, "invalid combination of date conventions");
            return error_hint(reader->error, "Use either the Gregorian patterns or those for ISO weeks.");
        }
        TRY(read_field(reader, pattern));
        if (!reader->is_exact) reader->skipped = skip_spaces(reader);
    }
    return true;
}

static bool combine_time(const Reader *reader, CivilTime *time) {
    const int *fields = reader->fields;
    *time = calendar_time(fields[FIELD_SECOND_OF_DAY] * MICROS_PER_SECOND);
    if (fields[FIELD_SECOND]) time->second = fields[FIELD_SECOND];
    if (fields[FIELD_MINUTE]) time->minute = fields[FIELD_MINUTE];
    if (fields[FIELD_HOUR_24]) time->hour = fields[FIELD_HOUR_24];
    int64_t micro = (int64_t)fields[FIELD_MILLISECOND] * 1000 + fields[FIELD_MICROSECOND];
    time->micro = micro >= 0 && micro < MICROS_PER_SECOND ? (int)micro : -1;
    if (!reader->has_12_hour_clock) return true;
    if (time->hour < 1 || time->hour > 12) {
        error_write(reader->error, 0, SQLSTATE_INVALID_DATETIME_FORMAT, "hour \"%d\" is invalid for the 12-hour clock",
                    (int)time->hour);
        return error_hint(reader->error, "HH24 reads hours from 0 to 23.");
    }
    time->hour = time->hour % 12 + (fields[FIELD_MERIDIEM] ? 12 : 0);
    return true;
}

static int64_t combine_year(const Reader *reader) {
    int64_t sign = reader->fields[FIELD_ERA] ? -1 : 1;
    int64_t year = reader->fields[FIELD_YEAR], century = reader->fields[FIELD_CENTURY] * sign;
    if (century == 0 || (year != 0 && reader->year_digits > 2)) return year * sign + (year * sign < 0);
    if (year == 0) return (century > 0 ? century - 1 : century) * 100 + 1;
    int64_t in_century = year % 100 == 0 ? 100 : year % 100;
    return century > 0 ? (century - 1) * 100 + in_century : (century + 1) * 100 - in_century + 1;
}

/* A day of the year fills in whichever of the month and the day is still 1. */
static void apply_day_of_year(int64_t day_of_year, CivilDate *date) {
    int month = 1;
    for (; month <= 12 && day_of_year > calendar_month_length(date->year, month); month++)
        day_of_year -= calendar_month_length(date->year, month);
    if (date->month <= 1) date->month = month;
    if (date->day <= 1) date->day = (int)MAX(MIN(day_of_year, 32), 0);
}

static bool combine_date(const Reader *reader, Text text, int64_t *days) {
    const int *fields = reader->fields;
    int64_t year = combine_year(reader), day_of_year = fields[FIELD_DAY_OF_YEAR];
    if (year < -DATE_END_DAYS / 2 || year > DATE_END_DAYS / 2)
        return scan_report(FAULT_FIELD, NULL, text, reader->error);
    bool is_iso = reader->convention == CONVENTION_ISO;
    CivilDate date = {(int)year, 1, 1};
    if (fields[FIELD_JULIAN]) date = calendar_date((int64_t)fields[FIELD_JULIAN] + JULIAN_EPOCH_DAYS);
    if (fields[FIELD_WEEK] && is_iso) {
        int64_t weekday = fields[FIELD_WEEKDAY]; /* from 1 for Sunday */
        date = calendar_date(calendar_iso_week_start(date.year, fields[FIELD_WEEK]) + (weekday == 0  ? 0
                                                                                       : weekday > 1 ? weekday - 2
                                                                                                     : 6));
    } else if (fields[FIELD_WEEK]) {
        day_of_year = ((int64_t)fields[FIELD_WEEK] - 1) * 7 + 1;
    }
    if (fields[FIELD_DAY]) date.day = fields[FIELD_DAY];
    if (fields[FIELD_WEEK_OF_MONTH]) date.day = (MAX(MIN(fields[FIELD_WEEK_OF_MONTH], 6), 0) - 1) * 7 + 1;
    if (fields[FIELD_MONTH]) date.month = fields[FIELD_MONTH];
    if (day_of_year != 0 && (date.month <= 1 || date.day <= 1)) {
        if (date.year == 0 && !fields[FIELD_ERA]) {
            return error_set(reader->error, SQLSTATE_INVALID_DATETIME_FORMAT,
                             "cannot calculate day of year without year information");
        }
        if (is_iso) {
            date = calendar_date(calendar_iso_week_start(date.year, 1) + day_of_year - 1);
        } else {
            apply_day_of_year(day_of_year, &date);
        }
    }
    /* Without a year, a day past the month's end runs into the next. */
    bool has_year = fields[FIELD_YEAR] || fields[FIELD_CENTURY] || fields[FIELD_JULIAN];
    bool is_valid = calendar_date_is_valid(date) ||
                    (!has_year && date.month >= 1 && date.month <= 12 && date.day >= 1 && date.day <= 31);
    if (!is_valid) return scan_report(FAULT_FIELD, NULL, text, reader->error);
    *days = calendar_days(date.year, date.month, date.day);
    return true;
}

static bool read_by_template(const Call *call, const Value *args, Value *result, Error *error) {
    Text text = args[0].text;
    const Template *template = date_template_of_call(call, args[1].text, error);
    const char *string = template ? arena_string(call->arena, text, error) : NULL;
    TRY(string);
    Reader reader = {.at = string,
                     .node = template->nodes,
                     .end = template->nodes + template->count,
                     .precision = -1,
                     .error = error};
    CivilTime time;
    int64_t days = 0;
    TRY(read_fields(&reader) && combine_time(&reader, &time) && combine_date(&reader, text, &days));
    if (!calendar_time_is_valid(time) || time.hour == 24 || time.second == 60)
        return scan_report(FAULT_FIELD, NULL, text, error);
    int hours = reader.fields[FIELD_ZONE_HOUR], minutes = reader.fields[FIELD_ZONE_MINUTE];
    if (hours < 0 || hours > MAX_OFFSET_HOURS || minutes < 0 || minutes > 59)
        return scan_report(FAULT_OFFSET, NULL, text, error);

    if (call->function->result == TYPE_DATE) {
        result->integer = days;
        return date_in_range(days) || error_set(error, SQLSTATE_DATETIME_OVERFLOW, "date out of range: \"%s\"", string);
    }
    if (days < INT32_MIN || days > INT32_MAX) return datetime_out_of_range("timestamp", error);
    int64_t micros = calendar_micros(time);
    int32_t offset = reader.zone_sign ? reader.zone_sign * (hours * 60 + minutes) * 60
                                      : zone_offset_of_local(call->environment->zone, days, micros);
    return timestamp_narrow(timestamp_round(timestamp_compose(days, micros, offset), reader.precision),
                            &result->integer, error);
}

const Function date_reading_functions[] = {
    {"to_date", {TYPE_TEXT, TYPE_TEXT}, TYPE_DATE, .row = read_by_template},
    {"to_timestamp", {TYPE_TEXT, TYPE_TEXT}, TYPE_TIMESTAMPTZ, FUNCTION_STABLE, .row = read_by_template},
    {0},
};
