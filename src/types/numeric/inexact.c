/* types/numeric/inexact.c: roots, logarithms and powers.
 *
 * PostgreSQL picks each result's scale from an estimate of its size, so those estimates are part of the answer. The
 * digits are computed in binary fixed point, with bits to spare, and rounded once. */
#include "types/numeric/inexact.h"

#include <math.h>

#include "types/integer.h"
#include "types/numeric/big.h"

enum {
    RESULT_DIGITS = 16,         /* significant digits that a result has at least */
    ESTIMATE_DIGITS = 8,        /* of the logarithm from which a power's size is estimated */
    MAX_EXP_ARGUMENT = 6000,    /* beyond it, exp overflows or gives 0 */
    EXACT_POWER_DIGITS = 20000, /* a whole power of up to this size is computed in full */
    GUARD_BITS = 64,
};

static const double log10_of_e = 0.434294481903252;

static bool give(Numeric result, Numeric *out) {
    *out = result;
    return true;
}

bool sqrt_check_domain(int sign, Error *error) {
    return sign >= 0 ||
           error_set(error, SQLSTATE_INVALID_POWER_ARGUMENT, "cannot take square root of a negative number");
}

bool log_check_domain(int sign, Error *error) {
    return sign > 0 || error_set(error, SQLSTATE_INVALID_LOGARITHM_ARGUMENT, "cannot take logarithm of %s",
                                 sign == 0 ? "zero" : "a negative number");
}

bool power_check_domain(int base_sign, int exponent_sign, bool exponent_is_whole, Error *error) {
    if (base_sign == 0 && exponent_sign < 0) {
        return error_set(error, SQLSTATE_INVALID_POWER_ARGUMENT, "zero raised to a negative power is undefined");
    }
    return base_sign >= 0 || exponent_is_whole ||
           error_set(error, SQLSTATE_INVALID_POWER_ARGUMENT,
                     "a negative number raised to a non-integer power yields a complex result");
}

/* For a result of about 10^exponent, from operands with at most `least` decimals. */
static int result_scale(int exponent, int least) {
    return MIN(MAX(RESULT_DIGITS - exponent, least), NUMERIC_MAX_PRECISION);
}

static mp_bitcnt_t bits_for(int digits) { return (mp_bitcnt_t)MAX(digits, 0) * 10 / 3 + GUARD_BITS; }

/* Halving an argument this often balances the cost of doing so against the terms that it saves. */
static mp_bitcnt_t reductions_for(mp_bitcnt_t bits) { return (mp_bitcnt_t)sqrt((double)bits) / 2; }

static void fixed_multiply(mpz_t product, const mpz_t a, const mpz_t b, mp_bitcnt_t bits) {
    mpz_mul(product, a, b);
    mpz_tdiv_q_2exp(product, product, bits);
}

static void fixed_init_one(mpz_t one, mp_bitcnt_t bits) {
    mpz_init(one);
    mpz_setbit(one, bits);
}

/* Multiplies by a finite numeric. */
static void fixed_scale(mpz_t fixed, const Numeric *factor) {
    mpz_t coefficient;
    big_init(coefficient, factor, factor->scale);
    mpz_mul(fixed, fixed, coefficient);
    big_shift(fixed, -factor->scale, NUMERIC_ROUND_TRUNCATE);
    mpz_clear(coefficient);
}

/* Clears `fixed`. */
static bool fixed_finish(mpz_t fixed, mp_bitcnt_t bits, int scale, Arena *arena, Numeric *out, Error *error) {
    mpz_t one;
    fixed_init_one(one, bits);
    big_shift(fixed, scale, NUMERIC_ROUND_NEAREST);
    big_divide(fixed, one, NUMERIC_ROUND_NEAREST);
    mpz_clear(one);
    return big_finish(fixed, scale, arena, out, error);
}

