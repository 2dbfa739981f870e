/* functions/math/float_higher.c: roots, logarithms, powers, trigonometry and random numbers, in double precision. */
#include "functions/math/tables.h"
#include "types/float.h"
#include "types/numeric/inexact.h"

#define RADIANS_PER_DEGREE (M_PI / 180)

static double to_degrees(double radians) { return radians / RADIANS_PER_DEGREE; }
static double to_radians(double degrees) { return degrees * RADIANS_PER_DEGREE; }
static double cotangent(double radians) { return 1 / tan(radians); }

/* The functions in degrees are exact at 0, 30, 45, 60 and 90, as each is scaled by its own value at one of those. */
static double sine_to_30(double degrees) { return sin(to_radians(degrees)) / sin(to_radians(30)) / 2; }
static double cosine_to_60(double degrees) {
    return 1 - (1 - cos(to_radians(degrees))) / (1 - cos(to_radians(60))) / 2;
}
static double sine_to_90(double degrees) { return degrees <= 30 ? sine_to_30(degrees) : cosine_to_60(90 - degrees); }
static double cosine_to_90(double degrees) { return degrees <= 60 ? cosine_to_60(degrees) : sine_to_30(90 - degrees); }

typedef struct Direction {
    double sine, cosine;
} Direction;

static Direction direction_of(double degrees) {
    degrees = fmod(degrees, 360);
    double sine_sign = 1, cosine_sign = 1;
    if (degrees < 0) {
        degrees = -degrees;
        sine_sign = -1;
    }
    if (degrees > 180) {
        degrees = 360 - degrees;
        sine_sign = -sine_sign;
    }
    if (degrees > 90) {
        degrees = 180 - degrees;
        cosine_sign = -1;
    }
    return (Direction){sine_sign * sine_to_90(degrees), cosine_sign * cosine_to_90(degrees)};
}

static double sin_degrees(double degrees) { return direction_of(degrees).sine; }
static double cos_degrees(double degrees) { return direction_of(degrees).cosine; }

/* Adding 0 turns -0 into 0. */
static double tan_degrees(double degrees) {
    Direction direction = direction_of(degrees);
    return direction.sine / direction.cosine / (sine_to_90(45) / cosine_to_90(45)) + 0.0;
}

static double cot_degrees(double degrees) {
    Direction direction = direction_of(degrees);
    return direction.cosine / direction.sine / (cosine_to_90(45) / sine_to_90(45)) + 0.0;
}

static double asin_degrees(double x) {
    if (x < 0) return -asin_degrees(-x);
    return x <= 0.5 ? asin(x) / asin(0.5) * 30 : 90 - acos(x) / acos(0.5) * 60;
}

static double acos_degrees(double x) { return x > 0.5 ? acos(x) / acos(0.5) * 60 : 90 - asin_degrees(x); }
static double atan_degrees(double x) { return atan(x) / atan(1) * 45; }

/* Which arguments and results are errors. NaN never is. */
typedef enum Check {
    CHECK_NOTHING,
    CHECK_FINITE,
    CHECK_UNIT, /* from -1 to 1 */
    CHECK_FROM_ONE,
    CHECK_ROOT,
    CHECK_LOGARITHM,
    CHECK_RESULT, /* it must not overflow or underflow */
} Check;

static int sign_of(double real) { return (real > 0) - (real < 0); }

static bool input_out_of_range(Error *error) {
    return error_set(error, SQLSTATE_OUT_OF_RANGE, "input is out of range");
}

static bool passes(Check check, double x, double result, Error *error) {
    if (isnan(x)) return true;
    switch (check) {
    case CHECK_FINITE: return isfinite(x) || input_out_of_range(error);
    case CHECK_UNIT: return fabs(x) <= 1 || input_out_of_range(error);
    case CHECK_FROM_ONE: return x >= 1 || input_out_of_range(error);
    case CHECK_ROOT: return sqrt_check_domain(sign_of(x), error);
    case CHECK_LOGARITHM: return log_check_domain(sign_of(x), error);
    case CHECK_RESULT:
        if (isinf(x) || x == 0) return true;
        return isinf(result) ? float_overflow(error) : result != 0 || float_underflow(error);
    default: return true;
    }
}

