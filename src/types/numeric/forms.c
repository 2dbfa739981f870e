/* types/numeric/forms.c: the text and binary forms of a numeric. */
#include "base/memory.h"
#include "types/numeric/big.h"

enum {
    GROUP_BASE = 10000, /* the binary form is a header of four 16-bit words, then groups of four digits */
    HEADER_BYTES = 8,
    SIGN_PLUS = 0,
    SIGN_MINUS = 0x4000,
    SIGN_NAN = 0xc000,
    SIGN_INFINITY = 0xd000,
    SIGN_MINUS_INFINITY = 0xf000,
    INFINITY_SCALE = 32, /* PostgreSQL sends this, as a bit of the sign falls where it keeps the scale */
    EXPONENT_LIMIT = INT32_MAX / 2,
};

/* A number as it was written: its value is the digits of `mantissa` over 10^scale. */
typedef struct Written {
    Text mantissa;      /* digits, perhaps with a point among them */
    size_t significant; /* digits from the first that is not 0 */
    uint64_t low;       /* their value, if there are few enough */
    int64_t scale;
    bool is_negative;
} Written;

static bool skip_sign(Text text, size_t *at) {
    if (*at == text.length || (text.data[*at] != '-' && text.data[*at] != '+')) return false;
    return text.data[(*at)++] == '-';
}

static bool scan_exponent(Text text, size_t *at, int64_t *exponent) {
    bool is_negative = skip_sign(text, at);
    size_t first = *at;
    for (; *at < text.length && ascii_is_digit(text.data[*at]); ++*at) {
        *exponent = MIN(*exponent * 10 + (text.data[*at] - '0'), EXPONENT_LIMIT);
    }
    if (is_negative) *exponent = -*exponent;
    return *at > first;
}

static bool scan_number(Text text, Written *number, int64_t *exponent) {
    size_t at = 0;
    number->is_negative = skip_sign(text, &at);
    size_t first = at;
    bool has_point = false;
    for (; at < text.length; at++) {
        char c = text.data[at];
        if (ascii_is_digit(c)) {
            number->low = number->low * 10 + (uint64_t)(c - '0');
            number->significant += number->significant > 0 || c != '0';
            number->scale += has_point;
        } else if (c == '.' && !has_point) {
            has_point = true;
        } else {
            break;
        }
    }
    if (at - first == has_point) return false;
    number->mantissa = text_slice(text, first, at);
    if (at < text.length && ascii_lower(text.data[at]) == 'e') {
        at++;
        if (!scan_exponent(text, &at, exponent)) return false;
    }
    number->scale -= *exponent;
    return at == text.length;
}

static bool parse_special(Text text, Numeric *out) {
    size_t at = 0;
    bool is_negative = skip_sign(text, &at);
    Text word = text_slice(text, at, text.length);
    if (text_is_folded(word, "inf") || text_is_folded(word, "infinity")) {
        *out = numeric_special(is_negative ? NUMERIC_MINUS_INFINITY : NUMERIC_INFINITY);
        return true;
    }
    *out = numeric_special(NUMERIC_NAN);
    return text_is_folded(text, "nan");
}

static bool parse_big(const Written *number, Arena *arena, Numeric *out, Error *error) {
    char *digits = memory_alloc(number->significant + 1, 1, error);
    TRY(digits);
    size_t left = number->significant;
    for (size_t at = number->mantissa.length; left > 0; at--) {
        if (number->mantissa.data[at - 1] != '.') digits[--left] = number->mantissa.data[at - 1];
    }
    mpz_t big;
    mpz_init_set_str(big, digits, 10);
    free(digits);
    if (number->is_negative) mpz_neg(big, big);
    big_shift(big, (int)MAX(-number->scale, 0), NUMERIC_ROUND_TRUNCATE);
    return big_finish(big, (int)MAX(number->scale, 0), arena, out, error);
}

bool numeric_parse(Text text, Arena *arena, Numeric *out, Error *error) {
    Text trimmed = text_trim(text);
    Written number = {0};
    int64_t exponent = 0;
    if (!scan_number(trimmed, &number, &exponent)) {
        return parse_special(trimmed, out) || value_invalid_text(TYPE_NUMERIC, text, error);
    }
    if (exponent == EXPONENT_LIMIT || number.scale > NUMERIC_MAX_SCALE) return numeric_overflow(error);
    if (number.significant == 0 || (number.significant <= NUMERIC_SMALL_DIGITS && number.scale >= 0)) {
        *out =
            numeric_small(number.is_negative ? -(int64_t)number.low : (int64_t)number.low, (int)MAX(number.scale, 0));
        return true;
    }
    if ((int64_t)number.significant - number.scale > NUMERIC_MAX_INTEGER_DIGITS) return numeric_overflow(error);
    return parse_big(&number, arena, out, error);
}

