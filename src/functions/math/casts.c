/* functions/math/casts.c: the casts among numbers, booleans and OIDs. */
#include <float.h>

#include "functions/math/tables.h"
#include "types/float.h"
#include "types/integer.h"
#include "types/numeric.h"

static bool narrow_integer(const Call *call, Vector *result, Error *error) {
    const int64_t *in = call->args[0].ints;
    TypeId type = call->function->result;
    CALL_EACH_ROW (row, call) {
        if (!integer_fits(in[row], type)) return integer_out_of_range(type, error);
        result->ints[row] = in[row];
    }
    return true;
}

static bool integer_to_float4(const Call *call, Vector *result, Error *error) {
    const int64_t *in = call->args[0].ints;
    CALL_EACH_ROW (row, call) result->floats[row] = (float)in[row];
    return true;
}

static bool integer_to_float8(const Call *call, Vector *result, Error *error) {
    const int64_t *in = call->args[0].ints;
    CALL_EACH_ROW (row, call) result->floats[row] = (double)in[row];
    return true;
}

static bool integer_to_numeric(const Call *call, Vector *result, Error *error) {
    const int64_t *in = call->args[0].ints;
    Numeric *out = result->numerics;
    CALL_EACH_ROW (row, call) out[row] = numeric_from_int(in[row]);
    return true;
}

static bool float_to_integer(const Call *call, Vector *result, Error *error) {
    TypeId type = call->function->result;
    CALL_EACH_ROW (row, call) {
        double whole = rint(call->args[0].floats[row]);
        if (!(whole >= -0x1p63 && whole < 0x1p63 && integer_fits((int64_t)whole, type))) {
            return integer_out_of_range(type, error);
        }
        result->ints[row] = (int64_t)whole;
    }
    return true;
}

static bool narrow_float(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) {
        double wide = call->args[0].floats[row], narrow = (float)wide;
        if (isinf(narrow) && !isinf(wide)) return float_overflow(error);
        if (narrow == 0 && wide != 0) return float_underflow(error);
        result->floats[row] = narrow;
    }
    return true;
}

static bool float_to_numeric(const Call *call, Vector *result, Error *error) {
    int digits = call->args[0].type == TYPE_FLOAT4 ? FLT_DIG : DBL_DIG;
    CALL_EACH_ROW (row, call) {
        TRY(numeric_from_double(call->args[0].floats[row], digits, call->arena, &result->numerics[row], error));
    }
    return true;
}

static bool numerics_to_integer(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) {
        TRY(numeric_to_integer(&call->args[0].numerics[row], call->function->result, &result->ints[row], error));
    }
    return true;
}

static bool numerics_to_float(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) {
        TRY(numeric_to_float(&call->args[0].numerics[row], call->function->result, &result->floats[row], error));
    }
    return true;
}

static bool integer_to_bool(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) result->ints[row] = call->args[0].ints[row] != 0;
    return true;
}

static bool bool_to_text(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) result->texts[row] = call->args[0].ints[row] ? text_of("true") : text_of("false");
    return true;
}

/* An OID and an integer are the same 32 bits, but a bigint must be in range. */
static bool integer_to_oid(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = (uint32_t)args[0].integer;
    if (call->args[0].type != TYPE_INT8 || result->integer == args[0].integer) return true;
    return error_set(error, SQLSTATE_OUT_OF_RANGE, "OID out of range");
}

static bool oid_to_int4(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = (int32_t)args[0].integer;
    return true;
}

static bool text_to_regclass(const Call *call, const Value *args, Value *result, Error *error) {
    return value_parse(call->environment, type_of(TYPE_REGCLASS), args[0].text, call->arena, result, error);
}

enum {
    WIDENS = FUNCTION_IMPLICIT_CAST | FUNCTION_NEVER_FAILS,
    NARROWS = FUNCTION_ASSIGNMENT_CAST,
    ASSIGNS_SAFELY = FUNCTION_ASSIGNMENT_CAST | FUNCTION_NEVER_FAILS,
};

/* clang-format off */
#define INTEGER_CASTS(type) \
    {"::", {type}, TYPE_FLOAT4, WIDENS, .batch = integer_to_float4}, \
    {"::", {type}, TYPE_FLOAT8, WIDENS, .batch = integer_to_float8}, \
    {"::", {type}, TYPE_NUMERIC, WIDENS, .batch = integer_to_numeric}, \
    {"::", {TYPE_FLOAT4}, type, NARROWS, .batch = float_to_integer}, \
    {"::", {TYPE_FLOAT8}, type, NARROWS, .batch = float_to_integer}, \
    {"::", {TYPE_NUMERIC}, type, NARROWS, .batch = numerics_to_integer}

