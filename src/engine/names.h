/* engine/names.h: the names in a statement, on their way to the catalog and back into SQL. */
#pragma once

#include "catalog/catalog.h"
#include "sql/ast.h"

#define NAMES_OWN_SCHEMA CATALOG_OWN_SCHEMA

typedef struct Connection Connection;

static inline RelationName names_for_catalog(const AstRelation *name) {
    return (RelationName){name->name, name->is_quoted};
}

/* A table that only this connection has: a temporary one, or a client-side relation. Sets NULL if there is none. */
MUST_CHECK bool names_find_private(const Connection *connection, List name, Arena *arena, const Table **out,
                                   Error *error);
bool table_is_private(const Connection *connection, const Table *table);

/* Those come first. Fails with 42P01 at the name's position. */
MUST_CHECK bool names_resolve(const CatalogLookup *lookup, const AstRelation *name, CatalogRelation *out, Error *error);

/* The same, but asks the source again rather than trust the cache: for statements about a table's definition. */
MUST_CHECK bool names_resolve_afresh(const CatalogLookup *lookup, const AstRelation *name, CatalogRelation *out,
                                     Error *error);

/* Fails with 42704. */
MUST_CHECK Source *names_source(const CatalogLookup *lookup, const char *name, Error *error);

/* Appends a name, in double quotes if it needs them. */
void names_append_quoted(Buffer *out, const char *name);
