/* catalog/catalog.h: from names to sources, tables and views.
 *
 * A Catalog is shared by threads. Whatever a call returns is copied to or pinned by the caller's arena, so it stays
 * valid until that is reset, though the cache expires or the source is detached. */
#pragma once

#include "source/source.h"

/* The one database, and the schema that holds Weir's own views and partitioned tables. */
#define CATALOG_DATABASE "weir"
#define CATALOG_OWN_SCHEMA "public"

typedef struct Catalog Catalog;

/* With a NULL path it lasts until it is closed. A file is made if it is missing. */
MUST_CHECK Catalog *catalog_open(const char *path, Error *error);
void catalog_close(Catalog *catalog); /* accepts NULL */

/* Grows whenever a name may have come to mean something else, also by another process's doing. */
uint64_t catalog_version(Catalog *catalog);

/* The same without a look at the file, so other processes' changes count only as far as they have been seen. */
uint64_t catalog_known_version(Catalog *catalog);

/* Who is asking, and where the answer goes. */
typedef struct CatalogLookup {
    Catalog *catalog;
    SourceSession *session;
    const List *search_path; /* of schema names; NULL for the default: public, then every source */
    Arena *arena;
} CatalogLookup;

/* ---- Sources ---- */

/* `options` is a List of SourceOption. Only with `is_stored` does it go into the catalog file. */
MUST_CHECK bool catalog_attach(Catalog *catalog, const char *name, const char *uri, List options, bool is_stored,
                               Error *error);

/* A missing source is 42704. Statements that are running keep it until they end. */
MUST_CHECK bool catalog_detach(Catalog *catalog, const char *name, Error *error);

/* Adds a source such as pg_catalog, and retains it. Its tables are never cached as missing and keep the OIDs that it
 * gives them. With `is_implicit` it is searched before the search path, unless that names it. */
MUST_CHECK bool catalog_add_builtin(Catalog *catalog, Source *source, bool is_implicit, Error *error);

/* Of Source: the attached ones, in order, without the built-in ones. */
MUST_CHECK bool catalog_list_sources(const CatalogLookup *lookup, List *out, Error *error);

/* Attached or built in. Sets NULL if there is none. */
MUST_CHECK bool catalog_find_source(const CatalogLookup *lookup, const char *name, Source **out, Error *error);

/* An attached one. A missing source is 42704. */
MUST_CHECK bool catalog_require_source(const CatalogLookup *lookup, const char *name, Source **out, Error *error);

/* Sets a source's option `mirror`, or with a NULL text removes it. */
MUST_CHECK bool catalog_set_mirror(const CatalogLookup *lookup, const char *name, const char *text, Error *error);

/* A table in one of a cluster's catalogs, by exact names, which no statement can name. Sets NULL if there is none. */
MUST_CHECK bool catalog_find_mirrored(const CatalogLookup *lookup, Source *cluster, const char *catalog,
                                      const char *schema, const char *name, const Table **out, Error *error);

/* ---- Names ---- */

typedef struct RelationName {
    List parts;     /* of char: a dotted name */
    bool is_quoted; /* the last part was, so it matches only exactly */
} RelationName;

/* One that lasts as long as the enclosing block. */
#define EXACT_NAME(schema, name) ((RelationName){{(void *[]){(void *)(schema), (void *)(name)}, 2}, true})

/* A table or view by its exact name in Weir. */
typedef struct QualifiedName {
    const char *schema; /* "public", "crm" or "crm.sales" */
    const char *name;
} QualifiedName;

/* Every view is in the schema public. */
typedef struct View {
    const char *name;
    uint32_t oid; /* given by the catalog */
    const char *query_text;
    const char *owner;       /* the user who made it; NULL for the administrator. Replacing it keeps its owner */
    List column_names;       /* of char: one for each column */
    const List *search_path; /* under which its query is bound; NULL for the default */
    List dependencies;       /* of QualifiedName: the tables and views that its query names */
} View;