/* Initializes `sum` to ln |a|. Square roots bring the argument y near 1, where ln y = 2 atanh((y - 1) / (y + 1)). */
static void fixed_init_ln(mpz_t sum, const Numeric *a, mp_bitcnt_t wanted_bits) {
    mp_bitcnt_t nearness = reductions_for(wanted_bits), bits = wanted_bits + nearness + GUARD_BITS, roots = 0;
    mpz_t y, one, term, square;
    big_init(y, a, a->scale);
    mpz_abs(y, y);
    mpz_inits(sum, term, square, NULL);
    mpz_ui_pow_ui(term, 10, (unsigned long)a->scale);
    bool is_inverted = mpz_cmp(y, term) < 0;
    if (is_inverted) mpz_swap(y, term);
    mpz_mul_2exp(y, y, bits);
    mpz_tdiv_q(y, y, term);
    fixed_init_one(one, bits);
    for (mpz_sub(term, y, one); mpz_sizeinbase(term, 2) > bits - nearness; mpz_sub(term, y, one), roots++) {
        mpz_mul_2exp(y, y, bits);
        mpz_sqrt(y, y);
    }
    mpz_add(y, y, one);
    mpz_mul_2exp(term, term, bits);
    mpz_tdiv_q(term, term, y);
    fixed_multiply(square, term, term, bits);
    for (unsigned long odd = 1; mpz_sgn(term) != 0; odd += 2) {
        mpz_tdiv_q_ui(y, term, odd);
        mpz_add(sum, sum, y);
        fixed_multiply(term, term, square, bits);
    }
    mpz_tdiv_q_2exp(sum, sum, bits - wanted_bits - roots - 1);
    if (is_inverted) mpz_neg(sum, sum);
    mpz_clears(y, one, term, square, NULL);
}

/* Replaces x, whose magnitude is below 2^13, by e^x: the series for x / 2^n, squared n times. */
static void fixed_exp(mpz_t x, mp_bitcnt_t wanted_bits) {
    mp_bitcnt_t halvings = 13 + reductions_for(wanted_bits), bits = wanted_bits + halvings;
    mpz_t sum, term;
    mpz_init(sum);
    fixed_init_one(term, bits);
    for (unsigned long n = 1; mpz_sgn(term) != 0; n++) {
        mpz_add(sum, sum, term);
        fixed_multiply(term, term, x, bits);
        mpz_tdiv_q_ui(term, term, n);
    }
    for (mp_bitcnt_t i = 0; i < halvings; i++) fixed_multiply(sum, sum, sum, bits);
    mpz_tdiv_q_2exp(x, sum, halvings);
    mpz_clears(sum, term, NULL);
}

bool numeric_sqrt_to_scale(const Numeric *a, int scale, Arena *arena, Numeric *out, Error *error) {
    mpz_t big;
    big_init(big, a, a->scale);
    big_shift(big, 2 * (scale + 1) - a->scale, NUMERIC_ROUND_TRUNCATE);
    mpz_sqrt(big, big);
    big_shift(big, -1, NUMERIC_ROUND_NEAREST);
    return big_finish(big, scale, arena, out, error);
}

bool numeric_sqrt(const Numeric *a, Arena *arena, Numeric *out, Error *error) {
    TRY(sqrt_check_domain(numeric_sign(a), error));
    if (!numeric_is_finite(a)) return give(*a, out);
    int weight;
    numeric_first_group(a, &weight);
    return numeric_sqrt_to_scale(a, result_scale(weight * 2 + 1, a->scale), arena, out, error);
}

bool numeric_exp(const Numeric *a, Arena *arena, Numeric *out, Error *error) {
    if (!numeric_is_finite(a)) return give(numeric_sign(a) < 0 ? numeric_from_int(0) : *a, out);
    double estimate = numeric_to_double(a);
    if (!(estimate < MAX_EXP_ARGUMENT)) return numeric_overflow(error);
    if (estimate <= -MAX_EXP_ARGUMENT) return give(numeric_small(0, NUMERIC_MAX_PRECISION), out);
    int exponent = (int)(estimate * log10_of_e), scale = result_scale(exponent, a->scale);
    mp_bitcnt_t bits = bits_for(MAX(exponent, 0) + scale);
    mpz_t fixed;
    fixed_init_one(fixed, bits);
    fixed_scale(fixed, a);
    fixed_exp(fixed, bits);
    return fixed_finish(fixed, bits, scale, arena, out, error);
}

/* ln |a| to a double's precision, for any finite value but 0. */
static double rough_ln(const Numeric *a) {
    mpz_t big;
    big_init(big, a, a->scale);
    long twos;
    double fraction = fabs(mpz_get_d_2exp(&twos, big));
    mpz_clear(big);
    return log(fraction) + (double)twos * M_LN2 - a->scale * M_LN10;
}

/* About the power of ten of ln a's first digit, for a positive value. Near 1, ln a is about a - 1. */
static bool estimate_ln_exponent(const Numeric *a, Arena *arena, int *exponent, Error *error) {
    Numeric low = numeric_small(9, 1), one = numeric_from_int(1), high = numeric_small(11, 1), rough;
    if (numeric_compare(a, &low) >= 0 && numeric_compare(a, &high) <= 0) {
        TRY(numeric_subtract(a, &one, arena, &rough, error));
        *exponent = numeric_is_zero(&rough) ? 0 : numeric_exponent(&rough);
        return true;
    }
    int weight;
    numeric_first_group(a, &weight);
    TRY(numeric_rescale(a, (1 - weight) * 4, NUMERIC_ROUND_TRUNCATE, arena, &rough, error));
    *exponent = (int)log10(fabs(rough_ln(&rough)));
    return true;
}

