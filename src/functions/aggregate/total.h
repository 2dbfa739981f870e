/* functions/aggregate/total.h: an exact running sum of numerics. A zeroed Total is 0. */
#pragma once

#include "functions/function.h"
#include "functions/kept.h"
#include "types/numeric.h"

/* Its value is coefficient / 10^scale + rest. */
typedef struct Total {
    Int128 coefficient;
    KeptValue *rest; /* what did not fit, or is not finite; NULL for none */
    int scale;
} Total;

MUST_CHECK bool total_add_general(const Call *call, Total *total, const Numeric *term, Error *error);

MUST_CHECK static inline bool total_add(const Call *call, Total *total, const Numeric *term, Error *error) {
    Int128 sum;
    if (UNLIKELY(term->kind != NUMERIC_SMALL || term->scale != total->scale ||
                 __builtin_add_overflow(total->coefficient, term->coefficient, &sum))) {
        return total_add_general(call, total, term, error);
    }
    total->coefficient = sum;
    return true;
}

MUST_CHECK bool total_add_total(const Call *call, Total *total, const Total *more, Error *error);

/* The result is in call->arena. */
MUST_CHECK bool total_read(const Call *call, const Total *total, Numeric *out, Error *error);
