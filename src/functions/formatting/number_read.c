/* functions/formatting/number_read.c: to_number. Each digit position takes one character and keeps it if it is part of
 * a number. */
#include "functions/formatting/number_template.h"
#include "types/numeric.h"

typedef struct Reader {
    const NumberLayout *layout;
    const char *at;
    Buffer *number; /* a place for the sign, then what has been kept */
    char sign;      /* a blank until one is read */
    int digit_count, decimals;
    bool has_point;
} Reader;

static bool is_sign(char c) { return c == '+' || c == '-'; }

static void read_leading_sign(Reader *reader) {
    if (is_sign(*reader->at)) {
        reader->sign = *reader->at++;
    } else if (*reader->at == '<' && number_has(reader->layout, NUMBER_BRACKETS)) {
        reader->sign = '-';
        reader->at++;
    }
}

static void read_trailing_sign(Reader *reader, bool was_kept) {
    const NumberLayout *layout = reader->layout;
    if (number_has(layout, NUMBER_SIGN_AT_DIGITS)) {
        if (was_kept && is_sign(reader->at[1])) reader->sign = *++reader->at;
    } else if (!was_kept && is_sign(*reader->at) &&
               (number_has(layout, NUMBER_MINUS) || number_has(layout, NUMBER_PLUS))) {
        reader->sign = *reader->at;
    }
}

static void read_position(Reader *reader, NumberPattern pattern) {
    if (*reader->at == ' ') reader->at++;
    if (reader->sign == ' ' && reader->digit_count == 0 && pattern != NUMBER_POINT) read_leading_sign(reader);
    char c = *reader->at;
    if (c == '\0') return;
    bool is_digit = ascii_is_digit(c);
    bool is_point = c == '.' && number_has(reader->layout, NUMBER_POINT) && !reader->has_point;
    if (!is_digit || !reader->has_point || reader->decimals < reader->layout->decimals) {
        if (is_digit || is_point) buffer_append_char(reader->number, c);
        reader->digit_count += is_digit;
        reader->decimals += is_digit && reader->has_point;
        reader->has_point |= is_point;
        if (reader->sign == ' ' && reader->digit_count > 0) read_trailing_sign(reader, is_digit || is_point);
    }
    reader->at++;
}

/* Passes over characters, but none that could be part of the number. */
static void skip_decoration(Reader *reader, int count) {
    for (; count > 0 && !strchr("0123456789.,+-", *reader->at); count--) template_skip_character(&reader->at);
}

static void read_sign(Reader *reader, const char *signs) {
    if (strchr(signs, *reader->at)) {
        reader->sign = *reader->at++;
    } else {
        skip_decoration(reader, 1);
    }
}

static void read_node(Reader *reader, NumberPattern pattern) {
    switch (pattern) {
    case NUMBER_TEXT: template_skip_character(&reader->at); break;
    case NUMBER_DIGIT:
    case NUMBER_ZERO:
    case NUMBER_POINT: read_position(reader, pattern); break;
    case NUMBER_GROUP: reader->at += *reader->at == ',' && !number_has(reader->layout, NUMBER_COMPACT); break;
    case NUMBER_CURRENCY: skip_decoration(reader, 1); break;
    case NUMBER_ORDINAL: skip_decoration(reader, number_has(reader->layout, NUMBER_POINT) ? 0 : 2); break;
    case NUMBER_MINUS: read_sign(reader, "-"); break;
    case NUMBER_PLUS: read_sign(reader, "+"); break;
    case NUMBER_SIGN: read_sign(reader, "+-"); break;
    default: break;
    }
}

/* Divides by 10^shift as PostgreSQL does, by way of a factor with 16 decimals. */
static bool unshift(Numeric *number, int shift, Arena *arena, Error *error) {
    enum { FACTOR_SCALE = 16 };
    Numeric factor =
        numeric_small(shift <= FACTOR_SCALE ? numeric_powers_of_ten[FACTOR_SCALE - shift] : 0, FACTOR_SCALE);
    return numeric_multiply(number, &factor, arena, number, error);
}

static bool to_number(const Call *call, const Value *args, Value *result, Error *error) {
    result->is_null = args[1].text.length == 0;
    if (result->is_null) return true;
    NumberLayout layout;
    TRY(number_layout_of_call(call, args[1].text, &layout, error));
    if (number_has(&layout, NUMBER_EXPONENT) || number_has(&layout, NUMBER_ROMAN)) {
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "\"%s\" not supported for input",
                         number_has(&layout, NUMBER_ROMAN) ? "RN" : "EEEE");
    }
    Reader reader = {&layout, arena_string(call->arena, args[0].text, error), template_output(call), ' '};
    TRY(reader.at);
    buffer_append_char(reader.number, ' ');
    for (size_t i = 0; i < layout.template->count && *reader.at != '\0'; i++)
        read_node(&reader, (NumberPattern)layout.template->nodes[i].pattern);
    TRY(buffer_check(reader.number, error));
    reader.number->data[0] = reader.sign;

    Numeric *number = &result->numeric;
    int precision = MIN(layout.whole_digits + layout.shift + reader.decimals, INT16_MAX);
    TRY(numeric_parse(buffer_text(reader.number), call->arena, number, error));
    TRY(numeric_apply_modifier(number, numeric_modifier(precision, MIN(reader.decimals, NUMERIC_MAX_PRECISION)),
                               call->arena, error));
    return !number_has(&layout, NUMBER_SHIFT) || unshift(number, layout.shift, call->arena, error);
}

const Function number_reading_functions[] = {
    {"to_number", {TYPE_TEXT, TYPE_TEXT}, TYPE_NUMERIC, .row = to_number},
    {0},
};
