/* types/numeric/convert.c: between numerics and machine numbers. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "types/float.h"
#include "types/integer.h"
#include "types/numeric/big.h"

bool numeric_to_int128(const Numeric *a, int scale, Int128 *out) {
    return numeric_to_wide(a, scale, NUMERIC_ROUND_NEAREST, out);
}

bool numeric_to_int64(const Numeric *a, int64_t *out) {
    Int128 wide;
    if (!numeric_to_int128(a, 0, &wide) || wide != (int64_t)wide) return false;
    *out = (int64_t)wide;
    return true;
}

bool numeric_to_integer(const Numeric *a, TypeId type, int64_t *out, Error *error) {
    if (!numeric_is_finite(a)) {
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "cannot convert %s to %s",
                         numeric_is_nan(a) ? "NaN" : "infinity", type_name(type));
    }
    return (numeric_to_int64(a, out) && integer_fits(*out, type)) || integer_out_of_range(type, error);
}

/* Where both the coefficient and the power of ten are exact in the type, one division rounds correctly. */
static bool divide_exactly(const Numeric *a, TypeId type, double *out) {
    int bits = type == TYPE_FLOAT4 ? FLT_MANT_DIG : DBL_MANT_DIG;
    int most_scale = type == TYPE_FLOAT4 ? 10 : NUMERIC_SMALL_DIGITS;
    if (a->kind != NUMERIC_SMALL || a->scale > most_scale || wide_magnitude(a->coefficient) >> bits != 0) return false;
    int64_t power = numeric_powers_of_ten[a->scale];
    *out = type == TYPE_FLOAT4 ? (float)a->coefficient / (float)power : (double)a->coefficient / (double)power;
    return true;
}

bool numeric_to_float(const Numeric *a, TypeId type, double *out, Error *error) {
    if (divide_exactly(a, type, out)) return true;
    Buffer text = {0};
    numeric_format(a, &text);
    bool ok = buffer_check(&text, error) && float_parse(buffer_text(&text), type, out, error);
    buffer_free(&text);
    return ok;
}

double numeric_to_double(const Numeric *a) {
    double real;
    Error error;
    if (numeric_to_float(a, TYPE_FLOAT8, &real, &error)) return real;
    if (!error_is(&error, SQLSTATE_OUT_OF_RANGE)) return NAN;
    return numeric_sign(a) * (numeric_exponent(a) > 0 ? INFINITY : 0.0);
}

bool numeric_from_double(double real, int digits, Arena *arena, Numeric *out, Error *error) {
    if (!isfinite(real)) {
        *out = numeric_special(isnan(real) ? NUMERIC_NAN : real > 0 ? NUMERIC_INFINITY : NUMERIC_MINUS_INFINITY);
        return true;
    }
    /* Only the digits are read, so the locale's decimal point does not matter. */
    char text[64];
    int decimals = MIN(digits, NUMERIC_SMALL_DIGITS) - 1;
    snprintf(text, sizeof text, "%.*e", decimals, real);
    const char *at = text;
    int64_t coefficient = 0;
    for (; *at != 'e'; at++) {
        if (ascii_is_digit(*at)) coefficient = coefficient * 10 + (*at - '0');
    }
    int scale = decimals - (int)strtol(at + 1, NULL, 10);
    for (; scale > 0 && coefficient % 10 == 0; scale--) coefficient /= 10;
    *out = numeric_small(real < 0 ? -coefficient : coefficient, MAX(scale, 0));
    if (scale >= 0) return true;
    mpz_t big;
    big_init(big, out, -scale);
    return big_finish(big, 0, arena, out, error);
}
