/* system/tables/tables.h: the groups of system tables. Each ends with a zeroed one.
 *
 * Their names, OIDs and columns are PostgreSQL 15's. A column whose type Weir lacks is text. */
#pragma once

#include "system/scan.h"

/* pg_catalog */
extern const SystemTable relation_tables[], key_tables[], type_tables[], routine_tables[], database_tables[],
    server_tables[], zone_tables[], empty_tables[];

/* information_schema */
extern const SystemTable standard_tables[], standard_key_tables[], empty_standard_tables[];

extern const SystemTable weir_tables[];

/* Gives pg_type's typlen, typbyval, typalign, typstorage and typcollation. */
void put_type_layout(SystemRow *row, TypeId type);

/* 0 for a type without one. */
uint32_t type_collation(TypeId type);

/* 0 for one that pg_am lacks. */
uint32_t access_method_oid(const char *name);

/* Gives @definition, loading the view only if that is read. */
MUST_CHECK bool put_view_definition(SystemScan *scan, Error *error);

static inline bool column_is_generated(const TableColumn *column) { return traits_have(column->traits, "generated"); }

/* Whether the source numbers it by itself, with no default to show for it. */
static inline bool column_is_identity(const TableColumn *column) {
    return traits_have(column->traits, "identity") ||
           (traits_have(column->traits, "rowid_alias") && column->default_text == NULL);
}