static bool ln_to_scale(const Numeric *a, int scale, Arena *arena, Numeric *out, Error *error) {
    mpz_t fixed;
    fixed_init_ln(fixed, a, bits_for(scale));
    return fixed_finish(fixed, bits_for(scale), scale, arena, out, error);
}

bool numeric_ln(const Numeric *a, Arena *arena, Numeric *out, Error *error) {
    if (!numeric_is_nan(a)) TRY(log_check_domain(numeric_sign(a), error));
    if (!numeric_is_finite(a)) return give(*a, out);
    int exponent;
    TRY(estimate_ln_exponent(a, arena, &exponent, error));
    return ln_to_scale(a, result_scale(exponent, a->scale), arena, out, error);
}

static bool equals_int(const Numeric *a, int64_t integer) {
    Numeric other = numeric_from_int(integer);
    return numeric_compare(a, &other) == 0;
}

bool numeric_log(const Numeric *base, const Numeric *a, Arena *arena, Numeric *out, Error *error) {
    if (numeric_is_nan(base) || numeric_is_nan(a)) return give(numeric_special(NUMERIC_NAN), out);
    TRY(log_check_domain(numeric_sign(base), error) && log_check_domain(numeric_sign(a), error));
    if (!numeric_is_finite(base))
        return give(numeric_is_finite(a) ? numeric_from_int(0) : numeric_special(NUMERIC_NAN), out);
    if (!numeric_is_finite(a)) return give(*a, out);
    if (equals_int(base, 1)) return division_by_zero(error);
    int base_exponent, exponent;
    TRY(estimate_ln_exponent(base, arena, &base_exponent, error) && estimate_ln_exponent(a, arena, &exponent, error));
    int scale = result_scale(exponent - base_exponent, MAX(base->scale, a->scale));
    mp_bitcnt_t bits = bits_for(scale + MAX(exponent - base_exponent, 0) + MAX(-base_exponent, 0));
    mpz_t dividend, divisor;
    fixed_init_ln(dividend, a, bits);
    fixed_init_ln(divisor, base, bits);
    big_shift(dividend, scale, NUMERIC_ROUND_NEAREST);
    big_divide(dividend, divisor, NUMERIC_ROUND_NEAREST);
    mpz_clear(divisor);
    return big_finish(dividend, scale, arena, out, error);
}

static bool is_whole(const Numeric *a) { return numeric_min_scale(a) == 0; }

static bool is_odd(const Numeric *a) {
    if (!numeric_is_finite(a) || !is_whole(a)) return false;
    mpz_t big;
    big_init(big, a, a->scale);
    bool result = mpz_tstbit(big, (mp_bitcnt_t)a->scale); /* the coefficient is the value times 5^scale * 2^scale */
    mpz_clear(big);
    return result;
}

/* Sets numerator to (numerator / denominator)^count in fixed point, for a result of about `digits` in all. */
static void fixed_power_of_ratio(mpz_t numerator, const mpz_t denominator, unsigned long count, int digits,
                                 mp_bitcnt_t bits) {
    mpf_t ratio, divisor;
    mpf_init2(ratio, bits_for(digits) + GUARD_BITS);
    mpf_init2(divisor, bits_for(digits) + GUARD_BITS);
    mpf_set_z(ratio, numerator);
    mpf_set_z(divisor, denominator);
    mpf_div(ratio, ratio, divisor);
    mpf_pow_ui(ratio, ratio, count);
    mpf_mul_2exp(ratio, ratio, bits);
    mpz_set_f(numerator, ratio);
    mpf_clears(ratio, divisor, NULL);
}

