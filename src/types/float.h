/* types/float.h: the text form and the order of real and double precision, whatever the process's locale. */
#pragma once

#include <math.h>

#include "types/value.h"

/* `type` is TYPE_FLOAT4 or TYPE_FLOAT8. Accepts what PostgreSQL does; fails with 22P02 or 22003. */
MUST_CHECK bool float_parse(Text text, TypeId type, double *out, Error *error);

/* The shortest text that reads back as the same value, as PostgreSQL prints it: 0.1, 1e+20, NaN, -Infinity. */
void float_format(double real, TypeId type, Buffer *out);

/* printf's "%.*e", "%.*f" or "%.*g", as `conversion` says, for a finite value. The decimal point is always '.'. */
void float_format_printf(double real, char conversion, int precision, Buffer *out);

/* NaN equals NaN and is greater than all else; 0 equals -0. */
static inline int float_compare(double a, double b) {
    if (UNLIKELY(isunordered(a, b))) return (isnan(a) != 0) - (isnan(b) != 0);
    return (a > b) - (a < b);
}

uint64_t float_hash(double real);

/* These fail with 22003, for a result that became infinite or 0 from operands that were not. */
static inline bool float_overflow(Error *error) {
    return error_set(error, SQLSTATE_OUT_OF_RANGE, "value out of range: overflow");
}
static inline bool float_underflow(Error *error) {
    return error_set(error, SQLSTATE_OUT_OF_RANGE, "value out of range: underflow");
}

extern const TypeOps float4_ops;
extern const TypeOps float8_ops;
