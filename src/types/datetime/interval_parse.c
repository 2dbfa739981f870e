/* types/datetime/interval_parse.c: reads intervals in PostgreSQL's, the SQL standard's and ISO 8601's spellings. */
#include <math.h>

#include "types/datetime/interval.h"
#include "types/datetime/scan.h"
#include "types/datetime/words.h"

typedef struct Sum {
    int64_t micros;
    int32_t days, months, years;
    ScanFault fault;
} Sum;

/* Both parts have the same sign. */
typedef struct Amount {
    int64_t whole;
    double fraction;
} Amount;

static bool add_micros(Sum *sum, int64_t count, int64_t scale) {
    return !__builtin_mul_overflow(count, scale, &count) && !__builtin_add_overflow(sum->micros, count, &sum->micros);
}

static bool add_count(int32_t *field, int64_t count, int scale) {
    int32_t scaled = 0;
    return !__builtin_mul_overflow(count, scale, &scaled) && !__builtin_add_overflow(*field, scaled, field);
}

static bool add_time(Sum *sum, Amount amount, int64_t scale) {
    double micros = amount.fraction * (double)scale;
    double rest = micros - trunc(micros);
    return add_micros(sum, amount.whole, scale) && add_micros(sum, (int64_t)micros + (rest > 0.5) - (rest < -0.5), 1);
}

static bool add_fraction_of_days(Sum *sum, double days) {
    return add_count(&sum->days, (int64_t)days, 1) && add_time(sum, (Amount){0, days - trunc(days)}, MICROS_PER_DAY);
}

static bool add_years(Sum *sum, Amount amount, int scale) {
    return add_count(&sum->years, amount.whole, scale) &&
           add_count(&sum->months, (int64_t)rint(amount.fraction * scale * 12), 1);
}

/* A fraction spills into the smaller units, but one of a year only into months. */
static bool add_amount(Sum *sum, Amount amount, TimeUnit unit) {
    bool fits = false;
    switch (unit) {
    case UNIT_MICROSECOND: fits = add_time(sum, amount, 1); break;
    case UNIT_MILLISECOND: fits = add_time(sum, amount, 1000); break;
    case UNIT_SECOND: fits = add_time(sum, amount, MICROS_PER_SECOND); break;
    case UNIT_MINUTE: fits = add_time(sum, amount, MICROS_PER_MINUTE); break;
    case UNIT_HOUR: fits = add_time(sum, amount, MICROS_PER_HOUR); break;
    case UNIT_DAY: fits = add_count(&sum->days, amount.whole, 1) && add_fraction_of_days(sum, amount.fraction); break;
    case UNIT_WEEK:
        fits = add_count(&sum->days, amount.whole, 7) && add_fraction_of_days(sum, amount.fraction * 7);
        break;
    case UNIT_MONTH:
        fits = add_count(&sum->months, amount.whole, 1) && add_fraction_of_days(sum, amount.fraction * DAYS_PER_MONTH);
        break;
    case UNIT_YEAR: fits = add_years(sum, amount, 1); break;
    case UNIT_DECADE: fits = add_years(sum, amount, 10); break;
    case UNIT_CENTURY: fits = add_years(sum, amount, 100); break;
    case UNIT_MILLENNIUM: fits = add_years(sum, amount, 1000); break;
    default: return false;
    }
    return fits || scan_fail(&sum->fault, FAULT_FIELD);
}

/* Tokens are read from the last, so that a unit is known before its number. */
typedef struct Reader {
    Sum *sum;
    int fields;
    TimeUnit unit;  /* of the next number */
    unsigned given; /* a bit for each unit, since none may come twice */
    bool is_all_negative, is_ago;
} Reader;

enum {
    GIVES_SECONDS = 1 << UNIT_SECOND | 1 << UNIT_MILLISECOND | 1 << UNIT_MICROSECOND,
    GIVES_CLOCK = 1 << UNIT_HOUR | 1 << UNIT_MINUTE | GIVES_SECONDS,
};

static bool claim(Reader *reader, unsigned units) {
    TRY((reader->given & units) == 0);
    reader->given |= units;
    return true;
}

