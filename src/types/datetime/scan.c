/* types/datetime/scan.c: the tokens of date, time and interval literals. */
#include "types/datetime/scan.h"

#include <math.h>

#include "types/datetime/words.h"

bool scan_report(ScanFault fault, const char *type, Text literal, Error *error) {
    switch (fault) {
    case FAULT_SYNTAX:
        return error_set(error, SQLSTATE_INVALID_DATETIME_FORMAT, "invalid input syntax for type %s: \"%.*s\"", type,
                         TEXT_ARGS(literal));
    case FAULT_FIELD:
    case FAULT_MONTH_OR_DAY:
        error_write(error, 0, SQLSTATE_DATETIME_OVERFLOW, "date/time field value out of range: \"%.*s\"",
                    TEXT_ARGS(literal));
        return fault == FAULT_MONTH_OR_DAY && error_hint(error, "DateStyle sets the order of day, month and year.");
    case FAULT_OFFSET:
        return error_set(error, SQLSTATE_INVALID_ZONE_DISPLACEMENT, "time zone displacement out of range: \"%.*s\"",
                         TEXT_ARGS(literal));
    case FAULT_REPORTED: break;
    }
    return false;
}

typedef struct Scanner {
    Text literal;
    size_t at;
    char *bytes;
    size_t used; /* goes on counting when the bytes are full */
} Scanner;

enum { DIGITS = 1, LETTERS = 2 };

static char peek(const Scanner *scanner) {
    return scanner->at < scanner->literal.length ? scanner->literal.data[scanner->at] : '\0';
}

static bool next_is(const Scanner *scanner, int classes, const char *others) {
    char c = peek(scanner);
    return ((classes & DIGITS) && ascii_is_digit(c)) || ((classes & LETTERS) && ascii_is_alpha(c)) ||
           (c != '\0' && strchr(others, c));
}

static void put(Scanner *scanner, char c) {
    if (scanner->used < SCAN_MAX_BYTES) scanner->bytes[scanner->used] = ascii_lower(c);
    scanner->used++;
}

static void take(Scanner *scanner) { put(scanner, scanner->literal.data[scanner->at++]); }

static void take_all(Scanner *scanner, int classes, const char *others) {
    while (next_is(scanner, classes, others)) take(scanner);
}

static ScanKind take_from_digit(Scanner *scanner) {
    take_all(scanner, DIGITS, "");
    if (peek(scanner) == ':') {
        take_all(scanner, DIGITS, ":.");
        return SCAN_CLOCK;
    }
    if (!next_is(scanner, 0, "-/.")) return SCAN_NUMBER;
    const char separator[] = {peek(scanner), '\0'};
    take(scanner);
    if (!next_is(scanner, DIGITS, "")) {
        take_all(scanner, DIGITS | LETTERS, separator);
        return SCAN_COMPOUND;
    }
    take_all(scanner, DIGITS, "");
    if (peek(scanner) != separator[0]) return separator[0] == '.' ? SCAN_NUMBER : SCAN_COMPOUND;
    take_all(scanner, DIGITS, separator);
    return SCAN_COMPOUND;
}

/* A known word ends before a digit, as in "t1230"; any other goes on, as in "est5edt". */
static ScanKind take_from_letter(Scanner *scanner) {
    size_t start = scanner->at;
    take_all(scanner, LETTERS, "");
    bool goes_on =
        next_is(scanner, 0, "-/.") || (next_is(scanner, DIGITS, "+") &&
                                       word_find(text_slice(scanner->literal, start, scanner->at)).kind == WORD_NONE);
    if (!goes_on) return SCAN_WORD;
    take_all(scanner, DIGITS | LETTERS, "+-/_.:");
    return SCAN_COMPOUND;
}

static bool take_token(Scanner *scanner, ScanKind *kind) {
    char first = peek(scanner);
    if (ascii_is_digit(first)) {
        *kind = take_from_digit(scanner);
    } else if (ascii_is_alpha(first)) {
        *kind = take_from_letter(scanner);
    } else if (first == '.') {
        take(scanner);
        take_all(scanner, DIGITS, "");
        *kind = SCAN_NUMBER;
    } else {
        take(scanner);
        while (ascii_is_space(peek(scanner))) scanner->at++;
        TRY(next_is(scanner, DIGITS | LETTERS, ""));
        *kind = ascii_is_digit(peek(scanner)) ? SCAN_SIGNED : SCAN_WORD;
        take_all(scanner, *kind == SCAN_SIGNED ? DIGITS : LETTERS, *kind == SCAN_SIGNED ? ":.-" : "");
    }
    put(scanner, '\0');
    return scanner->used <= SCAN_MAX_BYTES;
}

