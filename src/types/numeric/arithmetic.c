/* types/numeric/arithmetic.c: exact arithmetic and rounding. Each operation tries 128 bits before it calls GMP. */
#include "types/integer.h"
#include "types/numeric/big.h"

enum { QUOTIENT_DIGITS = 16 }; /* so that a quotient is no less precise than a double */

static bool give(Numeric result, Numeric *out) {
    *out = result;
    return true;
}

/* NaN for a sign of 0, as in 0 times infinity. */
static Numeric infinity_with_sign(int sign) {
    return numeric_special(sign > 0 ? NUMERIC_INFINITY : sign < 0 ? NUMERIC_MINUS_INFINITY : NUMERIC_NAN);
}

static bool both_finite(const Numeric *a, const Numeric *b) { return numeric_is_finite(a) && numeric_is_finite(b); }
static bool either_nan(const Numeric *a, const Numeric *b) { return numeric_is_nan(a) || numeric_is_nan(b); }

/* Leaves a bit to spare, so that a sum of two cannot overflow. */
static bool wide_at_scale(const Numeric *a, int scale, Int128 *out) {
    return wide_load(a, out) && wide_shift_left(out, scale - a->scale) && wide_magnitude(*out) >> 126 == 0;
}

static int special_rank(const Numeric *a) { return numeric_is_nan(a) ? 2 : numeric_is_finite(a) ? 0 : numeric_sign(a); }

int numeric_compare_general(const Numeric *a, const Numeric *b) {
    if (!both_finite(a, b)) return (special_rank(a) > special_rank(b)) - (special_rank(a) < special_rank(b));
    int scale = MAX(a->scale, b->scale);
    Int128 x, y;
    if (wide_at_scale(a, scale, &x) && wide_at_scale(b, scale, &y)) return (x > y) - (x < y);
    mpz_t left, right;
    big_init(left, a, scale);
    big_init(right, b, scale);
    int order = mpz_cmp(left, right);
    mpz_clears(left, right, NULL);
    return (order > 0) - (order < 0);
}

bool numeric_add_general(const Numeric *a, const Numeric *b, bool subtracts, Arena *arena, Numeric *out, Error *error) {
    if (either_nan(a, b)) return give(numeric_special(NUMERIC_NAN), out);
    if (!both_finite(a, b)) {
        return give(infinity_with_sign(special_rank(a) + (subtracts ? -special_rank(b) : special_rank(b))), out);
    }
    int scale = MAX(a->scale, b->scale);
    Int128 x, y;
    if (wide_at_scale(a, scale, &x) && wide_at_scale(b, scale, &y)) {
        return numeric_from_int128(subtracts ? x - y : x + y, scale, arena, out, error);
    }
    mpz_t left, right;
    big_init(left, a, scale);
    big_init(right, b, scale);
    (subtracts ? mpz_sub : mpz_add)(left, left, right);
    mpz_clear(right);
    return big_finish(left, scale, arena, out, error);
}

bool numeric_negate(const Numeric *a, Arena *arena, Numeric *out, Error *error) {
    Numeric zero = numeric_from_int(0);
    return numeric_subtract(&zero, a, arena, out, error);
}

bool numeric_abs(const Numeric *a, Arena *arena, Numeric *out, Error *error) {
    return numeric_sign(a) < 0 ? numeric_negate(a, arena, out, error) : give(*a, out);
}

bool numeric_multiply_general(const Numeric *a, const Numeric *b, Arena *arena, Numeric *out, Error *error) {
    if (!both_finite(a, b)) return give(infinity_with_sign(numeric_sign(a) * numeric_sign(b)), out);
    int exact_scale = a->scale + b->scale, scale = MIN(exact_scale, NUMERIC_MAX_SCALE);
    Int128 x, y;
    if (scale == exact_scale && wide_load(a, &x) && wide_load(b, &y) && !__builtin_mul_overflow(x, y, &x)) {
        return numeric_from_int128(x, scale, arena, out, error);
    }
    mpz_t left, right;
    big_init(left, a, a->scale);
    big_init(right, b, b->scale);
    mpz_mul(left, left, right);
    mpz_clear(right);
    big_shift(left, scale - exact_scale, NUMERIC_ROUND_NEAREST);
    return big_finish(left, scale, arena, out, error);
}

