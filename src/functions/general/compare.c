/* functions/general/compare.c: the comparison operators, for every type that has them. */
#include "base/stack.h"
#include "functions/comparison.h"
#include "functions/general/tables.h"
#include "types/container/record.h"
#include "types/float.h"
#include "types/numeric.h"

static bool compare_ints(const Call *call, Vector *result, Error *error) {
    const int64_t *a = call->args[0].ints, *b = call->args[1].ints;
    int64_t *out = result->ints;
    switch (call->function->variant) {
    case EQUAL:
        CALL_EACH_ROW (row, call) out[row] = a[row] == b[row];
        break;
    case LESS | GREATER:
        CALL_EACH_ROW (row, call) out[row] = a[row] != b[row];
        break;
    case LESS:
        CALL_EACH_ROW (row, call) out[row] = a[row] < b[row];
        break;
    case LESS | EQUAL:
        CALL_EACH_ROW (row, call) out[row] = a[row] <= b[row];
        break;
    case GREATER:
        CALL_EACH_ROW (row, call) out[row] = a[row] > b[row];
        break;
    default: CALL_EACH_ROW (row, call) out[row] = a[row] >= b[row];
    }
    return true;
}

static bool compare_xid_with_int(const Call *call, Vector *result, Error *error) {
    const int64_t *a = call->args[0].ints, *b = call->args[1].ints;
    CALL_EACH_ROW (row, call) result->ints[row] = comparison_holds(call->function->variant, a[row] != (uint32_t)b[row]);
    return true;
}

static bool compare_floats(const Call *call, Vector *result, Error *error) {
    const double *a = call->args[0].floats, *b = call->args[1].floats;
    int64_t *out = result->ints;
    int orders = call->function->variant;
    CALL_EACH_ROW (row, call) out[row] = orders >> (1 + float_compare(a[row], b[row])) & 1;
    return true;
}

static bool compare_numerics(const Call *call, Vector *result, Error *error) {
    const Numeric *a = call->args[0].numerics, *b = call->args[1].numerics;
    int64_t *out = result->ints;
    int orders = call->function->variant;
    CALL_EACH_ROW (row, call) out[row] = orders >> (1 + numeric_compare(&a[row], &b[row])) & 1;
    return true;
}

static bool compare_bytes(const Call *call, Vector *result, Error *error) {
    const Text *a = call->args[0].texts, *b = call->args[1].texts;
    int64_t *out = result->ints;
    int orders = call->function->variant;
    if (orders == EQUAL || orders == (LESS | GREATER)) {
        CALL_EACH_ROW (row, call) out[row] = text_equal(a[row], b[row]) == (orders == EQUAL);
    } else {
        CALL_EACH_ROW (row, call) out[row] = comparison_holds(orders, text_compare(a[row], b[row]));
    }
    return true;
}

static bool compare_values(const Call *call, Vector *result, Error *error) {
    int orders = call->function->variant;
    CALL_EACH_ROW (row, call) {
        Value a = vector_get(&call->args[0], row), b = vector_get(&call->args[1], row);
        result->ints[row] = comparison_holds(orders, value_compare(call->args[0].type, &a, &b));
    }
    return true;
}

static bool require_comparable(const Call *call, TypeId type, Error *error) {
    if (type_is_comparable(type_of(type))) return true;
    int orders = call->function->variant;
    return error_set(error, SQLSTATE_UNDEFINED_FUNCTION, "could not identify %s for type %s",
                     orders == EQUAL || orders == (LESS | GREATER) ? "an equality operator" : "a comparison function",
                     type_name(type_element(type)));
}

static bool compare_arrays(const Call *call, Vector *result, Error *error) {
    if (call->row_count > 0) TRY(require_comparable(call, call->args[0].type, error));
    return compare_values(call, result, error);
}

/* The types of a record's fields are known only now, and are checked only as far as the comparison gets. */
static bool order_records(const Call *call, Text a, Text b, int *order, Error *error) {
    TRY(stack_check(error));
    for (size_t i = 0; i < MIN(record_count(a), record_count(b)); i++) {
        TypeId type = record_type(a, i);
        if (type != record_type(b, i)) {
            return error_set(error, SQLSTATE_DATATYPE_MISMATCH,
                             "cannot compare dissimilar column types %s and %s at record column %zu", type_name(type),
                             type_name(record_type(b, i)), i + 1);
        }
        TRY(require_comparable(call, type, error));
        Value left = record_get(a, i), right = record_get(b, i);
        if (type == TYPE_RECORD && !left.is_null && !right.is_null) {
            TRY(order_records(call, left.text, right.text, order, error));
        } else {
            *order = value_compare(type, &left, &right);
        }
        if (*order != 0) return true;
    }
    if (record_count(a) == record_count(b)) return true;
    return error_set(error, SQLSTATE_DATATYPE_MISMATCH,
                     "cannot compare record types with different numbers of columns");
}

