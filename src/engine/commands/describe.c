/* engine/commands/describe.c: SHOW SOURCES, TABLES, COLUMNS and INDEXES. */
#include "engine/access.h"
#include "engine/commands/command.h"
#include "engine/commands/view.h"
#include "engine/names.h"

bool show_sources_bind(Binding *binding, const AstStatement *ast, Error *error) {
    return binding_set_outputs(binding, TYPE_TEXT, NAMES("name", "kind", "dialect", "uri"), error);
}

bool show_sources_run(Portal *portal, const AstStatement *ast, Error *error) {
    CatalogLookup lookup = portal_lookup(portal);
    List sources = {0};
    TRY(catalog_list_sources(&lookup, &sources, error));
    LIST_EACH (const Source, source, sources) {
        const char *uri = access_is_administrator(portal->connection) ? source->display_uri : NULL;
        const char *dialect = source->dialect != NULL ? dialect_name(source->dialect) : NULL;
        TRY(portal_add_row(portal, NAMES(source->name, source_kind(source), dialect, uri), error));
    }
    return true;
}

/* ---- Listings ---- */

/* catalog_list_tables or catalog_list_indexes. */
typedef bool Lister(const CatalogLookup *lookup, const char *schema, List *out, Error *error);

static bool list_source(const CatalogLookup *lookup, Source *source, Lister *list, List *out, Error *error) {
    List schemas = {0};
    TRY(catalog_list_schemas(lookup, source, &schemas, error));
    LIST_EACH (const SchemaEntry, schema, schemas) TRY(list(lookup, schema->name, out, error));
    return true;
}

/* A source that is down does not hide the others. */
static bool list_every_source(Portal *portal, Lister *list, List *out, Error *error) {
    CatalogLookup lookup = portal_lookup(portal);
    List sources = {0};
    TRY(catalog_list_sources(&lookup, &sources, error));
    LIST_EACH (Source, source, sources) {
        if (list_source(&lookup, source, list, out, error)) continue;
        if (error_is(error, SQLSTATE_QUERY_CANCELED) || error_is(error, SQLSTATE_OUT_OF_MEMORY)) return false;
        connection_notice(portal->connection, SEVERITY_WARNING, error->sqlstate, "source \"%s\" is left out: %s",
                          source->name, error->message);
    }
    return true;
}

static const char *kind_name(char kind) {
    switch (kind) {
    case 'v': return "view";
    case 'm': return "materialized view";
    case 'f': return "foreign table";
    case 'p': return "partitioned table";
    default: return "table";
    }
}

/* The name is a source, for all its schemas, or one schema: crm.sales or "crm.sales". */
static bool list_tables_of(Portal *portal, List name, List *out, Error *error) {
    CatalogLookup lookup = portal_lookup(portal);
    Buffer joined = {0};
    LIST_EACH (const char, part, name) buffer_printf(&joined, "%s%s", part_at > 0 ? "." : "", part);
    const char *schema = buffer_finish_string(&joined, &portal->arena, error);
    TRY(schema);
    if (string_equal(schema, NAMES_OWN_SCHEMA)) return catalog_list_tables(&lookup, schema, out, error);
    const char *source_name = arena_string(&portal->arena, (Text){schema, strcspn(schema, ".")}, error);
    Source *source = source_name != NULL ? names_source(&lookup, source_name, error) : NULL;
    TRY(source);
    if (string_equal(schema, source_name)) return list_source(&lookup, source, catalog_list_tables, out, error);
    return catalog_list_tables(&lookup, schema, out, error);
}

bool show_tables_bind(Binding *binding, const AstStatement *ast, Error *error) {
    return binding_set_outputs(binding, TYPE_TEXT, NAMES("schema", "name", "type"), error);
}

bool show_tables_run(Portal *portal, const AstStatement *ast, Error *error) {
    List tables = {0};
    if (ast->relation != NULL)
        TRY(list_tables_of(portal, ast->relation->name, &tables, error));
    else
        TRY(list_tables_of(portal, (List){(void *[]){NAMES_OWN_SCHEMA}, 1, 1}, &tables, error) &&
            list_every_source(portal, catalog_list_tables, &tables, error));
    LIST_EACH (const RelationEntry, table, tables) {
        TRY(portal_add_row(portal, NAMES(table->schema, table->name, kind_name(table->kind)), error));
    }
    return true;
}

/* ---- One table ---- */

bool show_columns_bind(Binding *binding, const AstStatement *ast, Error *error) {
    return binding_set_outputs(binding, TYPE_TEXT, NAMES("name", "type", "nullable", "default", "source_type"), error);
}

static bool add_column(Portal *portal, const TableColumn *column, Error *error) {
    Buffer buffer = {0};
    type_format(column->type, &buffer);
    const char *type = buffer_finish_string(&buffer, &portal->arena, error);
    const char *nullable = column->not_null ? "not null" : NULL;
    return type != NULL &&
           portal_add_row(portal, NAMES(column->name, type, nullable, column->default_text, column->remote_type),
                          error);
}

bool show_columns_run(Portal *portal, const AstStatement *ast, Error *error) {
    CatalogLookup lookup = portal_lookup(portal);
    CatalogRelation relation = {0};
    TRY(names_resolve_afresh(&lookup, ast->relation, &relation, error));
    if (relation.table != NULL) {
        for (size_t i = 0; i < relation.table->column_count; i++)
            TRY(add_column(portal, &relation.table->columns[i], error));
        return true;
    }
    List outputs = {0};
    TRY(view_outputs(portal->connection, relation.view, &portal->arena, &outputs, error));
    LIST_EACH (const Output, output, outputs) {
        TRY(add_column(portal, &(TableColumn){.name = output->name, .type = output->type}, error));
    }
    return true;
}

bool show_indexes_bind(Binding *binding, const AstStatement *ast, Error *error) {
    if (ast->relation == NULL) return binding_set_outputs(binding, TYPE_TEXT, NAMES("name", "schema", "table"), error);
    return binding_set_outputs(binding, TYPE_TEXT, NAMES("name", "keys", "kind", "method", "predicate"), error);
}

static bool add_index(Portal *portal, const Table *table, const TableIndex *index, Error *error) {
    Buffer buffer = {0};
    LIST_EACH (const IndexPart, part, index->parts) {
        if (part_at > 0) buffer_append_string(&buffer, ", ");
        if (part->column >= 0)
            names_append_quoted(&buffer, table->columns[part->column].name);
        else
            buffer_append_string(&buffer, part->expression != NULL ? part->expression : "(expression)");
        if (part->descending) buffer_append_string(&buffer, " DESC");
    }
    const char *keys = buffer_finish_string(&buffer, &portal->arena, error);
    const char *kind = index->is_primary ? "primary key" : index->is_unique ? "unique" : "index";
    return keys != NULL &&
           portal_add_row(portal, NAMES(index->name, keys, kind, index->method, index->predicate), error);
}

bool show_indexes_run(Portal *portal, const AstStatement *ast, Error *error) {
    if (ast->relation == NULL) {
        List indexes = {0};
        TRY(list_every_source(portal, catalog_list_indexes, &indexes, error));
        LIST_EACH (const RelationEntry, index, indexes) {
            TRY(portal_add_row(portal, NAMES(index->name, index->schema, index->table), error));
        }
        return true;
    }
    CatalogLookup lookup = portal_lookup(portal);
    CatalogRelation relation = {0};
    TRY(names_resolve_afresh(&lookup, ast->relation, &relation, error));
    if (relation.table == NULL) return true;
    LIST_EACH (const TableIndex, index, relation.table->indexes) TRY(add_index(portal, relation.table, index, error));
    return true;
}
