/* engine/names.c: the names in a statement, on their way to the catalog and back into SQL. */
#include "engine/names.h"

#include "engine/connection.h"
#include "engine/relations/store.h"
#include "functions/string/quote.h"
#include "source/memory/store.h"

bool names_find_private(const Connection *connection, List name, Arena *arena, const Table **out, Error *error) {
    return memory_store_find(connection->temporary, name, arena, out, error) &&
           (*out != NULL || relations_find(connection, name, arena, out, error));
}

bool table_is_private(const Connection *connection, const Table *table) {
    return source_is_memory(table->source) || relations_own_table(connection, table);
}

bool names_resolve(const CatalogLookup *lookup, const AstRelation *name, CatalogRelation *out, Error *error) {
    const Connection *connection = lookup->session->environment->connection;
    *out = (CatalogRelation){0};
    TRY(names_find_private(connection, name->name, lookup->arena, &out->table, error));
    if (out->table != NULL || catalog_resolve(lookup, names_for_catalog(name), out, error)) return true;
    error->position = name->position;
    return false;
}

bool names_resolve_afresh(const CatalogLookup *lookup, const AstRelation *name, CatalogRelation *out, Error *error) {
    TRY(names_resolve(lookup, name, out, error));
    if (out->table == NULL || source_is_memory(out->table->source)) return true;
    catalog_invalidate(lookup->catalog, out->table->source, out->table->name);
    return names_resolve(lookup, name, out, error);
}

Source *names_source(const CatalogLookup *lookup, const char *name, Error *error) {
    Source *source = NULL;
    TRY(catalog_find_source(lookup, name, &source, error));
    TRY(source != NULL || error_set(error, SQLSTATE_UNDEFINED_OBJECT, "source \"%s\" does not exist", name));
    return source;
}

void names_append_quoted(Buffer *out, const char *name) { quote_identifier(text_of(name), out); }
