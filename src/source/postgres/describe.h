/* source/postgres/describe.h: a PostgreSQL database's tables, from its catalog. */
#pragma once

#include "source/libpq/link.h"

/* Pins the settings that text forms depend on, and learns the database's traits. */
MUST_CHECK bool postgres_set_up(Link *link, Error *error);

MUST_CHECK bool postgres_list_schemas(SourceConnection *base, Arena *arena, List *out, Error *error);
MUST_CHECK bool postgres_list_names(SourceConnection *base, NameFilter filter, Arena *arena, List *out, Error *error);
MUST_CHECK bool postgres_list_referrers(SourceConnection *base, const Table *table, Arena *arena, List *out,
                                        Error *error);
MUST_CHECK bool postgres_describe(SourceConnection *base, const char *schema, const char *name, Arena *arena,
                                  Table *out, Error *error);