/* At most one is set. */
typedef struct CatalogRelation {
    const Table *table;
    const View *view;
} CatalogRelation;

/* Fails with 42P01 and a hint, or with 42P09 for a name that two sources have. The caller sets the position. */
MUST_CHECK bool catalog_resolve(const CatalogLookup *lookup, RelationName name, CatalogRelation *out, Error *error);

/* The same, but a missing relation leaves `out` zeroed. */
MUST_CHECK bool catalog_find(const CatalogLookup *lookup, RelationName name, CatalogRelation *out, Error *error);

/* Finds an index by its own dotted name, and sets both outputs to NULL if there is none. */
MUST_CHECK bool catalog_find_index(const CatalogLookup *lookup, RelationName name, const Table **table,
                                   const TableIndex **index, Error *error);

/* Where CREATE TABLE puts a table. */
typedef struct TablePlace {
    Source *source;
    const char *remote_schema; /* as the source spells it; NULL for its default one */
    const char *schema;        /* in Weir */
    const char *name;
} TablePlace;

/* In the source named, or else the first on the search path. Fails with 3F000 if there is none. */
MUST_CHECK bool catalog_place_new_table(const CatalogLookup *lookup, RelationName name, TablePlace *out, Error *error);

/* ---- Listings: always fresh, and they load no table ---- */

typedef struct SchemaEntry {
    const char *name; /* "crm" or "crm.sales" */
    uint32_t oid;
} SchemaEntry;

typedef struct RelationEntry {
    const char *schema, *name;
    const char *table; /* an index's table; else NULL */
    char kind;         /* as pg_class.relkind */
    uint32_t oid;
    const char *comment; /* NULL for none */
} RelationEntry;

/* These append, in order of name. A source's default schema comes first. */
MUST_CHECK bool catalog_list_schemas(const CatalogLookup *lookup, Source *source, List *out, Error *error);
MUST_CHECK bool catalog_list_tables(const CatalogLookup *lookup, const char *schema, List *out, Error *error);
MUST_CHECK bool catalog_list_indexes(const CatalogLookup *lookup, const char *schema, List *out, Error *error);
MUST_CHECK bool catalog_list_views(const CatalogLookup *lookup, List *out, Error *error); /* of View */

/* Of RelationEntry: the tables of the same source that have a foreign key to this one. */
MUST_CHECK bool catalog_list_referrers(const CatalogLookup *lookup, const Table *table, List *out, Error *error);

/* ---- OIDs: stable for as long as the catalog is open ---- */

typedef enum ObjectKind { OBJECT_SCHEMA, OBJECT_RELATION, OBJECT_INDEX, OBJECT_CONSTRAINT, OBJECT_ROLE } ObjectKind;

/* A schema's or a role's own name goes in `name`, with an empty `schema`. */
MUST_CHECK bool catalog_oid(Catalog *catalog, ObjectKind kind, QualifiedName name, uint32_t *out, Error *error);

/* False if that OID was never given out. The name lasts as long as the catalog; the object may be gone. */
bool catalog_object(Catalog *catalog, uint32_t oid, ObjectKind *kind, QualifiedName *name);

/* ---- The cache of tables ---- */

/* Forgets one table by its remote name; with a NULL table, the source's all; with a NULL source, everything. */
void catalog_invalidate(Catalog *catalog, Source *source, const char *table);

/* For a cached plan: whether a table that the catalog returned has neither expired nor been forgotten. */
bool catalog_table_is_current(const Table *table);

/* ---- Views ---- */

/* A name in use is 42P07 unless `replaces`; a view that would depend on itself is 42P17. */
MUST_CHECK bool catalog_create_view(Catalog *catalog, const View *view, bool replaces, Error *error);

/* Drops all of the named views (a List of char) or none. One that another view needs is 2BP01, unless `cascades`. */
MUST_CHECK bool catalog_drop_views(Catalog *catalog, List names, bool cascades, Error *error);
