/* types/datetime/literal.c: gives each token of a date or time literal its meaning.
 *
 * What a token means depends on which parts are known already, and each part may be given only once. */
#include "types/datetime/literal.h"

#include "types/datetime/scan.h"
#include "types/datetime/timestamp.h"
#include "types/datetime/words.h"
#include "types/datetime/zone_reference.h"

enum {
    HAS_YEAR = 1 << 0,
    HAS_MONTH = 1 << 1,
    HAS_DAY = 1 << 2,
    HAS_DAY_OF_YEAR = 1 << 3,
    HAS_HOUR = 1 << 4,
    HAS_MINUTE = 1 << 5,
    HAS_SECOND = 1 << 6,
    HAS_FRACTION = 1 << 7,
    HAS_ZONE = 1 << 8,
    HAS_DAYLIGHT_ZONE = 1 << 9,
    HAS_DAYLIGHT_WORD = 1 << 10,
    HAS_WEEKDAY = 1 << 11,
    HAS_MERIDIEM = 1 << 12,
    HAS_ERA = 1 << 13,
    HAS_SPECIAL = 1 << 14,
    HAS_CHANGING_ZONE = 1 << 15,
    HAS_DATE = HAS_YEAR | HAS_MONTH | HAS_DAY,
    HAS_TIME = HAS_HOUR | HAS_MINUTE | HAS_SECOND | HAS_FRACTION,
};

typedef struct Reader {
    Environment *environment;
    bool is_time_only;
    const ScanTokens *tokens;
    size_t index;
    unsigned parts;
    TimeUnit label; /* waits for its number */
    CivilDate date;
    CivilTime time;
    int day_of_year, meridiem_hours;
    bool has_month_name, has_short_year, is_julian, is_bc;
    Word special; /* epoch or an infinity */
    ZoneReference zone;
    ScanFault fault;
    Error *error;
} Reader;

static bool has_all(const Reader *reader, unsigned parts) { return (reader->parts & parts) == parts; }

static bool claim(Reader *reader, unsigned parts) {
    TRY((reader->parts & parts) == 0);
    reader->parts |= parts;
    return true;
}

static bool set_part(Reader *reader, unsigned part, int *field, int value) {
    *field = value;
    return claim(reader, part);
}

static int digits_value(const char *digits, size_t count) {
    int64_t value = 0;
    for (size_t i = 0; i < count && ascii_is_digit(digits[i]); i++)
        value = MIN(value * 10 + (digits[i] - '0'), INT32_MAX);
    return (int)value;
}

/* YYYYMMDD, YYMMDD, HHMMSS or HHMM. */
static bool read_packed(Reader *reader, const char *text, bool may_be_date) {
    size_t length = strcspn(text, ".");
    if (text[length] == '.') {
        TRY(scan_micros(text + length, &reader->time.micro));
    } else if (may_be_date && !has_all(reader, HAS_DATE) && length >= 6) {
        reader->date = (CivilDate){digits_value(text, length - 4), digits_value(text + length - 4, 2),
                                   digits_value(text + length - 2, 2)};
        reader->has_short_year |= length == 6;
        return claim(reader, HAS_DATE);
    }
    TRY(length == 4 || length == 6);
    reader->time.hour = digits_value(text, 2);
    reader->time.minute = digits_value(text + 2, 2);
    reader->time.second = digits_value(text + 4, length - 4);
    return claim(reader, HAS_TIME);
}

/* Which part of the date a lone number is, or 0. */
static unsigned next_date_part(const Reader *reader, size_t length, bool has_month_name) {
    DateOrder order = reader->environment->date_order;
    bool looks_like_year = length >= 3 || order == DATE_ORDER_YMD;
    switch (reader->parts & HAS_DATE) {
    case 0: return looks_like_year ? HAS_YEAR : order == DATE_ORDER_DMY ? HAS_DAY : HAS_MONTH;
    case HAS_YEAR:
    case HAS_DAY: return HAS_MONTH;
    case HAS_MONTH: return has_month_name && looks_like_year ? HAS_YEAR : HAS_DAY;
    case HAS_YEAR | HAS_MONTH: return HAS_DAY;
    case HAS_MONTH | HAS_DAY: return HAS_YEAR;
    default: return 0;
    }
}

