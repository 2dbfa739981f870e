/* types/numeric.h: exact decimal numbers, with PostgreSQL's result scales, rounding and limits.
 *
 * Every operation accepts NaN and the infinities unless it says otherwise. `out` may be one of the operands, and may
 * share an operand's limbs. The arena is touched only for a result that is NUMERIC_BIG. */
#pragma once

#include "types/value.h"

enum {
    NUMERIC_MAX_SCALE = 16383,
    NUMERIC_MAX_INTEGER_DIGITS = 131072,
    NUMERIC_MAX_PRECISION = 1000, /* in a modifier; also the most decimals that an inexact result gets */
    NUMERIC_SMALL_DIGITS = 18,    /* so many digits always fit a NUMERIC_SMALL */
};

typedef enum NumericRounding {
    NUMERIC_ROUND_NEAREST, /* halves go away from zero */
    NUMERIC_ROUND_TRUNCATE,
    NUMERIC_ROUND_FLOOR,
    NUMERIC_ROUND_CEILING,
} NumericRounding;

extern const int64_t numeric_powers_of_ten[NUMERIC_SMALL_DIGITS + 1];
extern const TypeOps numeric_ops;

/* coefficient / 10^scale, for a scale from 0 to NUMERIC_MAX_SCALE. */
static inline Numeric numeric_small(int64_t coefficient, int scale) {
    return (Numeric){.coefficient = coefficient, .scale = (int16_t)scale};
}
static inline Numeric numeric_from_int(int64_t integer) { return numeric_small(integer, 0); }
static inline Numeric numeric_special(NumericKind kind) { return (Numeric){.kind = (uint8_t)kind}; }
static inline Value value_numeric(Numeric numeric) { return (Value){.numeric = numeric}; }

static inline bool numeric_is_finite(const Numeric *a) { return a->kind <= NUMERIC_BIG; }
static inline bool numeric_is_nan(const Numeric *a) { return a->kind == NUMERIC_NAN; }
static inline bool numeric_is_infinite(const Numeric *a) { return a->kind >= NUMERIC_INFINITY; }
static inline bool numeric_is_zero(const Numeric *a) { return a->kind == NUMERIC_SMALL && a->coefficient == 0; }
static inline bool numeric_both_small(const Numeric *a, const Numeric *b) { return (a->kind | b->kind) == 0; }

/* -1, 0 or 1; 0 for NaN. */
static inline int numeric_sign(const Numeric *a) {
    if (a->kind == NUMERIC_SMALL) return (a->coefficient > 0) - (a->coefficient < 0);
    if (a->kind == NUMERIC_BIG) return a->limb_count < 0 ? -1 : 1;
    return (a->kind == NUMERIC_INFINITY) - (a->kind == NUMERIC_MINUS_INFINITY);
}

/* The bytes that `limbs` points to; 0 unless NUMERIC_BIG. */
static inline size_t numeric_limb_bytes(const Numeric *a) {
    return (size_t)(a->limb_count < 0 ? -a->limb_count : a->limb_count) * 8;
}

/* PostgreSQL's text and binary forms, without a modifier. Parsing fails with 22P02 or 22003. */
MUST_CHECK bool numeric_parse(Text text, Arena *arena, Numeric *out, Error *error);
void numeric_format(const Numeric *a, Buffer *out);
MUST_CHECK bool numeric_receive(Text bytes, Arena *arena, Numeric *out, Error *error);

MUST_CHECK bool numeric_from_int128(Int128 coefficient, int scale, Arena *arena, Numeric *out, Error *error);

/* Keeps `digits` significant digits and drops trailing zeros. The casts keep DBL_DIG and FLT_DIG. */
MUST_CHECK bool numeric_from_double(double real, int digits, Arena *arena, Numeric *out, Error *error);

/* The value times 10^scale, rounded to the nearest integer. False if that does not fit or is not finite. */
MUST_CHECK bool numeric_to_int128(const Numeric *a, int scale, Int128 *out);
MUST_CHECK bool numeric_to_int64(const Numeric *a, int64_t *out);

/* The cast to TYPE_INT2, TYPE_INT4 or TYPE_INT8, with its errors. */
MUST_CHECK bool numeric_to_integer(const Numeric *a, TypeId type, int64_t *out, Error *error);

/* The cast to TYPE_FLOAT4 or TYPE_FLOAT8, with its errors. */
MUST_CHECK bool numeric_to_float(const Numeric *a, TypeId type, double *out, Error *error);

/* The nearest double: infinite or 0 where the cast would fail. */
double numeric_to_double(const Numeric *a);