static bool compare_records(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) {
        int order = 0;
        TRY(order_records(call, call->args[0].texts[row], call->args[1].texts[row], &order, error));
        result->ints[row] = comparison_holds(call->function->variant, order);
    }
    return true;
}

#define WITHIN(type, loop) ORDERING(type, type, FUNCTION_NEVER_FAILS, loop)
#define ACROSS(a, b, loop) ORDERING(a, b, FUNCTION_NEVER_FAILS, loop), ORDERING(b, a, FUNCTION_NEVER_FAILS, loop)

/* PostgreSQL's operators that ignore the collation. Here all text is in the order of its bytes anyway. */
/* clang-format off */
#define PATTERN_ORDERING(type, loop) \
    {"~<~", {type, type}, TYPE_BOOL, FUNCTION_NEVER_FAILS, loop, .variant = LESS}, \
    {"~<=~", {type, type}, TYPE_BOOL, FUNCTION_NEVER_FAILS, loop, .variant = LESS | EQUAL}, \
    {"~>~", {type, type}, TYPE_BOOL, FUNCTION_NEVER_FAILS, loop, .variant = GREATER}, \
    {"~>=~", {type, type}, TYPE_BOOL, FUNCTION_NEVER_FAILS, loop, .variant = GREATER | EQUAL}
/* clang-format on */

const Function comparison_functions[] = {
    WITHIN(TYPE_BOOL, compare_ints),
    WITHIN(TYPE_INT2, compare_ints),
    WITHIN(TYPE_INT4, compare_ints),
    WITHIN(TYPE_INT8, compare_ints),
    ACROSS(TYPE_INT2, TYPE_INT4, compare_ints),
    ACROSS(TYPE_INT2, TYPE_INT8, compare_ints),
    ACROSS(TYPE_INT4, TYPE_INT8, compare_ints),
    WITHIN(TYPE_FLOAT4, compare_floats),
    WITHIN(TYPE_FLOAT8, compare_floats),
    ACROSS(TYPE_FLOAT4, TYPE_FLOAT8, compare_floats),
    WITHIN(TYPE_NUMERIC, compare_numerics),
    WITHIN(TYPE_TEXT, compare_bytes),
    WITHIN(TYPE_NAME, compare_bytes),
    ACROSS(TYPE_NAME, TYPE_TEXT, compare_bytes),
    WITHIN(TYPE_BPCHAR, compare_values),
    WITHIN(TYPE_CHAR, compare_values),
    WITHIN(TYPE_BYTEA, compare_bytes),
    WITHIN(TYPE_UUID, compare_bytes),
    WITHIN(TYPE_BIT, compare_values),
    WITHIN(TYPE_VARBIT, compare_values),
    WITHIN(TYPE_DATE, compare_ints),
    WITHIN(TYPE_TIME, compare_ints),
    WITHIN(TYPE_TIMETZ, compare_values),
    WITHIN(TYPE_TIMESTAMP, compare_ints),
    WITHIN(TYPE_TIMESTAMPTZ, compare_ints),
    WITHIN(TYPE_INTERVAL, compare_values),
    WITHIN(TYPE_JSONB, compare_values),
    WITHIN(TYPE_OID, compare_ints),
    WITHIN(TYPE_OIDVECTOR, compare_values),
    EQUALITY(TYPE_XID, TYPE_XID, FUNCTION_NEVER_FAILS, compare_ints),
    EQUALITY(TYPE_XID, TYPE_INT4, FUNCTION_NEVER_FAILS, compare_xid_with_int),
    {"=", {TYPE_ACLITEM, TYPE_ACLITEM}, TYPE_BOOL, FUNCTION_NEVER_FAILS, compare_bytes, .variant = EQUAL},
    ORDERING(TYPE_ANYARRAY, TYPE_ANYARRAY, 0, compare_arrays),
    ORDERING(TYPE_RECORD, TYPE_RECORD, 0, compare_records),
    PATTERN_ORDERING(TYPE_TEXT, compare_bytes),
    PATTERN_ORDERING(TYPE_BPCHAR, compare_values),
    {0},
};
