/* types/numeric/big.c: moves coefficients between their three widths, and measures them. */
#include "types/numeric/big.h"

#include "base/hash.h"

_Static_assert(sizeof(mp_limb_t) == 8 && sizeof(long) == 8, "a Numeric's limbs are GMP's");

const int64_t numeric_powers_of_ten[NUMERIC_SMALL_DIGITS + 1] = {1,
                                                                 10,
                                                                 100,
                                                                 1000,
                                                                 10000,
                                                                 100000,
                                                                 1000000,
                                                                 10000000,
                                                                 100000000,
                                                                 1000000000,
                                                                 10000000000,
                                                                 100000000000,
                                                                 1000000000000,
                                                                 10000000000000,
                                                                 100000000000000,
                                                                 1000000000000000,
                                                                 10000000000000000,
                                                                 100000000000000000,
                                                                 1000000000000000000};

bool wide_load(const Numeric *a, Int128 *out) {
    if (a->kind == NUMERIC_SMALL) {
        *out = a->coefficient;
        return true;
    }
    uint64_t limbs[2] = {0};
    if (a->kind != NUMERIC_BIG || numeric_limb_bytes(a) > sizeof limbs) return false;
    memcpy(limbs, a->limbs, numeric_limb_bytes(a));
    if (limbs[1] > INT64_MAX) return false;
    Int128 magnitude = (Int128)limbs[1] << 64 | limbs[0];
    *out = a->limb_count < 0 ? -magnitude : magnitude;
    return true;
}

bool wide_shift_left(Int128 *wide, int digits) {
    for (; digits > 0 && *wide != 0; digits -= NUMERIC_SMALL_DIGITS) {
        if (__builtin_mul_overflow(*wide, numeric_powers_of_ten[MIN(digits, NUMERIC_SMALL_DIGITS)], wide)) return false;
    }
    return true;
}

/* What to add to a quotient that was truncated and left a remainder. */
static int rounding_step(NumericRounding rounding, bool is_negative, bool reaches_half) {
    switch (rounding) {
    case NUMERIC_ROUND_NEAREST: return !reaches_half ? 0 : is_negative ? -1 : 1;
    case NUMERIC_ROUND_FLOOR: return is_negative ? -1 : 0;
    case NUMERIC_ROUND_CEILING: return is_negative ? 0 : 1;
    default: return 0;
    }
}

Int128 wide_divide(Int128 dividend, Int128 divisor, NumericRounding rounding) {
    Int128 quotient = dividend / divisor;
    Uint128 remainder = wide_magnitude(dividend - quotient * divisor);
    if (remainder == 0) return quotient;
    return quotient +
           rounding_step(rounding, (dividend < 0) != (divisor < 0), remainder * 2 >= wide_magnitude(divisor));
}

static bool store_limbs(const void *limbs, size_t count, bool is_negative, int scale, Arena *arena, Numeric *out,
                        Error *error) {
    char *copy = arena_bytes(arena, count * 8, error);
    TRY(copy);
    memcpy(copy, limbs, count * 8);
    *out = (Numeric){.limbs = copy,
                     .limb_count = is_negative ? -(int32_t)count : (int32_t)count,
                     .scale = (int16_t)scale,
                     .kind = NUMERIC_BIG};
    return true;
}

bool numeric_from_int128(Int128 coefficient, int scale, Arena *arena, Numeric *out, Error *error) {
    if (coefficient == (int64_t)coefficient) {
        *out = numeric_small((int64_t)coefficient, scale);
        return true;
    }
    Uint128 magnitude = wide_magnitude(coefficient);
    uint64_t limbs[2] = {(uint64_t)magnitude, (uint64_t)(magnitude >> 64)};
    return store_limbs(limbs, limbs[1] != 0 ? 2 : 1, coefficient < 0, scale, arena, out, error);
}

void big_init(mpz_t out, const Numeric *a, int scale) {
    if (a->kind == NUMERIC_BIG) {
        mpz_init(out);
        memcpy(mpz_limbs_write(out, (mp_size_t)numeric_limb_bytes(a) / 8), a->limbs, numeric_limb_bytes(a));
        mpz_limbs_finish(out, a->limb_count);
    } else {
        mpz_init_set_si(out, a->coefficient);
    }
    big_shift(out, scale - a->scale, NUMERIC_ROUND_TRUNCATE);
}

void big_divide(mpz_t dividend, const mpz_t divisor, NumericRounding rounding) {
    bool is_negative = mpz_sgn(dividend) != mpz_sgn(divisor);
    mpz_t remainder;
    mpz_init(remainder);
    mpz_tdiv_qr(dividend, remainder, dividend, divisor);
    if (mpz_sgn(remainder) != 0) {
        mpz_mul_2exp(remainder, remainder, 1);
        int step = rounding_step(rounding, is_negative, mpz_cmpabs(remainder, divisor) >= 0);
        if (step > 0) mpz_add_ui(dividend, dividend, 1);
        if (step < 0) mpz_sub_ui(dividend, dividend, 1);
    }
    mpz_clear(remainder);
}

void big_shift(mpz_t big, int digits, NumericRounding rounding) {
    if (digits == 0 || mpz_sgn(big) == 0) return;
    mpz_t power;
    mpz_init(power);
    mpz_ui_pow_ui(power, 10, (unsigned long)(digits < 0 ? -digits : digits));
    if (digits > 0) {
        mpz_mul(big, big, power);
    } else {
        big_divide(big, power, rounding);
    }
    mpz_clear(power);
}

