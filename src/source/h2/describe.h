/* source/h2/describe.h: an H2 database's tables, from its information_schema. */
#pragma once

#include "source/libpq/link.h"

/* A variable of the session, with the value that it started with. */
#define H2_OWN_LOCK_TIMEOUT "@weir_lock_timeout"

/* Makes results stream, and learns the database's traits. */
MUST_CHECK bool h2_set_up(Link *link, Error *error);

MUST_CHECK bool h2_list_schemas(SourceConnection *base, Arena *arena, List *out, Error *error);
MUST_CHECK bool h2_list_names(SourceConnection *base, NameFilter filter, Arena *arena, List *out, Error *error);
MUST_CHECK bool h2_list_referrers(SourceConnection *base, const Table *table, Arena *arena, List *out, Error *error);
MUST_CHECK bool h2_describe(SourceConnection *base, const char *schema, const char *name, Arena *arena, Table *out,
                            Error *error);