/* The digits of a coefficient's magnitude. They are in `room`, or else in `heap`, which the caller frees. */
typedef struct Digits {
    Text text;
    char *heap;
    char room[WIDE_DIGITS + 2];
} Digits;

/* Marks `out` as failed if memory runs out. */
static bool digits_of(const Numeric *a, Digits *digits, Buffer *out) {
    digits->heap = NULL;
    Int128 wide;
    if (wide_load(a, &wide)) {
        char *end = digits->room + sizeof digits->room, *first = end;
        Uint128 magnitude = wide_magnitude(wide);
        for (; magnitude > UINT64_MAX; magnitude /= 10) *--first = (char)('0' + (int)(magnitude % 10));
        uint64_t rest = (uint64_t)magnitude;
        do {
            *--first = (char)('0' + rest % 10);
        } while ((rest /= 10) != 0);
        digits->text = (Text){first, (size_t)(end - first)};
        return true;
    }
    mpz_t big;
    big_init(big, a, a->scale);
    mpz_abs(big, big);
    Error error;
    digits->heap = memory_alloc(mpz_sizeinbase(big, 10) + 2, 1, &error);
    if (digits->heap != NULL) {
        digits->text = text_of(mpz_get_str(digits->heap, 10, big));
    } else {
        out->failure = SQLSTATE_OUT_OF_MEMORY;
    }
    mpz_clear(big);
    return digits->heap != NULL;
}

/* Writes from the last digit back, straight into the buffer. The scale is at most NUMERIC_SMALL_DIGITS. */
static void format_small(int64_t coefficient, int scale, Buffer *out) {
    uint64_t rest = coefficient < 0 ? -(uint64_t)coefficient : (uint64_t)coefficient;
    int digits = scale + 1;
    while (digits <= NUMERIC_SMALL_DIGITS && rest >= (uint64_t)numeric_powers_of_ten[digits]) digits++;
    size_t length = (size_t)digits + (scale > 0) + (coefficient < 0);
    char *room = buffer_reserve(out, length);
    if (room == NULL) return;
    char *at = room + length;
    *room = '-';
    for (int i = 0; i < scale; i++, rest /= 10) *--at = (char)('0' + rest % 10);
    if (scale > 0) *--at = '.';
    for (int i = scale; i < digits; i++, rest /= 10) *--at = (char)('0' + rest % 10);
    out->length += length;
}

void numeric_format(const Numeric *a, Buffer *out) {
    if (a->kind == NUMERIC_SMALL && a->scale <= NUMERIC_SMALL_DIGITS) {
        format_small(a->coefficient, a->scale, out);
        return;
    }
    if (numeric_sign(a) < 0) buffer_append_char(out, '-');
    if (!numeric_is_finite(a)) {
        buffer_append_string(out, numeric_is_nan(a) ? "NaN" : "Infinity");
        return;
    }
    Digits digits;
    if (!digits_of(a, &digits, out)) return;
    size_t scale = (size_t)a->scale, length = digits.text.length, whole = length > scale ? length - scale : 0;
    buffer_append_text(out, whole > 0 ? text_slice(digits.text, 0, whole) : text_of("0"));
    if (scale > 0) {
        buffer_append_char(out, '.');
        if (scale > length) buffer_append_repeated(out, '0', scale - length);
        buffer_append_text(out, text_slice(digits.text, whole, length));
    }
    free(digits.heap);
}

static void send_header(int count, int weight, int sign, int scale, Buffer *out) {
    int words[] = {count, weight, sign, scale};
    for (size_t i = 0; i < COUNT_OF(words); i++) buffer_append_big_endian(out, (uint16_t)words[i], 2);
}