bool numeric_divide_to_scale(const Numeric *a, const Numeric *b, int scale, NumericRounding rounding, Arena *arena,
                             Numeric *out, Error *error) {
    if (numeric_is_zero(b)) return division_by_zero(error);
    int divisor_scale = MAX(b->scale, a->scale - scale);
    Int128 x, y;
    if (wide_at_scale(a, divisor_scale + scale, &x) && wide_at_scale(b, divisor_scale, &y)) {
        return numeric_from_int128(wide_divide(x, y, rounding), scale, arena, out, error);
    }
    mpz_t left, right;
    big_init(left, a, divisor_scale + scale);
    big_init(right, b, divisor_scale);
    big_divide(left, right, rounding);
    mpz_clear(right);
    return big_finish(left, scale, arena, out, error);
}

static bool divide_special(const Numeric *a, const Numeric *b, Numeric *out, Error *error) {
    if (either_nan(a, b)) return give(numeric_special(NUMERIC_NAN), out);
    if (numeric_is_finite(a)) return give(numeric_from_int(0), out);
    if (numeric_is_zero(b)) return division_by_zero(error);
    return give(infinity_with_sign(numeric_is_finite(b) ? numeric_sign(a) * numeric_sign(b) : 0), out);
}

bool numeric_divide(const Numeric *a, const Numeric *b, Arena *arena, Numeric *out, Error *error) {
    if (!both_finite(a, b)) return divide_special(a, b, out, error);
    int left_weight, right_weight;
    bool starts_lower = numeric_first_group(a, &left_weight) <= numeric_first_group(b, &right_weight);
    int scale = QUOTIENT_DIGITS - (left_weight - right_weight - starts_lower) * 4;
    scale = MAX(scale, MAX(a->scale, b->scale));
    return numeric_divide_to_scale(a, b, MIN(scale, NUMERIC_MAX_PRECISION), NUMERIC_ROUND_NEAREST, arena, out, error);
}

bool numeric_divide_whole(const Numeric *a, const Numeric *b, Arena *arena, Numeric *out, Error *error) {
    if (!both_finite(a, b)) return divide_special(a, b, out, error);
    return numeric_divide_to_scale(a, b, 0, NUMERIC_ROUND_TRUNCATE, arena, out, error);
}

bool numeric_modulo(const Numeric *a, const Numeric *b, Arena *arena, Numeric *out, Error *error) {
    if (either_nan(a, b)) return give(numeric_special(NUMERIC_NAN), out);
    if (numeric_is_zero(b)) return division_by_zero(error);
    if (!both_finite(a, b)) return give(numeric_is_finite(a) ? *a : numeric_special(NUMERIC_NAN), out);
    int scale = MAX(a->scale, b->scale);
    Int128 x, y;
    if (wide_at_scale(a, scale, &x) && wide_at_scale(b, scale, &y)) {
        return numeric_from_int128(x % y, scale, arena, out, error);
    }
    mpz_t left, right;
    big_init(left, a, scale);
    big_init(right, b, scale);
    mpz_tdiv_r(left, left, right);
    mpz_clear(right);
    return big_finish(left, scale, arena, out, error);
}

bool numeric_rescale(const Numeric *a, int scale, NumericRounding rounding, Arena *arena, Numeric *out, Error *error) {
    if (!numeric_is_finite(a) || scale == a->scale) return give(*a, out);
    scale = MAX(MIN(scale, NUMERIC_MAX_SCALE), -NUMERIC_MAX_INTEGER_DIGITS - 1);
    int shown = MAX(scale, 0);
    Int128 wide;
    if (wide_rescale(a, scale, rounding, &wide) && wide_shift_left(&wide, shown - scale)) {
        return numeric_from_int128(wide, shown, arena, out, error);
    }
    mpz_t big;
    big_init(big, a, a->scale);
    big_shift(big, scale - a->scale, rounding);
    big_shift(big, shown - scale, rounding);
    return big_finish(big, shown, arena, out, error);
}

bool numeric_apply_modifier(Numeric *a, int32_t modifier, Arena *arena, Error *error) {
    if (modifier < numeric_modifier(0, 0) || numeric_is_nan(a)) return true;
    int precision = numeric_modifier_precision(modifier), scale = numeric_modifier_scale(modifier);
    if (scale != a->scale) TRY(numeric_rescale(a, scale, NUMERIC_ROUND_NEAREST, arena, a, error));
    if (numeric_is_finite(a) && (numeric_is_zero(a) || numeric_exponent(a) < precision - scale)) return true;
    error_write(error, 0, SQLSTATE_OUT_OF_RANGE, "numeric field overflow");
    return error_detail(error, "numeric(%d,%d) holds only values whose magnitude rounds to less than 10^%d.", precision,
                        scale, precision - scale);
}