static bool whole_power(const Numeric *base, int64_t exponent, Arena *arena, Numeric *out, Error *error) {
    int scale = result_scale(0, base->scale);
    double size = numeric_is_zero(base) ? 0 : rough_ln(base) * log10_of_e * (double)exponent;
    if (size > NUMERIC_MAX_INTEGER_DIGITS + 1) return numeric_overflow(error);
    if (size < -scale - 2) return give(numeric_small(0, scale), out);
    unsigned long count = (unsigned long)(exponent < 0 ? -exponent : exponent);
    mpz_t numerator, denominator;
    big_init(numerator, base, base->scale);
    mpz_init(denominator);
    mpz_ui_pow_ui(denominator, 10, (unsigned long)base->scale);
    if (exponent < 0) mpz_swap(numerator, denominator);
    if (MAX(mpz_sizeinbase(numerator, 10), mpz_sizeinbase(denominator, 10)) * count > EXACT_POWER_DIGITS) {
        fixed_power_of_ratio(numerator, denominator, count, (int)size + scale, bits_for(scale));
        mpz_clear(denominator);
        return fixed_finish(numerator, bits_for(scale), scale, arena, out, error);
    }
    mpz_pow_ui(numerator, numerator, count);
    mpz_pow_ui(denominator, denominator, count);
    big_shift(numerator, scale, NUMERIC_ROUND_NEAREST);
    big_divide(numerator, denominator, NUMERIC_ROUND_NEAREST);
    mpz_clear(denominator);
    return big_finish(numerator, scale, arena, out, error);
}

/* exponent * ln(base), for a positive base, with as few digits as PostgreSQL's estimate has. */
static bool estimate_power_ln(const Numeric *base, const Numeric *exponent, Arena *arena, double *estimate,
                              Error *error) {
    int ln_exponent;
    TRY(estimate_ln_exponent(base, arena, &ln_exponent, error));
    int scale = MIN(MAX(ESTIMATE_DIGITS - ln_exponent, 0), NUMERIC_MAX_SCALE);
    Numeric product;
    TRY(ln_to_scale(base, scale, arena, &product, error));
    TRY(numeric_multiply(&product, exponent, arena, &product, error));
    TRY(numeric_rescale(&product, scale, NUMERIC_ROUND_NEAREST, arena, &product, error));
    *estimate = numeric_to_double(&product);
    return true;
}

static bool general_power(const Numeric *base, const Numeric *exponent, Arena *arena, Numeric *out, Error *error) {
    if (numeric_is_zero(base)) return give(numeric_small(0, RESULT_DIGITS), out);
    Numeric magnitude;
    double estimate;
    TRY(numeric_abs(base, arena, &magnitude, error) &&
        estimate_power_ln(&magnitude, exponent, arena, &estimate, error));
    if (!(estimate < MAX_EXP_ARGUMENT)) return numeric_overflow(error);
    if (estimate <= -MAX_EXP_ARGUMENT) return give(numeric_small(0, NUMERIC_MAX_PRECISION), out);
    int size = (int)(estimate * log10_of_e), scale = result_scale(size, MAX(base->scale, exponent->scale));
    mp_bitcnt_t bits = bits_for(MAX(size, 0) + scale);
    mp_bitcnt_t extra_bits = bits_for(MIN(numeric_exponent(exponent), NUMERIC_MAX_SCALE));
    mpz_t fixed;
    fixed_init_ln(fixed, base, bits + extra_bits);
    fixed_scale(fixed, exponent);
    mpz_tdiv_q_2exp(fixed, fixed, extra_bits);
    fixed_exp(fixed, bits);
    if (numeric_sign(base) < 0 && is_odd(exponent)) mpz_neg(fixed, fixed);
    return fixed_finish(fixed, bits, scale, arena, out, error);
}

/* The limits that C's pow gives. */
static Numeric special_power(const Numeric *base, const Numeric *exponent) {
    if (equals_int(base, 1) || numeric_is_zero(exponent)) return numeric_from_int(1);
    if (numeric_is_nan(base) || numeric_is_nan(exponent)) return numeric_special(NUMERIC_NAN);
    if (equals_int(base, -1)) return numeric_from_int(1);
    bool is_large = !numeric_is_finite(base) || (!numeric_is_zero(base) && numeric_exponent(base) >= 0);
    if (is_large != (numeric_sign(exponent) > 0)) return numeric_from_int(0);
    return numeric_special(numeric_sign(base) < 0 && is_odd(exponent) ? NUMERIC_MINUS_INFINITY : NUMERIC_INFINITY);
}

bool numeric_power(const Numeric *base, const Numeric *exponent, Arena *arena, Numeric *out, Error *error) {
    if (!numeric_is_nan(base))
        TRY(power_check_domain(numeric_sign(base), numeric_sign(exponent), is_whole(exponent), error));
    if (!numeric_is_finite(base) || !numeric_is_finite(exponent)) return give(special_power(base, exponent), out);
    int64_t whole;
    if (is_whole(exponent) && numeric_to_int64(exponent, &whole) && integer_fits(whole, TYPE_INT4)) {
        return whole_power(base, whole, arena, out, error);
    }
    return general_power(base, exponent, arena, out, error);
}