static bool read_date_number(Reader *reader, const char *text, bool has_month_name) {
    const char *rest = text;
    int value = 0;
    TRY(scan_int(&rest, &value, &reader->fault) && rest != text);
    if (has_all(reader, HAS_DATE) || (*rest == '.' && rest - text > 2)) return read_packed(reader, text, false);
    if (*rest != '\0') TRY(scan_micros(rest, &reader->time.micro));

    size_t length = strlen(text);
    if (length == 3 && (reader->parts & HAS_DATE) == HAS_YEAR && value >= 1 && value <= 366) {
        return set_part(reader, HAS_DAY_OF_YEAR | HAS_MONTH | HAS_DAY, &reader->day_of_year, value);
    }
    switch (next_date_part(reader, length, has_month_name)) {
    case HAS_YEAR: reader->has_short_year = length <= 2; return set_part(reader, HAS_YEAR, &reader->date.year, value);
    case HAS_MONTH: return set_part(reader, HAS_MONTH, &reader->date.month, value);
    case HAS_DAY:
        if (has_month_name && length >= 3 && reader->has_short_year) { /* 08-Jan-1999: the 08 was no year after all */
            int day = reader->date.year;
            reader->date.year = value;
            reader->has_short_year = false;
            value = day;
        }
        return set_part(reader, HAS_DAY, &reader->date.day, value);
    default: return false;
    }
}

/* Cuts the text, in place, into runs of digits or of letters. */
static bool split_date(char *text, char *pieces[SCAN_MAX_TOKENS], size_t *count) {
    while (*text != '\0' && *count < SCAN_MAX_TOKENS) {
        while (!ascii_is_digit(*text) && !ascii_is_alpha(*text)) TRY(*text++ != '\0');
        pieces[(*count)++] = text;
        bool is_number = ascii_is_digit(*text);
        while (is_number ? ascii_is_digit(*text) : ascii_is_alpha(*text)) text++;
        if (*text != '\0') *text++ = '\0';
    }
    return true;
}

/* A month's name is read first, since it settles what the numbers are. */
static bool read_date(Reader *reader, char *text) {
    char *pieces[SCAN_MAX_TOKENS];
    size_t count = 0;
    TRY(split_date(text, pieces, &count));
    bool has_month_name = false;
    for (size_t i = 0; i < count; i++) {
        if (ascii_is_digit(*pieces[i])) continue;
        Word word = word_find(text_of(pieces[i]));
        TRY(word.kind == WORD_MONTH && set_part(reader, HAS_MONTH, &reader->date.month, word.value));
        has_month_name = true;
    }
    for (size_t i = 0; i < count; i++) {
        if (ascii_is_digit(*pieces[i])) TRY(read_date_number(reader, pieces[i], has_month_name));
    }
    return (reader->parts & ~(unsigned)(HAS_DAY_OF_YEAR | HAS_ZONE)) == HAS_DATE;
}

static bool read_offset(Reader *reader, const char *text) {
    return scan_offset(text, &reader->zone.seconds, &reader->fault) && claim(reader, HAS_ZONE);
}

/* Leaves the zone NULL if there is none of that name. */
static bool look_up_zone(Reader *reader, const char *name) {
    return zone_lookup(reader->environment, text_of(name), &reader->zone.zone, reader->error) ||
           scan_fail(&reader->fault, FAULT_REPORTED);
}

static bool set_julian_day(Reader *reader, int day) {
    reader->date = calendar_date((int64_t)day + JULIAN_EPOCH_DAYS);
    reader->is_julian = true;
    return claim(reader, HAS_DATE);
}

/* A time may follow a date, which then comes first and is followed by a clock or ends in a zone's name. */
static bool is_date_before_time(const Reader *reader, bool clock_suffices) {
    const ScanTokens *tokens = reader->tokens;
    return reader->index == 0 && tokens->count >= 2 &&
           (tokens->items[tokens->count - 1].kind == SCAN_COMPOUND ||
            (clock_suffices && tokens->items[1].kind == SCAN_CLOCK));
}

