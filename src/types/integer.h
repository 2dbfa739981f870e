/* types/integer.h: booleans, the three integer widths and the OID types, all stored as int64_t. */
#pragma once

#include "types/value.h"

/* In these, `type` is TYPE_INT2, TYPE_INT4 or TYPE_INT8. */
static inline bool integer_fits(int64_t integer, TypeId type) {
    return type == TYPE_INT8 || (type == TYPE_INT4 ? integer == (int32_t)integer : integer == (int16_t)integer);
}

static inline bool integer_out_of_range(TypeId type, Error *error) {
    return error_set(error, SQLSTATE_OUT_OF_RANGE, "%s out of range", type_name(type));
}

static inline bool division_by_zero(Error *error) {
    return error_set(error, SQLSTATE_DIVISION_BY_ZERO, "division by zero");
}

/* Fails with 22P02 or 22003. */
MUST_CHECK bool integer_parse(Text text, TypeId type, int64_t *out, Error *error);

/* Whether the text is true, yes, on, 1 or an opposite, or a prefix that means only one of them. */
MUST_CHECK bool boolean_parse(Text text, bool *out);

/* The binary form of any type that is stored as an integer, in as many bytes as its length. */
bool integer_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error);

extern const TypeOps bool_ops;
extern const TypeOps integer_ops;
extern const TypeOps oid_ops;         /* also xid */
extern const TypeOps object_name_ops; /* the reg* types */
