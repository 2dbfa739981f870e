/* odbc/from_c.h: a parameter's C value as the text that Weir reads. */
#pragma once

#include "base/arena.h"
#include "odbc/odbc_types.h"

typedef struct CValue {
    SQLSMALLINT c_type; /* valid, and not SQL_C_DEFAULT */
    const void *data;   /* may be unaligned */
    SQLLEN length;      /* in bytes, or SQL_NTS; for text and binary only */
    SQLSMALLINT precision, scale;
    const SqlType *target;
} CValue;

MUST_CHECK const char *from_c_text(Arena *arena, CValue value, Error *error);
