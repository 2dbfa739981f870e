/* source/metadata.h: asks a source about its tables, for the catalog. The calls mirror SourceOps, and cache nothing. */
#pragma once

#include "source/driver.h"

/* Of char: every schema but the default one. */
MUST_CHECK bool metadata_list_schemas(SourceSession *session, Source *source, Arena *arena, List *out, Error *error);

/* The schema as the source spells it, or NULL for the default one. With no such schema, it fails with 3F000. */
MUST_CHECK bool metadata_find_schema(SourceSession *session, Source *source, const char **schema, Arena *arena,
                                     Error *error);

/* These two give RemoteName, whose `schema` is NULL for the default one. */
MUST_CHECK bool metadata_list_names(SourceSession *session, Source *source, NameFilter filter, Arena *arena, List *out,
                                    Error *error);

MUST_CHECK bool metadata_list_referrers(SourceSession *session, const Table *table, Arena *arena, List *out,
                                        Error *error);

/* Sets all but the OID, or leaves `out->name` NULL if there is no such table. */
MUST_CHECK bool metadata_describe(SourceSession *session, Source *source, const char *schema, const char *name,
                                  Arena *arena, Table *out, Error *error);

/* The same in one of a cluster's catalogs. */
MUST_CHECK bool metadata_describe_in(SourceSession *session, Source *cluster, const char *catalog, const char *schema,
                                     const char *name, Arena *arena, Table *out, Error *error);

/* Whether the session's transaction has run DDL there, so that it sees other tables than everyone else. */
bool metadata_is_private(const SourceSession *session, const Source *source);

/* Weir's name for a remote schema, or for the default one if that is NULL: "crm.sales" or "crm". */
MUST_CHECK const char *metadata_schema_name(const Source *source, const char *schema, Arena *arena, Error *error);