static TimeUnit bare_unit(int fields) {
    switch (interval_last_field(fields)) {
    case INTERVAL_YEAR: return UNIT_YEAR;
    case INTERVAL_MONTH: return UNIT_MONTH;
    case INTERVAL_DAY: return UNIT_DAY;
    case INTERVAL_HOUR: return UNIT_HOUR;
    case INTERVAL_MINUTE: return UNIT_MINUTE;
    default: return UNIT_SECOND;
    }
}

static bool read_clock(Reader *reader, const char *text, bool is_negative, ScanFault *fault) {
    CivilTime time;
    TRY(scan_clock(text, reader->fields == (INTERVAL_MINUTE | INTERVAL_SECOND), &time, fault));
    Sum clock = {.micros = calendar_micros((CivilTime){0, time.minute, time.second, time.micro})};
    if (!add_micros(&clock, time.hour, MICROS_PER_HOUR)) return scan_fail(fault, FAULT_FIELD);
    reader->sum->micros = is_negative || reader->is_all_negative ? -clock.micros : clock.micros;
    reader->unit = UNIT_DAY;
    return claim(reader, GIVES_CLOCK);
}

static bool read_number(Reader *reader, const char *text) {
    ScanFault *fault = &reader->sum->fault;
    int sign = *text == '-' ? -1 : 1;
    Amount amount = {0};
    TRY(scan_int64(&text, &amount.whole, fault));
    if (*text == '-') { /* years-months */
        int months = 0;
        text++;
        TRY(scan_int(&text, &months, fault));
        if (months < 0 || months >= 12) return scan_fail(fault, FAULT_FIELD);
        TRY(*text == '\0');
        if (amount.whole != (int32_t)amount.whole) return scan_fail(fault, FAULT_FIELD);
        amount.whole = amount.whole * 12 + (int64_t)months * sign;
        reader->unit = UNIT_MONTH;
    }
    TRY(scan_fraction(text, &amount.fraction));
    amount.fraction *= sign;
    if (reader->is_all_negative && sign > 0) amount = (Amount){-amount.whole, -amount.fraction};

    TimeUnit unit = reader->unit;
    if (unit == UNIT_HOUR) reader->unit = UNIT_DAY;
    return add_amount(reader->sum, amount, unit) &&
           claim(reader, unit == UNIT_SECOND && amount.fraction != 0 ? GIVES_SECONDS : 1U << unit);
}

static bool read_token(Reader *reader, ScanToken token) {
    if (token.kind == SCAN_CLOCK) return read_clock(reader, token.text, false, &reader->sum->fault);
    if (token.kind == SCAN_SIGNED && strchr(token.text, ':')) {
        ScanFault ignored; /* PostgreSQL calls any fault in a signed clock one of syntax */
        return read_clock(reader, token.text + 1, *token.text == '-', &ignored);
    }
    if (token.kind != SCAN_WORD) return read_number(reader, token.text);
    bool is_ago = string_equal(token.text, "ago");
    reader->is_ago |= is_ago;
    reader->unit = unit_find(text_of(token.text));
    return is_ago || reader->unit != UNIT_NONE;
}

static bool negate(Sum *sum) {
    if (sum->micros == INT64_MIN || sum->days == INT32_MIN || sum->months == INT32_MIN || sum->years == INT32_MIN) {
        return scan_fail(&sum->fault, FAULT_FIELD);
    }
    *sum = (Sum){-sum->micros, -sum->days, -sum->months, -sum->years};
    return true;
}

static bool read_tokens(Text text, int fields, IntervalStyle style, Sum *sum) {
    ScanTokens tokens;
    TRY(scan_tokens(text, &tokens) && tokens.count > 0);
    Reader reader = {.sum = sum, .fields = fields, .unit = bare_unit(fields)};
    /* In the SQL standard a leading minus, if it is the only sign, covers every field. */
    reader.is_all_negative = style == INTERVAL_STYLE_SQL_STANDARD && *tokens.items[0].text == '-';
    for (size_t i = 1; i < tokens.count; i++) {
        if (*tokens.items[i].text == '-' || *tokens.items[i].text == '+') reader.is_all_negative = false;
    }
    for (size_t i = tokens.count; i-- > 0;) TRY(read_token(&reader, tokens.items[i]));
    return reader.given != 0 && (!reader.is_ago || negate(sum));
}

