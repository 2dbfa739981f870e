/* source/trino/describe.h: the metadata operations of a Trino source, as in SourceOps. */
#pragma once

#include "source/driver.h"

MUST_CHECK bool trino_list_schemas(SourceConnection *base, Arena *arena, List *out, Error *error);
MUST_CHECK bool trino_list_names(SourceConnection *base, NameFilter filter, Arena *arena, List *out, Error *error);
MUST_CHECK bool trino_describe(SourceConnection *base, const char *schema, const char *name, Arena *arena, Table *out,
                               Error *error);
MUST_CHECK bool trino_describe_in(SourceConnection *base, const char *catalog, const char *schema, const char *name,
                                  Arena *arena, Table *out, Error *error);