static bool read_compound(Reader *reader, char *text) {
    TimeUnit label = reader->label;
    reader->label = UNIT_NONE;
    if (label == UNIT_JULIAN && !reader->is_time_only) { /* J2451187-08 */
        const char *rest = text;
        int day = 0;
        return scan_int(&rest, &day, &reader->fault) && set_julian_day(reader, day) && read_offset(reader, rest) &&
               claim(reader, HAS_TIME);
    }
    bool is_date = reader->is_time_only ? is_date_before_time(reader, true)
                                        : label == UNIT_NONE && !has_all(reader, HAS_MONTH | HAS_DAY);
    if (is_date) return read_date(reader, text);
    if (label == UNIT_NONE && !ascii_is_digit(*text)) {
        TRY(look_up_zone(reader, text));
        if (reader->zone.zone) return claim(reader, HAS_ZONE);
        reader->fault = FAULT_REPORTED;
        return zone_not_recognized(text_of(text), reader->error);
    }
    char *offset = strchr(text, '-'); /* 040506-08 */
    TRY((label == UNIT_NONE || label == UNIT_CLOCK) && !has_all(reader, HAS_TIME) && offset &&
        read_offset(reader, offset));
    *offset = '\0';
    return read_packed(reader, text, !reader->is_time_only);
}

static bool read_clock(Reader *reader, const char *text) {
    TRY(reader->is_time_only || reader->label == UNIT_NONE || reader->label == UNIT_CLOCK);
    reader->label = UNIT_NONE;
    TRY(scan_clock(text, false, &reader->time, &reader->fault));
    if (!reader->is_time_only && !calendar_time_is_valid(reader->time)) return scan_fail(&reader->fault, FAULT_FIELD);
    return claim(reader, HAS_TIME);
}

/* The number in Y2001, H04, J2451187.5 or T040506. */
static bool read_labelled(Reader *reader, const char *text) {
    TimeUnit label = reader->label;
    reader->label = UNIT_NONE;
    reader->special = (Word){WORD_NONE};
    const char *rest = text;
    int value = 0;
    double fraction = 0;
    TRY(scan_int(&rest, &value, &reader->fault) && scan_fraction(rest, &fraction));
    bool has_fraction = *rest != '\0';
    TRY(!has_fraction || label == UNIT_JULIAN || label == UNIT_CLOCK || label == UNIT_SECOND);
    if (label == UNIT_MONTH && has_all(reader, HAS_MONTH | HAS_HOUR)) label = UNIT_MINUTE;
    switch (label) {
    case UNIT_YEAR: return set_part(reader, HAS_YEAR, &reader->date.year, value);
    case UNIT_MONTH: return set_part(reader, HAS_MONTH, &reader->date.month, value);
    case UNIT_DAY: return set_part(reader, HAS_DAY, &reader->date.day, value);
    case UNIT_HOUR: reader->time.hour = value; return claim(reader, HAS_HOUR);
    case UNIT_MINUTE: return set_part(reader, HAS_MINUTE, &reader->time.minute, value);
    case UNIT_SECOND:
        return scan_micros(rest, &reader->time.micro) &&
               set_part(reader, has_fraction ? HAS_SECOND | HAS_FRACTION : HAS_SECOND, &reader->time.second, value);
    case UNIT_JULIAN:
        if (has_fraction) reader->time = calendar_time((int64_t)(fraction * MICROS_PER_DAY));
        return set_julian_day(reader, value) && (!has_fraction || claim(reader, HAS_TIME));
    case UNIT_CLOCK: return read_packed(reader, text, false);
    default: return false;
    }
}

static bool read_number(Reader *reader, char *text) {
    if (reader->label != UNIT_NONE) return read_labelled(reader, text);
    size_t whole = strcspn(text, ".");
    bool has_point = text[whole] == '.';
    if (reader->is_time_only) {
        return has_point && is_date_before_time(reader, false) ? read_date(reader, text)
                                                               : read_packed(reader, text, false);
    }
    if (has_point && !(reader->parts & HAS_DATE)) return read_date(reader, text); /* 1999.008 */
    bool is_long = strlen(text) >= 6 && (!(reader->parts & HAS_DATE) || !(reader->parts & HAS_TIME));
    if (is_long || (has_point && whole > 2)) return read_packed(reader, text, true);
    return read_date_number(reader, text, reader->has_month_name);
}