static bool read_iso_amount(const char **at, Amount *amount, Sum *sum) {
    double value = 0;
    TRY(**at != '+' && scan_real(at, &value));
    if (fabs(value) > 1e15) return scan_fail(&sum->fault, FAULT_FIELD);
    *amount = (Amount){(int64_t)value, value - trunc(value)};
    return true;
}

/* The part of an ISO 8601 duration before its T, or the part after. */
typedef struct IsoHalf {
    const char *letters;
    TimeUnit units[4];    /* for each letter */
    char separator;       /* of 0001-02-03 or 04:05:06 */
    size_t packed_digits; /* of 00010203 or 040506 */
    TimeUnit packed_fraction;
} IsoHalf;

static const IsoHalf iso_date = {"YMDW", {UNIT_YEAR, UNIT_MONTH, UNIT_DAY, UNIT_WEEK}, '-', 8, UNIT_DAY};
static const IsoHalf iso_time = {"HMS", {UNIT_HOUR, UNIT_MINUTE, UNIT_SECOND}, ':', 6, UNIT_MICROSECOND};

static bool ends_half(const IsoHalf *half, char c) { return c == '\0' || (c == 'T' && half == &iso_date); }

/* The forms without letters, whose first number has been read. */
static bool read_iso_positional(const IsoHalf *half, const char *start, const char **at, Amount amount, Sum *sum) {
    if (ends_half(half, **at) && strspn(start + (*start == '-'), "0123456789") == half->packed_digits) {
        const int64_t parts[] = {amount.whole / 10000, amount.whole / 100 % 100, amount.whole % 100};
        for (size_t i = 0; i < COUNT_OF(parts); i++) TRY(add_amount(sum, (Amount){parts[i]}, half->units[i]));
        return add_amount(sum, (Amount){0, amount.fraction}, half->packed_fraction);
    }
    for (size_t i = 0;; i++) {
        TRY(add_amount(sum, amount, half->units[i]));
        if (ends_half(half, **at)) return true;
        TRY(i < 2 && *(*at)++ == half->separator && read_iso_amount(at, &amount, sum));
    }
}

static bool read_iso(Text text, Sum *sum) {
    char copy[SCAN_MAX_BYTES];
    TRY(text.length >= 2 && text.length < sizeof copy && text.data[0] == 'P');
    memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    const IsoHalf *half = &iso_date;
    bool has_letters = false;
    for (const char *at = copy + 1; *at != '\0';) {
        if (*at == 'T') {
            half = &iso_time;
            has_letters = false;
            at++;
            continue;
        }
        const char *start = at;
        Amount amount;
        TRY(read_iso_amount(&at, &amount, sum));
        const char *letter = *at != '\0' ? strchr(half->letters, *at) : NULL;
        if (letter) {
            TRY(add_amount(sum, amount, half->units[letter - half->letters]));
            has_letters = true;
            at++;
        } else {
            TRY(!has_letters && read_iso_positional(half, start, &at, amount, sum));
        }
    }
    return true;
}

bool interval_parse(Text text, int fields, IntervalStyle style, Interval *out, Error *error) {
    Sum sum = {0};
    bool was_read = read_tokens(text, fields, style, &sum);
    if (!was_read && sum.fault == FAULT_SYNTAX) {
        sum = (Sum){0};
        was_read = read_iso(text, &sum);
    }
    if (was_read) return interval_narrow((int64_t)sum.years * 12 + sum.months, sum.days, sum.micros, out, error);
    if (sum.fault == FAULT_SYNTAX) return scan_report(sum.fault, "interval", text, error);
    return error_set(error, SQLSTATE_INTERVAL_OVERFLOW, "interval field value out of range: \"%.*s\"", TEXT_ARGS(text));
}
