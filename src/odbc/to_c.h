/* odbc/to_c.h: a result's value in the C type that the application asks for. */
#pragma once

#include "odbc/descriptor.h"

typedef struct Target {
    const CType *type;
    SQLSMALLINT c_type, precision, scale;
    SQLINTEGER leading_precision; /* of an interval */
    SQLLEN capacity;
    Binding binding;
} Target;

/* `value` is text, or a bytea's bytes, and has NULL data for SQL's NULL. Text and bytes go on from where `piece`
 * stands. Warnings go to `handle`. */
MUST_CHECK bool to_c_value(Handle *handle, Text value, ValueKind kind, const Target *target, Piece *piece,
                           Error *error);

/* Shortcuts that spare formatting a number and reading it again, for a target of the same kind. */
MUST_CHECK bool to_c_integer(int64_t value, const Target *target, Error *error);
MUST_CHECK bool to_c_float(double value, const Target *target, Error *error);