/* The functions of one argument: X(name, C function, check). */
#define UNARY_FUNCTIONS(X)                \
    X(sqrt, sqrt, CHECK_ROOT)             \
    X(cbrt, cbrt, CHECK_NOTHING)          \
    X(exp, exp, CHECK_RESULT)             \
    X(ln, log, CHECK_LOGARITHM)           \
    X(log10, log10, CHECK_LOGARITHM)      \
    X(degrees, to_degrees, CHECK_RESULT)  \
    X(radians, to_radians, CHECK_RESULT)  \
    X(sin, sin, CHECK_FINITE)             \
    X(cos, cos, CHECK_FINITE)             \
    X(tan, tan, CHECK_FINITE)             \
    X(cot, cotangent, CHECK_FINITE)       \
    X(asin, asin, CHECK_UNIT)             \
    X(acos, acos, CHECK_UNIT)             \
    X(atan, atan, CHECK_NOTHING)          \
    X(sind, sin_degrees, CHECK_FINITE)    \
    X(cosd, cos_degrees, CHECK_FINITE)    \
    X(tand, tan_degrees, CHECK_FINITE)    \
    X(cotd, cot_degrees, CHECK_FINITE)    \
    X(asind, asin_degrees, CHECK_UNIT)    \
    X(acosd, acos_degrees, CHECK_UNIT)    \
    X(atand, atan_degrees, CHECK_NOTHING) \
    X(sinh, sinh, CHECK_NOTHING)          \
    X(cosh, cosh, CHECK_NOTHING)          \
    X(tanh, tanh, CHECK_NOTHING)          \
    X(asinh, asinh, CHECK_NOTHING)        \
    X(acosh, acosh, CHECK_FROM_ONE)       \
    X(atanh, atanh, CHECK_UNIT)

#define AS_VARIANT(name, compute, check) UNARY_##name,
#define AS_RULE(name, compute, check) {compute, check},
#define AS_ROW(name, compute, check) {#name, {TYPE_FLOAT8}, TYPE_FLOAT8, .batch = unary, .variant = UNARY_##name},

enum { UNARY_FUNCTIONS(AS_VARIANT) };

static bool unary(const Call *call, Vector *result, Error *error) {
    static const struct {
        double (*compute)(double);
        Check check;
    } rules[] = {UNARY_FUNCTIONS(AS_RULE)};
    int variant = call->function->variant;
    CALL_EACH_ROW (row, call) {
        double x = call->args[0].floats[row];
        result->floats[row] = rules[variant].compute(x);
        TRY(passes(rules[variant].check, x, result->floats[row], error));
    }
    return true;
}

static bool power(const Call *call, const Value *args, Value *result, Error *error) {
    double base = args[0].real, exponent = args[1].real;
    result->real = pow(base, exponent);
    if (isnan(base) || isnan(exponent)) return true;
    TRY(power_check_domain(sign_of(base), sign_of(exponent), floor(exponent) == exponent, error));
    return isinf(exponent) || passes(CHECK_RESULT, base, result->real, error);
}

/* The variant is true for degrees. */
static bool angle_of(const Call *call, const Value *args, Value *result, Error *error) {
    double radians = atan2(args[0].real, args[1].real);
    result->real = call->function->variant ? radians / atan(1) * 45 : radians;
    return true;
}

static bool pi(const Call *call, const Value *args, Value *result, Error *error) {
    result->real = M_PI;
    return true;
}

static bool random_fraction(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) result->floats[row] = (double)(environment_random(call->environment) >> 12) * 0x1p-52;
    return true;
}

static bool set_seed(const Call *call, const Value *args, Value *result, Error *error) {
    if (!(fabs(args[0].real) <= 1)) {
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "setseed parameter is out of allowed range [-1,1]");
    }
    environment_seed(call->environment, (uint64_t)(int64_t)(args[0].real * (0x1p52 - 1)));
    return true;
}

const Function float_higher_functions[] = {
    {"|/", {TYPE_FLOAT8}, TYPE_FLOAT8, .batch = unary, .variant = UNARY_sqrt},
    {"||/", {TYPE_FLOAT8}, TYPE_FLOAT8, .batch = unary, .variant = UNARY_cbrt},
    {"log", {TYPE_FLOAT8}, TYPE_FLOAT8, .batch = unary, .variant = UNARY_log10},
    {"^", {TYPE_FLOAT8, TYPE_FLOAT8}, TYPE_FLOAT8, .row = power},
    {"pow", {TYPE_FLOAT8, TYPE_FLOAT8}, TYPE_FLOAT8, .row = power},
    {"power", {TYPE_FLOAT8, TYPE_FLOAT8}, TYPE_FLOAT8, .row = power},
    {"atan2", {TYPE_FLOAT8, TYPE_FLOAT8}, TYPE_FLOAT8, FUNCTION_NEVER_FAILS, .row = angle_of, .variant = false},
    {"atan2d", {TYPE_FLOAT8, TYPE_FLOAT8}, TYPE_FLOAT8, FUNCTION_NEVER_FAILS, .row = angle_of, .variant = true},
    {"pi", {TYPE_NONE}, TYPE_FLOAT8, FUNCTION_NEVER_FAILS, .row = pi},
    {"random", {TYPE_NONE}, TYPE_FLOAT8, FUNCTION_VOLATILE | FUNCTION_NEVER_FAILS, .batch = random_fraction},
    {"setseed", {TYPE_FLOAT8}, TYPE_VOID, FUNCTION_VOLATILE, .row = set_seed},
    UNARY_FUNCTIONS(AS_ROW) /* ends with a comma */
    {0},
};
