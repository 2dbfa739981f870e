#include "catalog/places.h"

#include "source/metadata.h"

static Place *place_make(const CatalogLookup *lookup, Source *source, const char *schema, Error *error) {
    return arena_copy(lookup->arena, &(Place){source, schema}, sizeof(Place), error);
}

bool place_of_schema(const CatalogLookup *lookup, const char *schema, Place **out, Error *error) {
    Source *source = NULL;
    size_t length = strcspn(schema, ".");
    *out = NULL;
    if (!string_equal(schema, CATALOG_OWN_SCHEMA)) {
        TRY(sources_find(lookup, (Text){schema, length}, &source, error));
        if (source == NULL) return true;
    }
    *out = place_make(lookup, source, schema[length] == '.' ? schema + length + 1 : NULL, error);
    return *out != NULL;
}

static bool add_schema(const CatalogLookup *lookup, const char *schema, Places *places, Error *error) {
    Place *place;
    TRY(place_of_schema(lookup, schema, &place, error));
    return place == NULL || list_push(lookup->arena, &places->all, place, error);
}

static bool path_names(const List *path, const char *schema) {
    for (size_t i = 0; path != NULL && i < path->count; i++) {
        if (string_equal(path->items[i], schema)) return true;
    }
    return false;
}

static bool add_sources(const CatalogLookup *lookup, bool wants_implicit, Places *places, Error *error) {
    List sources = {0};
    TRY(sources_list(lookup, wants_implicit, &sources, error));
    LIST_EACH (Source, source, sources) {
        if (path_names(lookup->search_path, source->name)) continue;
        TRY(list_push_made(lookup->arena, &places->all, place_make(lookup, source, NULL, error), error));
    }
    return true;
}

static bool add_search_path(const CatalogLookup *lookup, Places *places, Error *error) {
    TRY(add_sources(lookup, true, places, error));
    if (lookup->search_path != NULL) {
        LIST_EACH (const char, schema, *lookup->search_path) TRY(add_schema(lookup, schema, places, error));
        return true;
    }
    TRY(add_schema(lookup, CATALOG_OWN_SCHEMA, places, error));
    places->first_rival = places->all.count;
    return add_sources(lookup, false, places, error);
}

/* `weir.x` is in the schema weir, but in a longer name it is the database. */
static List without_database(List parts) {
    if (parts.count < 3 || !string_equal(parts.items[0], CATALOG_DATABASE)) return parts;
    return (List){parts.items + 1, parts.count - 1};
}

bool places_of_name(const CatalogLookup *lookup, List parts, Places *out, Error *error) {
    parts = without_database(parts);
    *out = (Places){.first_rival = SIZE_MAX, .name = list_last(parts)};
    if (parts.count > 3) {
        return error_set(error, SQLSTATE_SYNTAX_ERROR,
                         "improper qualified name (too many dotted names) ending in \"%s\"", out->name);
    }
    TRY(catalog_sync(lookup->catalog, error));
    if (parts.count == 1) return add_search_path(lookup, out, error);
    const char *schema = out->qualifier = parts.items[0];
    if (parts.count == 3)
        TRY(schema = arena_printf(lookup->arena, error, "%s.%s", schema, (const char *)parts.items[1]));
    return add_schema(lookup, schema, out, error);
}

bool catalog_place_new_table(const CatalogLookup *lookup, RelationName name, TablePlace *out, Error *error) {
    Places places;
    TRY(places_of_name(lookup, name.parts, &places, error));
    LIST_EACH (const Place, place, places.all) {
        TRY(place->source == NULL || sources_check_usable(place->source, error));
        if (place->source == NULL || place->source->uri[0] == '\0') continue; /* public, or built in */
        *out = (TablePlace){place->source, place->schema, .name = places.name};
        if (place->schema != NULL)
            TRY(metadata_find_schema(lookup->session, out->source, &out->remote_schema, lookup->arena, error));
        out->schema = metadata_schema_name(out->source, out->remote_schema, lookup->arena, error);
        return out->schema != NULL;
    }
    if (places.qualifier == NULL) {
        error_write(error, 0, SQLSTATE_INVALID_SCHEMA_NAME, "no source has been selected to create in");
    } else {
        const char *fault = places.all.count == 0 ? "does not exist" : "cannot hold tables";
        error_write(error, 0, SQLSTATE_INVALID_SCHEMA_NAME, "schema \"%s\" %s", places.qualifier, fault);
    }
    return error_hint(error, "Name an attached source, as in SOURCE.%s.", places.name);
}

static bool name_matches(const char *written, const char *actual, bool folds) {
    return folds && name_is_lower_case(text_of(written)) ? string_equal_folded(written, actual)
                                                         : string_equal(written, actual);
}

bool place_match_name(const CatalogLookup *lookup, Source *source, NameFilter filter, bool folds,
                      const RemoteName **out, Error *error) {
    List names = {0};
    TRY(metadata_list_names(lookup->session, source, filter, lookup->arena, &names, error));
    int best_rank = -1;
    *out = NULL;
    LIST_EACH (const RemoteName, each, names) {
        bool is_other_schema = filter.schema != NULL && each->schema != NULL;
        if (!name_matches(filter.name, each->name, folds)) continue;
        if (is_other_schema && !name_matches(filter.schema, each->schema, true)) continue;
        int rank =
            2 * (!is_other_schema || string_equal(filter.schema, each->schema)) + string_equal(filter.name, each->name);
        if (rank >= best_rank) *out = rank > best_rank ? each : NULL;
        best_rank = MAX(best_rank, rank);
    }
    return true;
}

bool error_is_unreachable(const Error *error) { return error_is(error, "08") || error_is(error, "58"); }

bool places_report_ambiguous(const char *name, const char *first_schema, const char *second_schema, Error *error) {
    error_write(error, 0, SQLSTATE_AMBIGUOUS_ALIAS,
                "relation name \"%s\" is ambiguous: it is in sources \"%s\" and \"%s\"", name, first_schema,
                second_schema);
    return error_hint(error, "Write %s.%s or %s.%s, or set search_path.", first_schema, name, second_schema, name);
}
