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

/* A shortcut that spares formatting a value and reading it again. False if it does not serve, as for a NULL or any
 * value that would bring a warning or an error; to_c_value then has the answer. */
MUST_CHECK bool to_c_directly(weir_stmt *row, int column, ValueKind kind, const Target *target);
