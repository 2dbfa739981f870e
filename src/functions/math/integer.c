/* functions/math/integer.c: integer arithmetic. Every width is computed in 64 bits, and then checked against the
 * result's type. */
#include "types/integer.h"
#include "functions/math/tables.h"

static inline bool add_overflows(int64_t a, int64_t b, int64_t *out) { return __builtin_add_overflow(a, b, out); }
static inline bool subtract_overflows(int64_t a, int64_t b, int64_t *out) { return __builtin_sub_overflow(a, b, out); }
static inline bool multiply_overflows(int64_t a, int64_t b, int64_t *out) { return __builtin_mul_overflow(a, b, out); }

static uint64_t magnitude_of(int64_t a) { return a < 0 ? -(uint64_t)a : (uint64_t)a; }

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    while (b != 0) {
        uint64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return a;
}

static bool gcd_overflows(int64_t a, int64_t b, int64_t *out) {
    *out = (int64_t)common_divisor(magnitude_of(a), magnitude_of(b));
    return *out < 0;
}

static bool lcm_overflows(int64_t a, int64_t b, int64_t *out) {
    uint64_t x = magnitude_of(a), y = magnitude_of(b);
    return __builtin_mul_overflow(x == 0 ? 0 : x / common_divisor(x, y), y, out);
}

/* Inlined into each caller, so that `overflows` is too. The loop does not branch. */
ALWAYS_INLINE bool checked_loop(const Call *call, Vector *result, bool (*overflows)(int64_t, int64_t, int64_t *),
                                Error *error) {
    const int64_t *a = call->args[0].ints, *b = call->args[1].ints;
    int64_t *out = result->ints;
    TypeId type = call->function->result;
    bool has_failed = false;
    int64_t magnitudes = 0;
    CALL_EACH_ROW (row, call) {
        int64_t value;
        has_failed |= overflows(a[row], b[row], &value);
        magnitudes |= value < 0 ? ~value : value;
        out[row] = value;
    }
    return (!has_failed && integer_fits(magnitudes, type)) || integer_out_of_range(type, error);
}

static bool add(const Call *call, Vector *result, Error *error) {
    return checked_loop(call, result, add_overflows, error);
}

static bool subtract(const Call *call, Vector *result, Error *error) {
    return checked_loop(call, result, subtract_overflows, error);
}

static bool multiply(const Call *call, Vector *result, Error *error) {
    return checked_loop(call, result, multiply_overflows, error);
}

static bool gcd(const Call *call, Vector *result, Error *error) {
    return checked_loop(call, result, gcd_overflows, error);
}

static bool lcm(const Call *call, Vector *result, Error *error) {
    return checked_loop(call, result, lcm_overflows, error);
}

static inline bool negate_one(int64_t a, TypeId type, int64_t *out, Error *error) {
    return (!subtract_overflows(0, a, out) && integer_fits(*out, type)) || integer_out_of_range(type, error);
}

static bool divide(const Call *call, Vector *result, Error *error) {
    const int64_t *a = call->args[0].ints, *b = call->args[1].ints;
    CALL_EACH_ROW (row, call) {
        if (UNLIKELY(b[row] == 0)) return division_by_zero(error);
        if (UNLIKELY(b[row] == -1)) {
            TRY(negate_one(a[row], call->function->result, &result->ints[row], error));
        } else {
            result->ints[row] = a[row] / b[row];
        }
    }
    return true;
}

static bool modulo(const Call *call, Vector *result, Error *error) {
    const int64_t *a = call->args[0].ints, *b = call->args[1].ints;
    CALL_EACH_ROW (row, call) {
        if (UNLIKELY(b[row] == 0)) return division_by_zero(error);
        result->ints[row] = b[row] == -1 ? 0 : a[row] % b[row];
    }
    return true;
}

static bool negate(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call)
        TRY(negate_one(call->args[0].ints[row], call->function->result, &result->ints[row], error));
    return true;
}

static bool absolute(const Call *call, Vector *result, Error *error) {
    const int64_t *in = call->args[0].ints;
    CALL_EACH_ROW (row, call) {
        TRY(negate_one(in[row] < 0 ? in[row] : -in[row], call->function->result, &result->ints[row], error));
    }
    return true;
}

