/* odbc/scalars.h: ODBC's scalar functions, {fn ...}, in Weir's SQL. */
#pragma once

#include <sqlext.h>

#include "base/buffer.h"
#include "base/list.h"

/* `arguments` are strings of SQL. A function that ODBC does not define is passed on as it is. */
MUST_CHECK bool scalars_write(Arena *arena, Buffer *out, Text name, List arguments, Error *error);

/* The functions or units that work, as SQLGetInfo reports them under `info_type`; 0 for any other info type. */
SQLUINTEGER scalars_mask(SQLUSMALLINT info_type);