bool scan_tokens(Text literal, ScanTokens *tokens) {
    Scanner scanner = {.literal = literal, .bytes = tokens->bytes};
    tokens->count = 0;
    while (scanner.at < literal.length) {
        if (!next_is(&scanner, DIGITS | LETTERS, ".+-")) {
            char skipped = literal.data[scanner.at++];
            TRY(ascii_is_space(skipped) || (skipped > ' ' && skipped <= '~'));
            continue;
        }
        TRY(tokens->count < SCAN_MAX_TOKENS);
        ScanToken *token = &tokens->items[tokens->count++];
        token->text = tokens->bytes + scanner.used;
        TRY(take_token(&scanner, &token->kind));
    }
    return true;
}

bool scan_int64(const char **at, int64_t *out, ScanFault *fault) {
    int sign = **at == '-' ? -1 : 1;
    const char *digit = *at + (**at == '-' || **at == '+');
    for (*out = 0; ascii_is_digit(*digit); *at = ++digit) {
        if (__builtin_mul_overflow(*out, 10, out) || __builtin_add_overflow(*out, sign * (*digit - '0'), out)) {
            return scan_fail(fault, FAULT_FIELD);
        }
    }
    return true;
}

bool scan_int(const char **at, int *out, ScanFault *fault) {
    int64_t wide = 0;
    TRY(scan_int64(at, &wide, fault));
    *out = (int)wide;
    return wide == *out || scan_fail(fault, FAULT_FIELD);
}

/* Exact up to 15 digits, which is more than microseconds need, and free of the locale that strtod reads. */
bool scan_real(const char **at, double *out) {
    const char *next = *at + (**at == '-' || **at == '+');
    double digits = 0, exponent = 0;
    bool has_digit = false, has_point = false;
    for (; ascii_is_digit(*next) || (*next == '.' && !has_point); next++) {
        if (*next == '.') {
            has_point = true;
            continue;
        }
        has_digit = true;
        bool is_significant = digits < 1e17;
        if (is_significant) digits = digits * 10 + (*next - '0');
        exponent += !is_significant - has_point;
    }
    TRY(has_digit);
    if (ascii_lower(*next) == 'e') {
        const char *end = next + 1;
        int written = 0;
        ScanFault ignored;
        TRY(scan_int(&end, &written, &ignored));
        if (end != next + 1) next = end;
        exponent += written;
    }
    *out = (exponent < 0 ? digits / pow(10, -exponent) : digits * pow(10, exponent)) * (**at == '-' ? -1 : 1);
    *at = next;
    return isfinite(*out);
}

bool scan_fraction(const char *at, double *out) {
    *out = 0;
    return *at == '\0' || (*at == '.' && (at[1] == '\0' || (scan_real(&at, out) && *at == '\0')));
}

bool scan_micros(const char *at, int *out) {
    double fraction = 0;
    TRY(scan_fraction(at, &fraction) && fraction <= 1);
    *out = (int)rint(fraction * MICROS_PER_SECOND);
    return true;
}

bool scan_clock(const char *at, bool prefers_seconds, CivilTime *out, ScanFault *fault) {
    CivilTime time = {0};
    TRY(scan_int64(&at, &time.hour, fault) && *at++ == ':' && scan_int(&at, &time.minute, fault));
    bool has_three_parts = *at == ':';
    if (has_three_parts) {
        at++;
        TRY(scan_int(&at, &time.second, fault));
    }
    TRY(scan_micros(at, &time.micro));
    if (!has_three_parts && (*at == '.' || prefers_seconds)) {
        time = (CivilTime){0, (int)MIN(time.hour, 60), time.minute, time.micro};
    }
    if (time.minute < 0 || time.minute > 59 || time.second < 0 || time.second > 60)
        return scan_fail(fault, FAULT_FIELD);
    *out = time;
    return true;
}

bool scan_offset(const char *at, int32_t *out, ScanFault *fault) {
    const char *start = at;
    TRY(*at == '+' || *at == '-');
    int parts[3] = {0};
    size_t count = 0;
    do {
        at++;
        if (!scan_int(&at, &parts[count++], fault)) return scan_fail(fault, FAULT_OFFSET);
    } while (*at == ':' && count < COUNT_OF(parts));
    if (count == 1 && *at == '\0' && at - start > 3) {
        parts[1] = parts[0] % 100;
        parts[0] /= 100;
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i] < 0 || parts[i] > (i == 0 ? MAX_OFFSET_HOURS : 59)) return scan_fail(fault, FAULT_OFFSET);
    }
    *out = ((parts[0] * 60 + parts[1]) * 60 + parts[2]) * (*start == '-' ? -1 : 1);
    return *at == '\0';
}
