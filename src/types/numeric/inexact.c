/* types/numeric/inexact.c: roots, logarithms and powers. */
#include "types/numeric/inexact.h"

#include "types/numeric/big.h"

bool numeric_sqrt_to_scale(const Numeric *a, int scale, Arena *arena, Numeric *out, Error *error) {
    mpz_t big;
    big_init(big, a, a->scale);
    big_shift(big, 2 * (scale + 1) - a->scale, NUMERIC_ROUND_TRUNCATE);
    mpz_sqrt(big, big);
    big_shift(big, -1, NUMERIC_ROUND_NEAREST);
    return big_finish(big, scale, arena, out, error);
}