static int64_t local_now(const Reader *reader) {
    return timestamp_wall_clock(reader->environment->zone, reader->environment->transaction_time);
}

static bool read_now(Reader *reader) {
    const Environment *environment = reader->environment;
    int64_t now = local_now(reader);
    reader->date = calendar_date(timestamp_days(now));
    reader->time = calendar_time(timestamp_time(now));
    if (reader->is_time_only) return claim(reader, HAS_TIME);
    reader->zone.seconds = zone_offset_at(environment->zone, environment->transaction_time)->seconds;
    return claim(reader, HAS_DATE | HAS_TIME | HAS_ZONE);
}

static bool read_month_name(Reader *reader, int month) {
    bool was_day = (reader->parts & (HAS_MONTH | HAS_DAY)) == HAS_MONTH && !reader->has_month_name &&
                   reader->date.month >= 1 && reader->date.month <= 31; /* 8 January */
    if (was_day) reader->date.day = reader->date.month;
    reader->has_month_name = true;
    return set_part(reader, was_day ? HAS_DAY : HAS_MONTH, &reader->date.month, month);
}

static bool read_label(Reader *reader, TimeUnit label) {
    reader->label = label;
    if (label != UNIT_CLOCK) return true;
    TRY((reader->is_time_only || has_all(reader, HAS_DATE)) && reader->index + 1 < reader->tokens->count);
    ScanKind next = reader->tokens->items[reader->index + 1].kind;
    return next != SCAN_WORD && next != SCAN_SIGNED;
}

static bool read_date_word(Reader *reader, Word word) {
    switch (word.kind) {
    case WORD_MONTH: return read_month_name(reader, word.value);
    case WORD_WEEKDAY: return claim(reader, HAS_WEEKDAY);
    case WORD_TODAY:
        reader->special = (Word){WORD_NONE};
        reader->date = calendar_date(timestamp_days(local_now(reader)) + word.value);
        return claim(reader, HAS_DATE);
    default: reader->special = word; return claim(reader, HAS_SPECIAL);
    }
}

static bool read_word(Reader *reader, const char *text) {
    const ZoneAbbreviation *abbreviation = zone_abbreviation_find(text_of(text));
    if (abbreviation) {
        TRY(claim(reader, HAS_ZONE | (abbreviation->zone          ? HAS_CHANGING_ZONE
                                      : abbreviation->is_daylight ? HAS_DAYLIGHT_ZONE
                                                                  : 0)));
        return zone_reference_of(reader->environment, abbreviation, &reader->zone, reader->error) ||
               scan_fail(&reader->fault, FAULT_REPORTED);
    }
    Word word = word_find(text_of(text));
    switch (word.kind) {
    case WORD_NONE: return look_up_zone(reader, text) && reader->zone.zone && claim(reader, HAS_ZONE);
    case WORD_FILLER: return true;
    case WORD_MERIDIEM: return set_part(reader, HAS_MERIDIEM, &reader->meridiem_hours, word.value);
    case WORD_ERA: reader->is_bc = word.value; return claim(reader, HAS_ERA);
    case WORD_LABEL: return read_label(reader, (TimeUnit)word.value);
    case WORD_DAYLIGHT:
        reader->zone.seconds += SECONDS_PER_HOUR;
        return claim(reader, HAS_DAYLIGHT_WORD | HAS_DAYLIGHT_ZONE);
    case WORD_NOW: reader->special = (Word){WORD_NONE}; return read_now(reader);
    case WORD_MIDNIGHT: reader->special = (Word){WORD_NONE}; return claim(reader, HAS_TIME | HAS_ZONE);
    default: return !reader->is_time_only && read_date_word(reader, word);
    }
}