/* The decimal digits of a value other than 0. */
static int big_digits(const mpz_t big) {
    size_t at_most = mpz_sizeinbase(big, 10); /* right, or one too many */
    mpz_t power;
    mpz_init(power);
    mpz_ui_pow_ui(power, 10, at_most - 1);
    int digits = (int)at_most - (mpz_cmpabs(big, power) < 0);
    mpz_clear(power);
    return digits;
}

bool big_finish(mpz_t big, int scale, Arena *arena, Numeric *out, Error *error) {
    bool ok = true;
    int limit = NUMERIC_MAX_INTEGER_DIGITS + scale;
    if (mpz_fits_slong_p(big)) {
        *out = numeric_small(mpz_get_si(big), scale);
    } else if (mpz_sizeinbase(big, 10) > (size_t)limit && big_digits(big) > limit) {
        ok = numeric_overflow(error);
    } else {
        ok = store_limbs(mpz_limbs_read(big), mpz_size(big), mpz_sgn(big) < 0, scale, arena, out, error);
    }
    mpz_clear(big);
    return ok;
}

/* Of a value other than 0. */
static int wide_digits(Int128 wide) {
    Uint128 magnitude = wide_magnitude(wide);
    int digits = 0;
    for (; magnitude > INT64_MAX; digits += NUMERIC_SMALL_DIGITS)
        magnitude /= (uint64_t)numeric_powers_of_ten[NUMERIC_SMALL_DIGITS];
    int guess = (64 - __builtin_clzll((uint64_t)magnitude | 1)) * 1233 >> 12; /* 1233 / 4096 is log10(2) */
    return digits + guess + ((int64_t)magnitude >= numeric_powers_of_ten[guess]);
}

int numeric_exponent(const Numeric *a) {
    Int128 wide;
    if (wide_load(a, &wide)) return wide_digits(wide) - 1 - a->scale;
    mpz_t big;
    big_init(big, a, a->scale);
    int digits = big_digits(big);
    mpz_clear(big);
    return digits - 1 - a->scale;
}

bool wide_rescale(const Numeric *a, int scale, NumericRounding rounding, Int128 *out) {
    if (!wide_load(a, out)) return false;
    if (scale >= a->scale) return wide_shift_left(out, scale - a->scale);
    Int128 divisor = 1;
    if (!wide_shift_left(&divisor, a->scale - scale)) return false;
    *out = wide_divide(*out, divisor, rounding);
    return true;
}

bool numeric_to_wide(const Numeric *a, int scale, NumericRounding rounding, Int128 *out) {
    if (wide_rescale(a, scale, rounding, out)) return true;
    if (!numeric_is_finite(a) || scale >= a->scale) return false;
    mpz_t big;
    big_init(big, a, a->scale);
    big_shift(big, scale - a->scale, rounding);
    bool fits = mpz_sizeinbase(big, 2) < 128;
    if (fits) *out = ((Int128)mpz_getlimbn(big, 1) << 64 | mpz_getlimbn(big, 0)) * mpz_sgn(big);
    mpz_clear(big);
    return fits;
}

int numeric_first_group(const Numeric *a, int *weight) {
    *weight = 0;
    if (numeric_is_zero(a)) return 0;
    int exponent = numeric_exponent(a);
    *weight = exponent >= 0 ? exponent / 4 : (exponent - 3) / 4;
    Int128 group = 0;
    bool fits = numeric_to_wide(a, -*weight * 4, NUMERIC_ROUND_TRUNCATE, &group);
    return fits ? (int)wide_magnitude(group) : 0;
}

static Numeric small_without_trailing_zeros(Numeric a) {
    if (a.coefficient == 0) a.scale = 0;
    for (; a.scale > 0 && a.coefficient % 10 == 0; a.scale--) a.coefficient /= 10;
    return a;
}

int numeric_min_scale(const Numeric *a) {
    if (a->kind != NUMERIC_BIG) return small_without_trailing_zeros(*a).scale;
    int scale = a->scale;
    Int128 wide;
    if (wide_load(a, &wide)) {
        for (; scale > 0 && wide % 10 == 0; scale--) wide /= 10;
        return scale;
    }
    mpz_t big;
    big_init(big, a, a->scale);
    for (; scale > 0 && mpz_divisible_ui_p(big, 10); scale--) mpz_divexact_ui(big, big, 10);
    mpz_clear(big);
    return scale;
}

static uint64_t hash_scaled(int64_t coefficient, int scale) {
    return hash_int((uint64_t)coefficient + ((uint64_t)scale << 48));
}

uint64_t numeric_hash(const Numeric *a) {
    if (a->kind == NUMERIC_SMALL) {
        Numeric shortest = small_without_trailing_zeros(*a);
        return hash_scaled(shortest.coefficient, shortest.scale);
    }
    if (a->kind != NUMERIC_BIG) return hash_scaled(a->kind, -1);
    int scale = numeric_min_scale(a);
    Int128 wide;
    if (numeric_to_wide(a, scale, NUMERIC_ROUND_TRUNCATE, &wide)) {
        uint64_t low = hash_scaled((int64_t)wide, scale);
        return wide == (int64_t)wide ? low : hash_combine(low, (uint64_t)(wide >> 64));
    }
    mpz_t big;
    big_init(big, a, a->scale);
    big_shift(big, scale - a->scale, NUMERIC_ROUND_TRUNCATE);
    uint64_t hash = hash_text((Text){(const char *)mpz_limbs_read(big), mpz_size(big) * 8});
    mpz_clear(big);
    return hash;
}