/* To `scale` decimals, which the result also shows. A negative scale rounds to tens, hundreds and so on. */
MUST_CHECK bool numeric_rescale(const Numeric *a, int scale, NumericRounding rounding, Arena *arena, Numeric *out,
                                Error *error);

/* Rounds to numeric(precision, scale), or fails with 22003. */
MUST_CHECK bool numeric_apply_modifier(Numeric *a, int32_t modifier, Arena *arena, Error *error);

/* The fewest decimals that show a finite value exactly. */
int numeric_min_scale(const Numeric *a);

/* For a finite value other than 0, the power of ten of its first digit: 2 for 123.4, -2 for 0.05. */
int numeric_exponent(const Numeric *a);

uint64_t numeric_hash(const Numeric *a);

MUST_CHECK bool numeric_negate(const Numeric *a, Arena *arena, Numeric *out, Error *error);
MUST_CHECK bool numeric_abs(const Numeric *a, Arena *arena, Numeric *out, Error *error);

/* The operators / and %, and the function div. */
MUST_CHECK bool numeric_divide(const Numeric *a, const Numeric *b, Arena *arena, Numeric *out, Error *error);
MUST_CHECK bool numeric_modulo(const Numeric *a, const Numeric *b, Arena *arena, Numeric *out, Error *error);
MUST_CHECK bool numeric_divide_whole(const Numeric *a, const Numeric *b, Arena *arena, Numeric *out, Error *error);

/* Of finite values, to a scale of the caller's choice. Rounds to nearest or truncates. */
MUST_CHECK bool numeric_divide_to_scale(const Numeric *a, const Numeric *b, int scale, NumericRounding rounding,
                                        Arena *arena, Numeric *out, Error *error);

/* What the inline functions below do when their operands or result are not small. */
int numeric_compare_general(const Numeric *a, const Numeric *b);
MUST_CHECK bool numeric_add_general(const Numeric *a, const Numeric *b, bool subtracts, Arena *arena, Numeric *out,
                                    Error *error);
MUST_CHECK bool numeric_multiply_general(const Numeric *a, const Numeric *b, Arena *arena, Numeric *out, Error *error);

/* The coefficients at the larger of the two scales, if both are small there. */
static inline bool numeric_align_small(const Numeric *a, const Numeric *b, int64_t *left, int64_t *right) {
    if (UNLIKELY(!numeric_both_small(a, b))) return false;
    *left = a->coefficient;
    *right = b->coefficient;
    int gap = a->scale - b->scale;
    if (gap == 0) return true;
    if (UNLIKELY(gap > NUMERIC_SMALL_DIGITS || gap < -NUMERIC_SMALL_DIGITS)) return false;
    return gap > 0 ? !__builtin_mul_overflow(b->coefficient, numeric_powers_of_ten[gap], right)
                   : !__builtin_mul_overflow(a->coefficient, numeric_powers_of_ten[-gap], left);
}

/* NaN equals NaN and is greater than all else. */
static inline int numeric_compare(const Numeric *a, const Numeric *b) {
    int64_t left, right;
    if (UNLIKELY(!numeric_align_small(a, b, &left, &right))) return numeric_compare_general(a, b);
    return (left > right) - (left < right);
}

MUST_CHECK static inline bool numeric_add(const Numeric *a, const Numeric *b, Arena *arena, Numeric *out,
                                          Error *error) {
    int64_t left, right, sum;
    if (UNLIKELY(!numeric_align_small(a, b, &left, &right) || __builtin_add_overflow(left, right, &sum))) {
        return numeric_add_general(a, b, false, arena, out, error);
    }
    *out = numeric_small(sum, MAX(a->scale, b->scale));
    return true;
}

MUST_CHECK static inline bool numeric_subtract(const Numeric *a, const Numeric *b, Arena *arena, Numeric *out,
                                               Error *error) {
    int64_t left, right, difference;
    if (UNLIKELY(!numeric_align_small(a, b, &left, &right) || __builtin_sub_overflow(left, right, &difference))) {
        return numeric_add_general(a, b, true, arena, out, error);
    }
    *out = numeric_small(difference, MAX(a->scale, b->scale));
    return true;
}

MUST_CHECK static inline bool numeric_multiply(const Numeric *a, const Numeric *b, Arena *arena, Numeric *out,
                                               Error *error) {
    int64_t product;
    int scale = a->scale + b->scale;
    if (UNLIKELY(!numeric_both_small(a, b) || scale > NUMERIC_MAX_SCALE ||
                 __builtin_mul_overflow(a->coefficient, b->coefficient, &product))) {
        return numeric_multiply_general(a, b, arena, out, error);
    }
    *out = numeric_small(product, scale);
    return true;
}
