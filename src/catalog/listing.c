/* catalog/listing.c: lists schemas, tables and indexes, and finds an index by its name. */
#include <stdlib.h>

#include "catalog/cache.h"
#include "catalog/places.h"
#include "source/metadata.h"

static int compare_names(const void *a, const void *b) {
    return strcmp((*(RemoteName *const *)a)->name, (*(RemoteName *const *)b)->name);
}

static void sort_list(List list, int (*compare)(const void *, const void *)) {
    if (list.count > 1) qsort(list.items, list.count, sizeof *list.items, compare);
}

static bool add_schema(const CatalogLookup *lookup, const Source *source, const char *schema, List *out, Error *error) {
    SchemaEntry *entry = arena_alloc(lookup->arena, sizeof *entry, error);
    TRY(entry && (entry->name = metadata_schema_name(source, schema, lookup->arena, error)));
    TRY(catalog_oid(lookup->catalog, OBJECT_SCHEMA, (QualifiedName){"", entry->name}, &entry->oid, error));
    return list_push(lookup->arena, out, entry, error);
}

bool catalog_list_schemas(const CatalogLookup *lookup, Source *source, List *out, Error *error) {
    List schemas = {0};
    TRY(add_schema(lookup, source, NULL, out, error));
    TRY(metadata_list_schemas(lookup->session, source, lookup->arena, &schemas, error));
    list_sort_strings(schemas);
    LIST_EACH (const char, schema, schemas) TRY(add_schema(lookup, source, schema, out, error));
    return true;
}

static bool add_entry(const CatalogLookup *lookup, RelationEntry entry, List *out, Error *error) {
    ObjectKind kind = entry.table != NULL ? OBJECT_INDEX : OBJECT_RELATION;
    TRY(catalog_oid(lookup->catalog, kind, (QualifiedName){entry.schema, entry.name}, &entry.oid, error));
    return list_push_made(lookup->arena, out, arena_copy(lookup->arena, &entry, sizeof entry, error), error);
}

static bool add_remote_entry(const CatalogLookup *lookup, const Source *source, const RemoteName *name, List *out,
                             Error *error) {
    RelationEntry entry = {.name = name->name, .table = name->table, .kind = name->kind, .comment = name->comment};
    TRY(entry.schema = metadata_schema_name(source, name->schema, lookup->arena, error));
    return add_entry(lookup, entry, out, error);
}

bool listing_own_relations(const CatalogLookup *lookup, List *out, Error *error) {
    static const char sql[] =
        "SELECT name, 'v' FROM views UNION ALL SELECT name, 'p' FROM partitioned_tables ORDER BY 1";
    List rows = {0};
    TRY(store_select(lookup->catalog->store, sql, NULL, lookup->arena, &rows, error));
    LIST_EACH (const char *, row, rows)
        TRY(add_entry(lookup, (RelationEntry){CATALOG_OWN_SCHEMA, row[0], NULL, row[1][0]}, out, error));
    return true;
}

static bool list_schema(const CatalogLookup *lookup, const char *schema, bool indexes, List *out, Error *error) {
    Place *place;
    TRY(catalog_sync(lookup->catalog, error) && place_of_schema(lookup, schema, &place, error));
    if (place == NULL) return error_set(error, SQLSTATE_INVALID_SCHEMA_NAME, "schema \"%s\" does not exist", schema);
    if (place->source == NULL) return indexes || listing_own_relations(lookup, out, error);
    List names = {0};
    TRY(metadata_list_names(lookup->session, place->source, (NameFilter){indexes, place->schema}, lookup->arena, &names,
                            error));
    sort_list(names, compare_names);
    LIST_EACH (const RemoteName, each, names) {
        if (each->schema != NULL && !string_equal(each->schema, place->schema)) continue;
        TRY(add_remote_entry(lookup, place->source, each, out, error));
    }
    return true;
}

bool catalog_list_tables(const CatalogLookup *lookup, const char *schema, List *out, Error *error) {
    return list_schema(lookup, schema, false, out, error);
}

bool catalog_list_indexes(const CatalogLookup *lookup, const char *schema, List *out, Error *error) {
    return list_schema(lookup, schema, true, out, error);
}

bool catalog_list_referrers(const CatalogLookup *lookup, const Table *table, List *out, Error *error) {
    List names = {0};
    TRY(metadata_list_referrers(lookup->session, table, lookup->arena, &names, error));
    sort_list(names, compare_names);
    LIST_EACH (const RemoteName, each, names) TRY(add_remote_entry(lookup, table->source, each, out, error));
    return true;
}

/* Loads the table afresh, as the index may be newer than the cache. */
static bool find_index_in(const CatalogLookup *lookup, const Place *place, const char *name, bool folds,
                          const Table **table, const TableIndex **index, Error *error) {
    const RemoteName *match = NULL;
    if (place->source != NULL) {
        TRY(place_match_name(lookup, place->source, (NameFilter){true, place->schema, name}, folds, &match, error));
    }
    if (match != NULL) TRY(cache_load(lookup, place->source, match->schema, match->table, table, error));
    if (match == NULL || *table == NULL) return true;
    LIST_EACH (const TableIndex, each, (*table)->indexes) {
        if (string_equal(each->name, match->name)) *index = each;
    }
    return true;
}

bool catalog_find_index(const CatalogLookup *lookup, RelationName name, const Table **table, const TableIndex **index,
                        Error *error) {
    Places places;
    *table = NULL;
    *index = NULL;
    TRY(places_of_name(lookup, name.parts, &places, error));
    LIST_EACH (const Place, place, places.all) {
        const Table *owner = NULL;
        const TableIndex *found = NULL;
        TRY(find_index_in(lookup, place, places.name, !name.is_quoted, &owner, &found, error));
        if (found == NULL) continue;
        if (*table != NULL) return places_report_ambiguous(places.name, (*table)->schema, owner->schema, error);
        *table = owner;
        *index = found;
        if (place_at < places.first_rival) break;
    }
    return true;
}