static bool bitwise(const Call *call, Vector *result, Error *error) {
    const int64_t *a = call->args[0].ints, *b = call->args[1].ints;
    int64_t *out = result->ints;
    switch (call->function->variant) {
    case '&':
        CALL_EACH_ROW (row, call) out[row] = a[row] & b[row];
        break;
    case '|':
        CALL_EACH_ROW (row, call) out[row] = a[row] | b[row];
        break;
    default: CALL_EACH_ROW (row, call) out[row] = a[row] ^ b[row];
    }
    return true;
}

static bool complement(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) result->ints[row] = ~call->args[0].ints[row];
    return true;
}

/* PostgreSQL leaves a count beyond the width to the processor, which takes its low bits. */
static bool shift(const Call *call, Vector *result, Error *error) {
    TypeId type = call->function->result;
    CALL_EACH_ROW (row, call) {
        int64_t bits = call->args[0].ints[row], count = call->args[1].ints[row] & (type == TYPE_INT8 ? 63 : 31);
        bits = call->function->variant == '<' ? (int64_t)((uint64_t)bits << count) : bits >> count;
        result->ints[row] = type == TYPE_INT8 ? bits : type == TYPE_INT4 ? (int32_t)bits : (int16_t)bits;
    }
    return true;
}

/* clang-format off */
#define ARITHMETIC(left, right, result) \
    {"+", {left, right}, result, .batch = add}, \
    {"-", {left, right}, result, .batch = subtract}, \
    {"*", {left, right}, result, .batch = multiply}, \
    {"/", {left, right}, result, .batch = divide}

#define OF_ONE_WIDTH(type) \
    ARITHMETIC(type, type, type), \
    {"%", {type, type}, type, .batch = modulo}, \
    {"mod", {type, type}, type, .batch = modulo}, \
    {"+", {type}, type, FUNCTION_NEVER_FAILS, .batch = function_relabel}, \
    {"-", {type}, type, .batch = negate}, \
    {"@", {type}, type, .batch = absolute}, \
    {"abs", {type}, type, .batch = absolute}, \
    {"&", {type, type}, type, FUNCTION_NEVER_FAILS, .batch = bitwise, .variant = '&'}, \
    {"|", {type, type}, type, FUNCTION_NEVER_FAILS, .batch = bitwise, .variant = '|'}, \
    {"#", {type, type}, type, FUNCTION_NEVER_FAILS, .batch = bitwise, .variant = '#'}, \
    {"~", {type}, type, FUNCTION_NEVER_FAILS, .batch = complement}, \
    {"<<", {type, TYPE_INT4}, type, FUNCTION_NEVER_FAILS, .batch = shift, .variant = '<'}, \
    {">>", {type, TYPE_INT4}, type, FUNCTION_NEVER_FAILS, .batch = shift, .variant = '>'}
/* clang-format on */

#define OF_TWO_WIDTHS(narrow, wide) ARITHMETIC(narrow, wide, wide), ARITHMETIC(wide, narrow, wide)

const Function integer_functions[] = {
    OF_ONE_WIDTH(TYPE_INT2),
    OF_ONE_WIDTH(TYPE_INT4),
    OF_ONE_WIDTH(TYPE_INT8),
    OF_TWO_WIDTHS(TYPE_INT2, TYPE_INT4),
    OF_TWO_WIDTHS(TYPE_INT2, TYPE_INT8),
    OF_TWO_WIDTHS(TYPE_INT4, TYPE_INT8),
    {"gcd", {TYPE_INT4, TYPE_INT4}, TYPE_INT4, .batch = gcd},
    {"gcd", {TYPE_INT8, TYPE_INT8}, TYPE_INT8, .batch = gcd},
    {"lcm", {TYPE_INT4, TYPE_INT4}, TYPE_INT4, .batch = lcm},
    {"lcm", {TYPE_INT8, TYPE_INT8}, TYPE_INT8, .batch = lcm},
    {0},
};
