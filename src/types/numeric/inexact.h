/* types/numeric/inexact.h: roots, logarithms and powers, rounded to the scale that PostgreSQL picks. */
#pragma once

#include "types/numeric.h"

MUST_CHECK bool numeric_sqrt(const Numeric *a, Arena *arena, Numeric *out, Error *error);

/* Of a finite value that is not negative. */
MUST_CHECK bool numeric_sqrt_to_scale(const Numeric *a, int scale, Arena *arena, Numeric *out, Error *error);
