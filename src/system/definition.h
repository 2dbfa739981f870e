/* system/definition.h: what a system table is.
 *
 * Its columns are one string, with blanks between them:
 *
 *     relnatts:int2           `fill` gives it under its own name. The type is pg_type's, and `name` if omitted
 *     relname@relation        `fill` gives it under another, so that tables can share code
 *     relispopulated:bool=t   a constant, unless `fill` gives it
 *
 * The scan itself gives @database and @owner, then @schema and @schema_oid, then @relation, @relation_oid and @kind. It
 * tests the query's conditions on these before it calls `fill`, so a table that is not wanted is never loaded. */
#pragma once

#include "system/system.h"

enum {
    OID_DATABASE = 5,

    OID_PG_CATALOG = 11,
    OID_PUBLIC = 2200,
    OID_INFORMATION_SCHEMA = 13000,
    OID_WEIR = 14000,
    OID_TEMPORARY = 15000,
    OID_DEFAULT_COLLATION = 100,
    OID_C_COLLATION = 950,
    OID_POSIX_COLLATION = 951,
    OID_FIRST_USER_OBJECT = 16384,
    ENCODING_UTF8 = 6,
};

/* Values of pg_class.relkind. */
#define KINDS_WITH_KEYS "rpm"
#define KINDS_READABLE "rvmfp"
#define KINDS_ALL "rvmfpi"

typedef enum SystemTableFlag {
    TABLE_IS_VIEW = 1 << 0,            /* in PostgreSQL */
    TABLE_PER_SCHEMA = 1 << 1,         /* `fill` is called for each schema */
    TABLE_LOADS = 1 << 2,              /* `fill` needs each relation's columns and keys, and gets only loaded ones */
    TABLE_FOR_ADMINISTRATORS = 1 << 3, /* anyone else gets 42501 */
    TABLE_MAY_LOAD = 1 << 4,           /* `fill` loads them itself, for most queries */
} SystemTableFlag;

typedef struct SystemScan SystemScan; /* system/scan.h */

typedef struct SystemTable {
    const char *name;
    uint32_t oid;
    const char *columns;
    bool (*fill)(SystemScan *scan, Error *error); /* NULL for a table that is always empty */
    unsigned flags;
    const char *kinds; /* if set, `fill` is called for each relation of these kinds */
    int variant;       /* tells apart tables that share their `fill` */
} SystemTable;

typedef struct SystemSchema {
    const char *name;
    uint32_t oid;
    const SystemTable *const *groups; /* ends with NULL, and each group with a zeroed table */
} SystemSchema;

/* Ends with a zeroed one. */
extern const SystemSchema system_schemas[];

/* These give NULL if there is none. */
const SystemSchema *system_schema_named(const char *name);
const SystemTable *system_table_named(const SystemSchema *schema, const char *name);

/* False if no system table has this OID. */
bool system_table_name(uint32_t oid, QualifiedName *out);

/* Appends each SystemTable. */
MUST_CHECK bool system_schema_tables(const SystemSchema *schema, Arena *arena, List *out, Error *error);

static inline char system_table_kind(const SystemTable *table) { return table->flags & TABLE_IS_VIEW ? 'v' : 'r'; }

typedef struct SystemColumn {
    const char *name, *fact;
    TypeId type;
    const char *constant; /* NULL for none */
} SystemColumn;

/* Appends each SystemColumn. */
MUST_CHECK bool system_table_columns(const SystemTable *table, Arena *arena, List *out, Error *error);

MUST_CHECK bool system_table_describe(const SystemTable *table, Arena *arena, Table *out, Error *error);
