/* source/odbc/catalog.h: metadata, from ODBC's catalog calls and the dialect's `odbc columns` query.
 *
 * Traits of a table: whatever the dialect's `odbc traits` queries give.
 * Traits of a column: whatever `odbc columns` gives, and
 *     declared=NAME     the source's name for the type, in lower case and with _ for a blank
 *     type=foreign      Weir lacks the type, or column_types names the column, so it reads as text */
#pragma once

#include "source/describe.h"
#include "source/odbc/connection.h"

MUST_CHECK bool odbc_list_schemas(SourceConnection *base, Arena *arena, List *out, Error *error);
MUST_CHECK bool odbc_list_names(SourceConnection *base, NameFilter filter, Arena *arena, List *out, Error *error);
MUST_CHECK bool odbc_describe(SourceConnection *base, const char *schema, const char *name, Arena *arena, Table *out,
                              Error *error);

/* From rows of SQLColumns. */
MUST_CHECK bool odbc_describe_columns(OdbcConnection *connection, List rows, Description *description);