static bool read_token(Reader *reader, ScanToken token) {
    switch (token.kind) {
    case SCAN_NUMBER: return read_number(reader, token.text);
    case SCAN_SIGNED: return read_offset(reader, token.text);
    case SCAN_CLOCK: return read_clock(reader, token.text);
    case SCAN_COMPOUND: return read_compound(reader, token.text);
    case SCAN_WORD: return read_word(reader, token.text);
    }
    return false;
}

static bool settle_date(Reader *reader) {
    CivilDate *date = &reader->date;
    if (has_all(reader, HAS_YEAR) && !reader->is_julian) {
        if (reader->has_short_year && !reader->is_bc)
            date->year += date->year < 70 ? 2000 : date->year < 100 ? 1900 : 0;
        if (date->year <= 0) return scan_fail(&reader->fault, FAULT_FIELD);
        if (reader->is_bc) date->year = 1 - date->year;
    }
    if (has_all(reader, HAS_DAY_OF_YEAR)) *date = calendar_date(calendar_days(date->year, 1, reader->day_of_year));
    if ((has_all(reader, HAS_MONTH) && (date->month < 1 || date->month > 12)) ||
        (has_all(reader, HAS_DAY) && (date->day < 1 || date->day > 31))) {
        return scan_fail(&reader->fault, FAULT_MONTH_OR_DAY);
    }
    return !has_all(reader, HAS_DATE) || calendar_date_is_valid(*date) || scan_fail(&reader->fault, FAULT_FIELD);
}

static bool settle_time(Reader *reader) {
    if (has_all(reader, HAS_MERIDIEM)) {
        if (reader->time.hour > 12) return scan_fail(&reader->fault, FAULT_FIELD);
        reader->time.hour = reader->time.hour % 12 + reader->meridiem_hours;
    }
    return !reader->is_time_only || calendar_time_is_valid(reader->time) || scan_fail(&reader->fault, FAULT_FIELD);
}

/* A time without a date is taken as today's, unless it names a zone whose offset depends on the day. */
static bool settle_offset(Reader *reader, Moment *out) {
    ZoneReference *zone = &reader->zone;
    bool is_fixed = has_all(reader, HAS_ZONE) && zone->zone == NULL;
    bool is_named = zone->zone != NULL && zone->abbreviation == NULL;
    TRY(is_fixed || !has_all(reader, HAS_DAYLIGHT_WORD));
    if (!has_all(reader, HAS_ZONE)) zone->zone = reader->environment->zone;
    if (!has_all(reader, HAS_DATE)) {
        TRY(is_named ? zone_is_fixed(zone->zone) : is_fixed || !(reader->parts & HAS_DATE));
        out->days = timestamp_days(local_now(reader));
    }
    out->offset = date_in_range(out->days) ? zone_reference_of_local(zone, out->days, out->micros) : zone->seconds;
    return true;
}

static bool read_all(Reader *reader, Moment *out) {
    for (; reader->index < reader->tokens->count; reader->index++)
        TRY(read_token(reader, reader->tokens->items[reader->index]));
    TRY(settle_date(reader) && settle_time(reader));
    if (reader->special.kind != WORD_NONE) {
        *out = (Moment){.infinity = reader->special.value, .days = UNIX_EPOCH_DAYS};
        return true;
    }
    TRY(has_all(reader, reader->is_time_only ? HAS_TIME : HAS_DATE));
    *out = (Moment){.micros = calendar_micros(reader->time)};
    if (has_all(reader, HAS_DATE)) out->days = calendar_days(reader->date.year, reader->date.month, reader->date.day);
    return settle_offset(reader, out);
}

bool literal_read(Environment *environment, TypeId type, Text text, Moment *out, Error *error) {
    if (literal_read_iso(environment, type, text, out)) return true;
    ScanTokens tokens;
    Reader reader = {.environment = environment,
                     .is_time_only = type == TYPE_TIME || type == TYPE_TIMETZ,
                     .tokens = &tokens,
                     .error = error};
    if (scan_tokens(text, &tokens) && read_all(&reader, out)) return true;
    const char *name = type == TYPE_TIME ? "time" : type == TYPE_TIMESTAMP ? "timestamp" : type_name(type);
    return scan_report(reader.fault, name, text, error);
}