#define OID_CASTS(type) \
    {"::", {TYPE_INT2}, type, WIDENS, .row = integer_to_oid}, \
    {"::", {TYPE_INT4}, type, WIDENS, .row = integer_to_oid}, \
    {"::", {TYPE_INT8}, type, FUNCTION_IMPLICIT_CAST, .row = integer_to_oid}, \
    {"::", {type}, TYPE_INT4, ASSIGNS_SAFELY, .row = oid_to_int4}, \
    {"::", {type}, TYPE_INT8, ASSIGNS_SAFELY, .batch = function_relabel}

#define OBJECT_NAME_CASTS(type) \
    OID_CASTS(type), \
    {"::", {TYPE_OID}, type, WIDENS, .batch = function_relabel}, \
    {"::", {type}, TYPE_OID, WIDENS, .batch = function_relabel}
/* clang-format on */

const Function number_cast_functions[] = {
    {"::", {TYPE_INT2}, TYPE_INT4, WIDENS, .batch = function_relabel},
    {"::", {TYPE_INT2}, TYPE_INT8, WIDENS, .batch = function_relabel},
    {"::", {TYPE_INT4}, TYPE_INT8, WIDENS, .batch = function_relabel},
    {"::", {TYPE_INT4}, TYPE_INT2, NARROWS, .batch = narrow_integer},
    {"::", {TYPE_INT8}, TYPE_INT2, NARROWS, .batch = narrow_integer},
    {"::", {TYPE_INT8}, TYPE_INT4, NARROWS, .batch = narrow_integer},
    INTEGER_CASTS(TYPE_INT2),
    INTEGER_CASTS(TYPE_INT4),
    INTEGER_CASTS(TYPE_INT8),
    {"::", {TYPE_FLOAT4}, TYPE_FLOAT8, WIDENS, .batch = function_relabel},
    {"::", {TYPE_FLOAT8}, TYPE_FLOAT4, NARROWS, .batch = narrow_float},
    {"::", {TYPE_FLOAT4}, TYPE_NUMERIC, ASSIGNS_SAFELY, .batch = float_to_numeric},
    {"::", {TYPE_FLOAT8}, TYPE_NUMERIC, ASSIGNS_SAFELY, .batch = float_to_numeric},
    {"::", {TYPE_NUMERIC}, TYPE_FLOAT4, FUNCTION_IMPLICIT_CAST, .batch = numerics_to_float},
    {"::", {TYPE_NUMERIC}, TYPE_FLOAT8, FUNCTION_IMPLICIT_CAST, .batch = numerics_to_float},
    {"::", {TYPE_INT4}, TYPE_BOOL, FUNCTION_EXPLICIT_CAST | FUNCTION_NEVER_FAILS, .batch = integer_to_bool},
    {"::", {TYPE_BOOL}, TYPE_INT4, FUNCTION_EXPLICIT_CAST | FUNCTION_NEVER_FAILS, .batch = function_relabel},
    {"::", {TYPE_BOOL}, TYPE_TEXT, ASSIGNS_SAFELY, .batch = bool_to_text},
    {"::", {TYPE_BOOL}, TYPE_VARCHAR, ASSIGNS_SAFELY, .batch = bool_to_text},
    {"::", {TYPE_BOOL}, TYPE_BPCHAR, ASSIGNS_SAFELY, .batch = bool_to_text},
    OID_CASTS(TYPE_OID),
    OBJECT_NAME_CASTS(TYPE_REGCLASS),
    OBJECT_NAME_CASTS(TYPE_REGTYPE),
    OBJECT_NAME_CASTS(TYPE_REGPROC),
    OBJECT_NAME_CASTS(TYPE_REGNAMESPACE),
    OBJECT_NAME_CASTS(TYPE_REGROLE),
    {"::", {TYPE_TEXT}, TYPE_REGCLASS, FUNCTION_IMPLICIT_CAST | FUNCTION_STABLE, .row = text_to_regclass},
    {"::", {TYPE_VARCHAR}, TYPE_REGCLASS, FUNCTION_IMPLICIT_CAST | FUNCTION_STABLE, .row = text_to_regclass},
    {"::", {TYPE_NODE_TREE}, TYPE_TEXT, WIDENS, .batch = function_relabel},
    {0},
};
