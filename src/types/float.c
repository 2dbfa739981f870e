/* types/float.c: reads and prints floats. */
#include "types/float.h"

#include <errno.h>
#include <float.h>
#include <gmp.h>

#include "base/hash.h"
#include "base/memory.h"
#include "types/numeric.h"

/* At most DBL_DIG plain digits and a power of ten are both exact, so one division rounds correctly. */
static bool parse_short_decimal(Text text, double *out) {
    bool is_negative = text.length > 0 && text.data[0] == '-';
    int64_t coefficient = 0;
    int digits = 0, point = -1;
    for (size_t at = is_negative; at < text.length; at++) {
        if (ascii_is_digit(text.data[at]) && digits < DBL_DIG) {
            coefficient = coefficient * 10 + (text.data[at] - '0');
            digits++;
        } else if (text.data[at] == '.' && point < 0) {
            point = digits;
        } else {
            return false;
        }
    }
    double magnitude = (double)coefficient / (double)numeric_powers_of_ten[point < 0 ? 0 : digits - point];
    *out = is_negative ? -magnitude : magnitude;
    return digits > 0;
}

static bool parse_string(const char *string, Text text, TypeId type, double *out, Error *error) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (plain == (locale_t)0) return error_out_of_memory(error);
    char *end;
    errno = 0;
    double real = type == TYPE_FLOAT4 ? strtof_l(string, &end, plain) : strtod_l(string, &end, plain);
    bool is_out_of_range = errno == ERANGE && (real == 0 || isinf(real));
    freelocale(plain);
    if (is_out_of_range) {
        return error_set(error, SQLSTATE_OUT_OF_RANGE, "\"%.*s\" is out of range for type %s", TEXT_ARGS(text),
                         type_name(type));
    }
    if (end == string || *end != '\0') return value_invalid_text(type, text, error);
    *out = isnan(real) ? NAN : real;
    return true;
}

bool float_parse(Text text, TypeId type, double *out, Error *error) {
    if (type == TYPE_FLOAT8 && parse_short_decimal(text, out)) return true;
    Text number = text_trim(text);
    char room[64];
    char *string = number.length < sizeof room ? room : memory_alloc(number.length + 1, 1, error);
    TRY(string);
    bytes_copy(string, number.data, number.length);
    string[number.length] = '\0';
    bool ok = parse_string(string, text, type, out, error);
    if (string != room) free(string);
    return ok;
}

/* The integer part of mantissa * 2^twos * 10^tens, which the caller knows to fit. The mantissa is below 2^56. */
static uint64_t scale_exactly(uint64_t mantissa, int twos, int tens, bool *is_exact) {
    twos += tens;
    if (tens >= 0 && tens <= 30) {
        int half = tens / 2;
        uint64_t fives = (uint64_t)numeric_powers_of_ten[half] >> half;
        Uint128 product = (Uint128)mantissa * fives * (tens % 2 ? fives * 5 : fives);
        *is_exact = twos >= 0 || (product >> -twos << -twos) == product;
        return (uint64_t)(twos >= 0 ? product << twos : product >> -twos);
    }
    mpz_t numerator, denominator;
    mpz_inits(numerator, denominator, NULL);
    mpz_ui_pow_ui(numerator, 5, (unsigned long)MAX(tens, 0));
    mpz_ui_pow_ui(denominator, 5, (unsigned long)MAX(-tens, 0));
    mpz_mul_ui(numerator, numerator, mantissa);
    mpz_mul_2exp(numerator, numerator, (mp_bitcnt_t)MAX(twos, 0));
    mpz_mul_2exp(denominator, denominator, (mp_bitcnt_t)MAX(-twos, 0));
    mpz_tdiv_qr(numerator, denominator, numerator, denominator);
    *is_exact = mpz_sgn(denominator) == 0;
    uint64_t scaled = mpz_get_ui(numerator);
    mpz_clears(numerator, denominator, NULL);
    return scaled;
}

/* The fewest digits that, times 10^*tens, lie strictly between the midpoints to the neighbouring floats. The value
 * and both midpoints are scaled to 18 digits or more, which are then dropped while the midpoints still differ. */
