/* system/inventory.h: the schemas and relations that one statement has seen.
 *
 * Its scans and function calls share one, so that each listing is asked for once. A source that cannot be reached, or
 * a table that cannot be described, gives one warning and then looks empty. All that it returns lasts as long as it. */
#pragma once

#include "system/definition.h"

typedef struct Listing {
    bool is_read;
    List items;
} Listing;

typedef struct InventorySchema {
    const char *name;
    uint32_t oid;
    Source *source;              /* the attached one; NULL for public, pg_temp and the built-in schemas */
    const SystemSchema *builtin; /* NULL for any other */
    Listing tables, indexes;     /* of InventoryRelation */
    Map relations;               /* by name: those that are known to exist */
    Map indexed_tables;          /* by name, a List of each one's indexes: filled when `indexes` is read */
    size_t single_lookups;
} InventorySchema;

typedef struct InventoryRelation {
    InventorySchema *schema;
    const char *name;
    uint32_t oid;
    char kind;
    const char *indexed_table; /* an index's; else NULL */
    const char *comment;

    /* Set by inventory_load. `table` stays NULL if the relation has gone, and is an index's own table. */
    bool is_loaded;
    const Table *table;
    const TableIndex *index;
    const View *view; /* one of Weir's own */
} InventoryRelation;

typedef struct Inventory {
    SystemSession *session;
    const SystemHost *host;
    void *connection;
    CatalogLookup lookup;
    Arena arena;

    size_t references;
    int64_t statement_time;
    uint64_t catalog_version, temporary_version;
    MemoryStore *temporary; /* NULL while the connection has no schema pg_temp */
    Map schemas_by_name, schemas_by_source, indexes_by_oid;
    Listing schemas, roles;
    List failed_sources;
} Inventory;

/* The running statement's, kept until the arena is reset. */
MUST_CHECK Inventory *inventory_open(const Environment *environment, Arena *arena, Error *error);

/* The same, for as long as a function's call site. */
MUST_CHECK Inventory *inventory_of_call(const Call *call, Error *error);

/* These lists are not to be changed. */
MUST_CHECK bool inventory_schemas(Inventory *inventory, List *out, Error *error);
MUST_CHECK bool inventory_tables(Inventory *inventory, InventorySchema *schema, List *out, Error *error);
MUST_CHECK bool inventory_indexes(Inventory *inventory, InventorySchema *schema, List *out, Error *error);

/* These set NULL if there is none. Names are exact. */
MUST_CHECK bool inventory_schema_named(Inventory *inventory, const char *name, InventorySchema **out, Error *error);
MUST_CHECK bool inventory_schema(Inventory *inventory, uint32_t oid, InventorySchema **out, Error *error);
MUST_CHECK bool inventory_table_named(Inventory *inventory, QualifiedName name, InventoryRelation **out, Error *error);
MUST_CHECK bool inventory_relation(Inventory *inventory, uint32_t oid, InventoryRelation **out, Error *error);

/* A temporary table or its index, by its name without a schema. */
MUST_CHECK bool inventory_temporary_named(Inventory *inventory, const char *name, InventoryRelation **out,
                                          Error *error);

MUST_CHECK bool inventory_load(Inventory *inventory, InventoryRelation *relation, Error *error);

/* Finds and loads it. Sets NULL unless both succeed. */
MUST_CHECK bool inventory_loaded_relation(Inventory *inventory, uint32_t oid, InventoryRelation **out, Error *error);

/* The query of a loaded view; NULL if it is not known. */
const char *inventory_view_text(const InventoryRelation *relation);

/* An index of a loaded table. */
MUST_CHECK InventoryRelation *inventory_index(Inventory *inventory, const InventoryRelation *table,
                                              const TableIndex *index, Error *error);

/* Appends the relations that have a foreign key to this one. */
MUST_CHECK bool inventory_referrers(Inventory *inventory, InventoryRelation *target, List *out, Error *error);

/* ---- For inventory_lookup.c, which finds and loads single relations ---- */

/* Gives the one that is known already, if there is one. */
MUST_CHECK InventoryRelation *inventory_add(Inventory *inventory, InventoryRelation made, Error *error);

/* Turns a source's failure into a warning. A failure of the statement itself stands. */
MUST_CHECK bool inventory_pass_over(Inventory *inventory, Source *source, const char *relation, Error *error);

static inline bool inventory_has_failed(const Inventory *inventory, const InventorySchema *schema) {
    return list_contains(inventory->failed_sources, schema->source);
}
