/* types/numeric/inexact.h: roots, logarithms and powers, rounded to the scale that PostgreSQL picks. */
#pragma once

#include "types/numeric.h"

MUST_CHECK bool numeric_sqrt(const Numeric *a, Arena *arena, Numeric *out, Error *error);

/* Of a finite value that is not negative. */
MUST_CHECK bool numeric_sqrt_to_scale(const Numeric *a, int scale, Arena *arena, Numeric *out, Error *error);

MUST_CHECK bool numeric_exp(const Numeric *a, Arena *arena, Numeric *out, Error *error);
MUST_CHECK bool numeric_ln(const Numeric *a, Arena *arena, Numeric *out, Error *error);
MUST_CHECK bool numeric_log(const Numeric *base, const Numeric *a, Arena *arena, Numeric *out, Error *error);
MUST_CHECK bool numeric_power(const Numeric *base, const Numeric *exponent, Arena *arena, Numeric *out, Error *error);

/* The domains of these functions, which floats share. A sign is -1, 0 or 1. */
MUST_CHECK bool sqrt_check_domain(int sign, Error *error);
MUST_CHECK bool log_check_domain(int sign, Error *error);
MUST_CHECK bool power_check_domain(int base_sign, int exponent_sign, bool exponent_is_whole, Error *error);