static void numeric_send(const Numeric *a, Buffer *out) {
    if (!numeric_is_finite(a) || numeric_is_zero(a)) {
        static const int signs[] = {[NUMERIC_NAN] = SIGN_NAN,
                                    [NUMERIC_INFINITY] = SIGN_INFINITY,
                                    [NUMERIC_MINUS_INFINITY] = SIGN_MINUS_INFINITY};
        send_header(0, 0, signs[a->kind], numeric_is_infinite(a) ? INFINITY_SCALE : a->scale, out);
        return;
    }
    Digits digits;
    if (!digits_of(a, &digits, out)) return;
    int length = (int)digits.text.length, exponent = length - 1 - a->scale;
    int weight = exponent >= 0 ? exponent / 4 : (exponent - 3) / 4;
    int padding = 3 - (exponent - weight * 4);
    while (digits.text.data[length - 1] == '0') length--;
    int count = (padding + length + 3) / 4;
    send_header(count, weight, numeric_sign(a) < 0 ? SIGN_MINUS : SIGN_PLUS, a->scale, out);
    for (int first = -padding; first < length; first += 4) {
        int group = 0;
        for (int at = first; at < first + 4; at++) {
            group = group * 10 + (at >= 0 && at < length ? digits.text.data[at] - '0' : 0);
        }
        buffer_append_big_endian(out, (uint64_t)group, 2);
    }
    free(digits.heap);
}

static unsigned word_at(Text bytes, size_t index) { return (unsigned)bytes_read_big_endian(bytes.data + index * 2, 2); }

/* The groups as one integer, times 10^shift. */
static bool receive_groups(Text groups, int shift, bool is_negative, int scale, Arena *arena, Numeric *out,
                           Error *error) {
    size_t count = groups.length / 2;
    if (count <= 4 && shift >= -3 && shift <= NUMERIC_SMALL_DIGITS) {
        int64_t small = 0;
        for (size_t i = 0; i < count; i++) small = small * GROUP_BASE + word_at(groups, i);
        if (is_negative) small = -small;
        Int128 wide = shift < 0 ? small / numeric_powers_of_ten[-shift] : (Int128)small * numeric_powers_of_ten[shift];
        return numeric_from_int128(wide, scale, arena, out, error);
    }
    mpz_t big;
    mpz_init(big);
    for (size_t i = 0; i < count; i++) {
        mpz_mul_ui(big, big, GROUP_BASE);
        mpz_add_ui(big, big, word_at(groups, i));
    }
    if (is_negative) mpz_neg(big, big);
    big_shift(big, shift, NUMERIC_ROUND_TRUNCATE);
    return big_finish(big, scale, arena, out, error);
}

bool numeric_receive(Text bytes, Arena *arena, Numeric *out, Error *error) {
    if (bytes.length < HEADER_BYTES || bytes.length != HEADER_BYTES + (size_t)word_at(bytes, 0) * 2) {
        return value_invalid_binary(TYPE_NUMERIC, error);
    }
    int count = (int)word_at(bytes, 0), weight = (int16_t)word_at(bytes, 1), scale = (int)word_at(bytes, 3);
    unsigned sign = word_at(bytes, 2);
    if (sign == SIGN_NAN || sign == SIGN_INFINITY || sign == SIGN_MINUS_INFINITY) {
        *out = numeric_special(sign == SIGN_NAN        ? NUMERIC_NAN
                               : sign == SIGN_INFINITY ? NUMERIC_INFINITY
                                                       : NUMERIC_MINUS_INFINITY);
        return true;
    }
    Text groups = text_slice(bytes, HEADER_BYTES, bytes.length);
    bool is_valid = (sign == SIGN_PLUS || sign == SIGN_MINUS) && scale <= NUMERIC_MAX_SCALE;
    for (int i = 0; i < count; i++) is_valid &= word_at(groups, (size_t)i) < GROUP_BASE;
    if (!is_valid) return value_invalid_binary(TYPE_NUMERIC, error);
    return receive_groups(groups, scale + (weight + 1 - count) * 4, sign == SIGN_MINUS, scale, arena, out, error);
}

static bool parse_value(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    return numeric_parse(text, arena, &out->numeric, error);
}

static bool format_value(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    numeric_format(&value->numeric, out);
    return true;
}

static bool receive_value(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    return numeric_receive(bytes, arena, &out->numeric, error);
}

static bool send_value(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    numeric_send(&value->numeric, out);
    return true;
}

static bool modify_value(Type type, bool is_explicit, Arena *arena, Value *value, Error *error) {
    return numeric_apply_modifier(&value->numeric, type.modifier, arena, error);
}

static int compare_values(const Value *a, const Value *b) { return numeric_compare(&a->numeric, &b->numeric); }
static uint64_t hash_value(const Value *value) { return numeric_hash(&value->numeric); }

const TypeOps numeric_ops = {parse_value,  format_value,   receive_value, send_value,
                             modify_value, compare_values, hash_value};