static uint64_t shortest_digits(double magnitude, TypeId type, int *tens) {
    int bits = type == TYPE_FLOAT4 ? FLT_MANT_DIG : DBL_MANT_DIG;
    int least_twos = (type == TYPE_FLOAT4 ? FLT_MIN_EXP : DBL_MIN_EXP) - bits;
    int top;
    double fraction = frexp(magnitude, &top);
    int twos = MAX(top - bits, least_twos);
    uint64_t quarters = (uint64_t)ldexp(magnitude, -twos) * 4;
    bool has_near_predecessor = fraction == 0.5 && twos > least_twos;
    int shift = 17 - (int)floor((top - 1) * (M_LN2 / M_LN10));

    bool is_exact;
    uint64_t low = scale_exactly(quarters - (has_near_predecessor ? 1 : 2), twos - 2, shift, &is_exact);
    uint64_t high = scale_exactly(quarters + 2, twos - 2, shift, &is_exact);
    high -= is_exact;
    uint64_t digits = scale_exactly(quarters, twos - 2, shift, &is_exact);
    unsigned dropped = 0;
    for (; high / 10 > low / 10; shift--) {
        is_exact &= dropped == 0;
        dropped = digits % 10;
        digits /= 10;
        low /= 10;
        high /= 10;
    }
    bool is_tie = is_exact && dropped == 5;
    *tens = -shift;
    return digits + (digits == low || (is_tie ? digits % 2 == 1 : dropped >= 5));
}

void float_format(double real, TypeId type, Buffer *out) {
    if (signbit(real) && !isnan(real)) buffer_append_char(out, '-');
    if (!isfinite(real) || real == 0) {
        buffer_append_string(out, isnan(real) ? "NaN" : real == 0 ? "0" : "Infinity");
        return;
    }
    int tens;
    Numeric decimal = numeric_from_int((int64_t)shortest_digits(fabs(real), type, &tens));
    int decimals = numeric_exponent(&decimal), exponent = decimals + tens;
    bool is_fixed = exponent >= -4 && exponent < (type == TYPE_FLOAT4 ? FLT_DIG : DBL_DIG);
    decimal.scale = (int16_t)(is_fixed ? MAX(-tens, 0) : decimals);
    numeric_format(&decimal, out);
    if (is_fixed) {
        buffer_append_repeated(out, '0', (size_t)MAX(tens, 0));
    } else {
        buffer_printf(out, "e%+03d", exponent);
    }
}

void float_format_printf(double real, char conversion, int precision, Buffer *out) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (plain == (locale_t)0) {
        out->failure = SQLSTATE_OUT_OF_MEMORY;
        return;
    }
    locale_t previous = uselocale(plain);
    buffer_printf(out, conversion == 'e' ? "%.*e" : conversion == 'f' ? "%.*f" : "%.*g", precision, real);
    uselocale(previous);
    freelocale(plain);
}

uint64_t float_hash(double real) {
    Value canonical = value_float(isnan(real) ? NAN : real == 0 ? 0 : real);
    return hash_int((uint64_t)canonical.integer);
}

static bool float_read(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    return float_parse(text, type.id, &out->real, error);
}

static bool float_write(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    if (environment->rounds_floats && isfinite(value->real)) {
        int digits = (type == TYPE_FLOAT4 ? FLT_DIG : DBL_DIG) + environment->extra_float_digits;
        float_format_printf(value->real, 'g', MAX(digits, 1), out);
    } else {
        float_format(value->real, type, out);
    }
    return true;
}

typedef union Float4Bits {
    float real;
    uint32_t bits;
} Float4Bits;

static bool float4_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    if (bytes.length != 4) return value_invalid_binary(type.id, error);
    *out = value_float((Float4Bits){.bits = (uint32_t)bytes_read_big_endian(bytes.data, 4)}.real);
    return true;
}

static bool float4_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    buffer_append_big_endian(out, (Float4Bits){.real = (float)value->real}.bits, 4);
    return true;
}

static bool float8_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    if (bytes.length != 8) return value_invalid_binary(type.id, error);
    *out = value_int((int64_t)bytes_read_big_endian(bytes.data, 8));
    return true;
}

static bool float8_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    buffer_append_big_endian(out, (uint64_t)value->integer, 8);
    return true;
}

static int float_compare_values(const Value *a, const Value *b) { return float_compare(a->real, b->real); }
static uint64_t float_hash_value(const Value *value) { return float_hash(value->real); }

const TypeOps float4_ops = {float_read, float_write,          float4_receive,  float4_send,
                            NULL,       float_compare_values, float_hash_value};
const TypeOps float8_ops = {float_read, float_write,          float8_receive,  float8_send,
                            NULL,       float_compare_values, float_hash_value};
