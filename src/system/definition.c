/* system/definition.c: finds system tables and reads their column lists. */
#include "system/definition.h"

#include "system/tables/tables.h"

static const SystemTable *const catalog_groups[] = {relation_tables, key_tables,      type_tables,
                                                    routine_tables,  database_tables, server_tables,
                                                    zone_tables,     empty_tables,    NULL};
static const SystemTable *const standard_groups[] = {standard_tables, standard_key_tables, empty_standard_tables, NULL};
static const SystemTable *const weir_groups[] = {weir_tables, NULL};

const SystemSchema system_schemas[] = {
    {"pg_catalog", OID_PG_CATALOG, catalog_groups},
    {"information_schema", OID_INFORMATION_SCHEMA, standard_groups},
    {"weir", OID_WEIR, weir_groups},
    {0},
};

const SystemSchema *system_schema_named(const char *name) {
    for (const SystemSchema *schema = system_schemas; schema->name != NULL; schema++) {
        if (string_equal(schema->name, name)) return schema;
    }
    return NULL;
}

const SystemTable *system_table_named(const SystemSchema *schema, const char *name) {
    for (const SystemTable *const *group = schema->groups; *group != NULL; group++) {
        for (const SystemTable *table = *group; table->name != NULL; table++) {
            if (string_equal(table->name, name)) return table;
        }
    }
    return NULL;
}

bool system_table_name(uint32_t oid, QualifiedName *out) {
    for (const SystemSchema *schema = system_schemas; oid < OID_FIRST_USER_OBJECT && schema->name != NULL; schema++) {
        for (const SystemTable *const *group = schema->groups; *group != NULL; group++) {
            for (const SystemTable *table = *group; table->name != NULL; table++) {
                *out = (QualifiedName){schema->name, table->name};
                if (table->oid == oid) return true;
            }
        }
    }
    return false;
}

bool system_schema_tables(const SystemSchema *schema, Arena *arena, List *out, Error *error) {
    for (const SystemTable *const *group = schema->groups; *group != NULL; group++) {
        for (const SystemTable *table = *group; table->name != NULL; table++) TRY(list_push(arena, out, table, error));
    }
    return true;
}

/* Ends the string at the mark, and gives what followed it, or NULL. */
static char *cut_at(char *string, char mark) {
    char *found = strchr(string, mark);
    if (found == NULL) return NULL;
    *found = '\0';
    return found + 1;
}

bool system_table_columns(const SystemTable *table, Arena *arena, List *out, Error *error) {
    char *rest = arena_strdup(arena, table->columns, error);
    TRY(rest);
    while (rest != NULL) {
        char *name = rest;
        rest = cut_at(name, ' ');
        const char *constant = cut_at(name, '='), *fact = cut_at(name, '@'), *type = cut_at(name, ':');
        SystemColumn column = {name, fact != NULL ? fact : name, type != NULL ? type_from_name(type) : TYPE_NAME,
                               constant};
        if (column.type == TYPE_NONE)
            return error_set(error, SQLSTATE_INTERNAL_ERROR, "column %s of %s has an unknown type", name, table->name);
        TRY(list_push_made(arena, out, arena_copy(arena, &column, sizeof column, error), error));
    }
    return true;
}

/* Tables that load relations look large, so that a join reads them last and tells them which ones it needs. */
enum { SMALL_ROWS = 50, SCHEMAS = 10, RELATIONS = 10000, LOADED_ROWS = 1000000 };

static double estimate_rows(const SystemTable *table) {
    if (table->fill == NULL) return 1;
    if (table->kinds != NULL) return table->flags & (TABLE_LOADS | TABLE_MAY_LOAD) ? LOADED_ROWS : RELATIONS;
    return table->flags & TABLE_PER_SCHEMA ? SCHEMAS : SMALL_ROWS;
}

static double estimate_distinct_values(const SystemColumn *column, double rows) {
    if (text_starts_with(text_of(column->fact), "relation")) return RELATIONS;
    if (text_starts_with(text_of(column->fact), "schema")) return SCHEMAS;
    if (string_equal(column->name, "oid") || string_equal(column->fact, "index_oid")) return rows;
    return column->constant != NULL ? 1 : MIN(rows, SCHEMAS);
}

bool system_table_describe(const SystemTable *table, Arena *arena, Table *out, Error *error) {
    List columns = {0};
    TRY(system_table_columns(table, arena, &columns, error));
    TRY(out->columns = arena_array(arena, columns.count, sizeof *out->columns, error));
    out->column_count = columns.count;
    out->name = table->name;
    out->oid = table->oid;
    out->kind = system_table_kind(table);
    out->rows = estimate_rows(table);
    LIST_EACH (const SystemColumn, column, columns) {
        out->columns[column_at] = (TableColumn){.name = column->name,
                                                .type = type_of(column->type),
                                                .remote_type = type_name(column->type),
                                                .distinct_values = estimate_distinct_values(column, out->rows)};
    }
    return true;
}
