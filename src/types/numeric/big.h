/* types/numeric/big.h: a finite numeric's coefficient as a 128-bit or a GMP integer.
 *
 * GMP aborts when it runs out of memory, so no caller may ask for much more than a numeric can hold. */
#pragma once

#include <gmp.h>

#include "types/numeric.h"

enum { WIDE_DIGITS = 38 }; /* so many digits always fit an Int128 */

static inline Uint128 wide_magnitude(Int128 wide) { return wide < 0 ? -(Uint128)wide : (Uint128)wide; }

/* False if the value is not finite or its coefficient needs more than 127 bits. */
MUST_CHECK bool wide_load(const Numeric *a, Int128 *out);

/* Multiplies by 10^digits, which is not negative. False on overflow. */
MUST_CHECK bool wide_shift_left(Int128 *wide, int digits);

/* The divisor is not 0. */
Int128 wide_divide(Int128 dividend, Int128 divisor, NumericRounding rounding);

/* The value times 10^scale, or false if that does not fit. The first also gives up where it would need GMP. */
MUST_CHECK bool wide_rescale(const Numeric *a, int scale, NumericRounding rounding, Int128 *out);
MUST_CHECK bool numeric_to_wide(const Numeric *a, int scale, NumericRounding rounding, Int128 *out);

/* Initializes `out` to the value times 10^scale, for a scale that is at least the value's. */
void big_init(mpz_t out, const Numeric *a, int scale);

/* Multiplies by 10^digits, rounding when that is negative. */
void big_shift(mpz_t big, int digits, NumericRounding rounding);
void big_divide(mpz_t dividend, const mpz_t divisor, NumericRounding rounding);

/* Makes big / 10^scale, or fails with 22003. Clears `big` either way. */
MUST_CHECK bool big_finish(mpz_t big, int scale, Arena *arena, Numeric *out, Error *error);

static inline bool numeric_overflow(Error *error) {
    return error_set(error, SQLSTATE_OUT_OF_RANGE, "value overflows numeric format");
}

/* PostgreSQL counts in groups of four digits, and its result scales show it. Gives the first group of a finite value
 * that is not 0000, and in `weight` its power of 10000. Both are 0 for 0. */
int numeric_first_group(const Numeric *a, int *weight);
