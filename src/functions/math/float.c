/* functions/math/float.c: float arithmetic and rounding. */
#include "types/float.h"
#include "functions/math/tables.h"
#include "types/integer.h"

/* For a result that is 0 or not finite: whether its operands explain that. */
static bool check_extreme(char operation, double a, double b, double result, Error *error) {
    if (operation == '/' && b == 0 && !isnan(a)) return division_by_zero(error);
    if (isinf(result) && !isinf(a) && !isinf(b)) return float_overflow(error);
    bool scales = operation == '*' || operation == '/';
    if (scales && result == 0 && a != 0 && b != 0 && !isinf(b)) return float_underflow(error);
    return true;
}

/* A double has more than twice a float's bits, so rounding twice gives what float arithmetic would. */
ALWAYS_INLINE bool arithmetic_loop(const Call *call, Vector *result, char operation, Error *error) {
    const double *left = call->args[0].floats, *right = call->args[1].floats;
    double *out = result->floats;
    bool is_float4 = call->function->result == TYPE_FLOAT4;
    CALL_EACH_ROW (row, call) {
        double a = left[row], b = right[row];
        double value = operation == '+' ? a + b : operation == '-' ? a - b : operation == '*' ? a * b : a / b;
        if (is_float4) value = (float)value;
        if (UNLIKELY(!isfinite(value) || value == 0)) TRY(check_extreme(operation, a, b, value, error));
        out[row] = value;
    }
    return true;
}

static bool add(const Call *call, Vector *result, Error *error) { return arithmetic_loop(call, result, '+', error); }
static bool subtract(const Call *call, Vector *result, Error *error) {
    return arithmetic_loop(call, result, '-', error);
}
static bool multiply(const Call *call, Vector *result, Error *error) {
    return arithmetic_loop(call, result, '*', error);
}
static bool divide(const Call *call, Vector *result, Error *error) { return arithmetic_loop(call, result, '/', error); }

static double negated(double real) { return -real; }
static double sign_of(double real) { return (real > 0) - (real < 0); }

enum { NEGATE, ABS, SIGN, ROUND, TRUNC, FLOOR, CEIL };

static bool unary(const Call *call, Vector *result, Error *error) {
    static double (*const operations[])(double) = {
        [NEGATE] = negated, [ABS] = fabs,    [SIGN] = sign_of, [ROUND] = rint,
        [TRUNC] = trunc,    [FLOOR] = floor, [CEIL] = ceil};
    double (*operation)(double) = operations[call->function->variant];
    CALL_EACH_ROW (row, call) result->floats[row] = operation(call->args[0].floats[row]);
    return true;
}

/* clang-format off */
#define UNARY(name, type, operation) {name, {type}, type, FUNCTION_NEVER_FAILS, .batch = unary, .variant = (operation)}

#define ARITHMETIC(left, right, result) \
    {"+", {left, right}, result, .batch = add}, \
    {"-", {left, right}, result, .batch = subtract}, \
    {"*", {left, right}, result, .batch = multiply}, \
    {"/", {left, right}, result, .batch = divide}

#define OF_ONE_WIDTH(type) \
    ARITHMETIC(type, type, type), \
    {"+", {type}, type, FUNCTION_NEVER_FAILS, .batch = function_relabel}, \
    UNARY("-", type, NEGATE), \
    UNARY("@", type, ABS), \
    UNARY("abs", type, ABS)
/* clang-format on */

const Function float_functions[] = {
    OF_ONE_WIDTH(TYPE_FLOAT4),
    OF_ONE_WIDTH(TYPE_FLOAT8),
    ARITHMETIC(TYPE_FLOAT4, TYPE_FLOAT8, TYPE_FLOAT8),
    ARITHMETIC(TYPE_FLOAT8, TYPE_FLOAT4, TYPE_FLOAT8),
    UNARY("sign", TYPE_FLOAT8, SIGN),
    UNARY("round", TYPE_FLOAT8, ROUND),
    UNARY("trunc", TYPE_FLOAT8, TRUNC),
    UNARY("floor", TYPE_FLOAT8, FLOOR),
    UNARY("ceil", TYPE_FLOAT8, CEIL),
    UNARY("ceiling", TYPE_FLOAT8, CEIL),
    {0},
};
