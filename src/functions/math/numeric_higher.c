/* functions/math/numeric_higher.c: roots, logarithms, powers, factorials and common divisors of numerics.
 * One call can take many milliseconds, so each checks for a cancellation. */
#include "functions/math/tables.h"
#include "types/numeric/big.h"
#include "types/numeric/inexact.h"

enum { MAX_FACTORIAL_ARGUMENT = 32177 };

typedef enum Higher { SQRT, EXP, LN, LOG10, LOG, POWER } Higher;

static bool higher(const Call *call, const Value *args, Value *result, Error *error) {
    TRY(cancel_check(call->environment->cancel, error));
    const Numeric *a = &args[0].numeric, ten = numeric_from_int(10);
    Numeric *out = &result->numeric;
    switch ((Higher)call->function->variant) {
    case SQRT: return numeric_sqrt(a, call->arena, out, error);
    case EXP: return numeric_exp(a, call->arena, out, error);
    case LN: return numeric_ln(a, call->arena, out, error);
    case LOG10: return numeric_log(&ten, a, call->arena, out, error);
    case LOG: return numeric_log(a, &args[1].numeric, call->arena, out, error);
    default: return numeric_power(a, &args[1].numeric, call->arena, out, error);
    }
}

static bool factorial(const Call *call, const Value *args, Value *result, Error *error) {
    TRY(cancel_check(call->environment->cancel, error));
    if (args[0].integer < 0)
        return error_set(error, SQLSTATE_OUT_OF_RANGE, "factorial of a negative number is undefined");
    if (args[0].integer > MAX_FACTORIAL_ARGUMENT) return numeric_overflow(error);
    mpz_t product;
    mpz_init(product);
    mpz_fac_ui(product, (unsigned long)args[0].integer);
    return big_finish(product, 0, call->arena, &result->numeric, error);
}

/* The variant is true for the least common multiple. */
static bool common_factor(const Call *call, const Value *args, Value *result, Error *error) {
    TRY(cancel_check(call->environment->cancel, error));
    const Numeric *a = &args[0].numeric, *b = &args[1].numeric;
    if (!numeric_is_finite(a) || !numeric_is_finite(b)) {
        result->numeric = numeric_special(NUMERIC_NAN);
        return true;
    }
    int scale = MAX(a->scale, b->scale);
    mpz_t left, right;
    big_init(left, a, scale);
    big_init(right, b, scale);
    (call->function->variant ? mpz_lcm : mpz_gcd)(left, left, right);
    mpz_clear(right);
    return big_finish(left, scale, call->arena, &result->numeric, error);
}

const Function numeric_higher_functions[] = {
    {"sqrt", {TYPE_NUMERIC}, TYPE_NUMERIC, .row = higher, .variant = SQRT},
    {"exp", {TYPE_NUMERIC}, TYPE_NUMERIC, .row = higher, .variant = EXP},
    {"ln", {TYPE_NUMERIC}, TYPE_NUMERIC, .row = higher, .variant = LN},
    {"log", {TYPE_NUMERIC}, TYPE_NUMERIC, .row = higher, .variant = LOG10},
    {"log10", {TYPE_NUMERIC}, TYPE_NUMERIC, .row = higher, .variant = LOG10},
    {"log", {TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .row = higher, .variant = LOG},
    {"^", {TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .row = higher, .variant = POWER},
    {"pow", {TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .row = higher, .variant = POWER},
    {"power", {TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .row = higher, .variant = POWER},
    {"factorial", {TYPE_INT8}, TYPE_NUMERIC, .row = factorial},
    {"gcd", {TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .row = common_factor, .variant = false},
    {"lcm", {TYPE_NUMERIC, TYPE_NUMERIC}, TYPE_NUMERIC, .row = common_factor, .variant = true},
    {0},
};
