/* catalog/resolve.c: finds the table or view that a name means.
 *
 * An exact match anywhere comes before one in another case. What the cache says is missing is believed only if the
 * name is found elsewhere, so a table that was just made in a source is found at once. */
#include "base/suggest.h"
#include "catalog/cache.h"
#include "catalog/partitions/stored.h"
#include "catalog/places.h"
#include "source/metadata.h"

typedef struct Search {
    const CatalogLookup *lookup;
    Places places;
    bool is_quoted;
    bool trusts_absence, has_trusted_absence;
    List unreachable; /* of Source: passed over in this search */
    Error *outage;    /* why the first of them was */
} Search;

static bool ask_cache(Search *search, CacheKey key, bool *is_known, const Table **out, Error *error) {
    TRY(cache_get(search->lookup, key, is_known, out, error));
    if (*is_known && *out == NULL) {
        *is_known = search->trusts_absence;
        search->has_trusted_absence = true;
    }
    return true;
}

static bool find_table(Search *search, CacheKey key, const Table **out, Error *error) {
    const CatalogLookup *lookup = search->lookup;
    bool is_known;
    TRY(ask_cache(search, key, &is_known, out, error));
    if (is_known) return true;
    if (key.question == QUESTION_EXACT) return cache_load(lookup, key.source, key.schema, key.name, out, error);

    CacheStamp stamp = cache_stamp(lookup->catalog, key.source);
    NameFilter filter = {.schema = key.schema, .name = key.name};
    const RemoteName *match;
    TRY(place_match_name(lookup, key.source, filter, key.question == QUESTION_FOLDED, &match, error));
    if (match != NULL) {
        TRY(cache_get(lookup, (CacheKey){key.source, QUESTION_EXACT, match->schema, match->name}, &is_known, out,
                      error));
        if (*out == NULL) TRY(cache_load(lookup, key.source, match->schema, match->name, out, error));
    }
    return cache_put(lookup, key, stamp, *out, error);
}

/* One source that is down must not fail, or slow, every bare name. It could only have made the name ambiguous. */
static bool find_table_if_reachable(Search *search, CacheKey key, const Table **out, Error *error) {
    const CatalogLookup *lookup = search->lookup;
    CacheKey reachable = {key.source, QUESTION_REACHABLE, NULL, ""};
    bool is_known_down;
    TRY(ask_cache(search, reachable, &is_known_down, out, error));
    if (is_known_down || list_contains(search->unreachable, key.source)) return true;
    if (find_table(search, key, out, error)) return true;
    TRY(error_is_unreachable(error));
    *out = NULL;
    if (search->outage == NULL) TRY(search->outage = arena_copy(lookup->arena, error, sizeof *error, error));
    return list_push(lookup->arena, &search->unreachable, key.source, error) &&
           cache_put(lookup, reachable, cache_stamp(lookup->catalog, key.source), NULL, error);
}

static bool search_places(Search *search, Question question, CatalogRelation *out, Error *error) {
    const char *name = search->places.name;
    LIST_EACH (const Place, place, search->places.all) {
        bool is_rival = place_at >= search->places.first_rival;
        CacheKey key = {place->source, question, place->schema, name};
        const Table *table = NULL;
        if (place->source == NULL) {
            if (question == QUESTION_EXACT) TRY(views_find(search->lookup, name, &out->view, error));
            if (question == QUESTION_EXACT && out->view == NULL)
                TRY(partitioned_find(search->lookup, name, &table, error));
        } else if (question != QUESTION_FOLDED_SCHEMA || place->schema != NULL) {
            TRY(is_rival ? find_table_if_reachable(search, key, &table, error)
                         : find_table(search, key, &table, error));
        }
        if (table != NULL && out->table != NULL)
            return places_report_ambiguous(name, out->table->schema, table->schema, error);
        if (table != NULL) out->table = table;
        if (!is_rival && (out->table != NULL || out->view != NULL)) break;
    }
    return true;
}

static bool is_found(const CatalogRelation *relation) { return relation->table != NULL || relation->view != NULL; }

static bool search_in_both_cases(Search *search, CatalogRelation *out, Error *error) {
    TRY(search_places(search, QUESTION_EXACT, out, error));
    return is_found(out) ||
           search_places(search, search->is_quoted ? QUESTION_FOLDED_SCHEMA : QUESTION_FOLDED, out, error);
}

static bool run_search(const CatalogLookup *lookup, RelationName name, Search *search, CatalogRelation *out,
                       Error *error) {
    *search = (Search){lookup, .is_quoted = name.is_quoted, .trusts_absence = true};
    *out = (CatalogRelation){0};
    TRY(places_of_name(lookup, name.parts, &search->places, error) && search_in_both_cases(search, out, error));
    search->trusts_absence = false;
    if (!is_found(out) && search->has_trusted_absence) TRY(search_in_both_cases(search, out, error));
    if (is_found(out) || search->outage == NULL) return true;
    *error = *search->outage;
    return error_detail(error, "No other source has a relation \"%s\".", search->places.name);
}

bool catalog_find(const CatalogLookup *lookup, RelationName name, CatalogRelation *out, Error *error) {
    Search search;
    return run_search(lookup, name, &search, out, error);
}

static bool list_place(const CatalogLookup *lookup, const Place *place, List *out, Error *error) {
    List names = {0};
    if (place->source == NULL) {
        TRY(listing_own_relations(lookup, &names, error));
        LIST_EACH (const RelationEntry, each, names) TRY(list_push(lookup->arena, out, each->name, error));
        return true;
    }
    TRY(metadata_list_names(lookup->session, place->source, (NameFilter){.schema = place->schema}, lookup->arena,
                            &names, error));
    LIST_EACH (const RemoteName, each, names) TRY(list_push(lookup->arena, out, each->name, error));
    return true;
}

/* Writes "crm.orders", or "crm."Orders"" where only quotes would reach the table. */
static void suggest_name(const Place *place, const char *name, Buffer *hint) {
    buffer_printf(hint, "Perhaps you meant %s.", place->source != NULL ? place->source->name : CATALOG_OWN_SCHEMA);
    if (place->schema != NULL) buffer_printf(hint, "%s.", place->schema);
    if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\0') {
        buffer_append_string(hint, name);
    } else {
        buffer_append_quoted(hint, text_of(name), '"');
    }
    buffer_append_char(hint, '.');
}

static bool suggest_relation(const Search *search, Buffer *hint, Error *error) {
    Suggestion suggestion = {.wanted = search->places.name};
    const Place *best = NULL;
    LIST_EACH (const Place, place, search->places.all) {
        List names = {0};
        TRY(list_place(search->lookup, place, &names, error));
        LIST_EACH (const char, name, names) {
            if (suggestion_offer(&suggestion, name)) best = place;
        }
    }
    if (best != NULL) suggest_name(best, suggestion.best, hint);
    return true;
}

static bool suggest_source(const Search *search, Buffer *hint, Error *error) {
    List sources = {0};
    TRY(sources_list(search->lookup, false, &sources, error));
    Suggestion suggestion = {.wanted = search->places.qualifier};
    LIST_EACH (const Source, source, sources) suggestion_offer(&suggestion, source->name);
    buffer_printf(hint, "No source is named \"%s\".", search->places.qualifier);
    if (suggestion.best != NULL) buffer_printf(hint, " Perhaps you meant %s.", suggestion.best);
    return true;
}

bool catalog_resolve(const CatalogLookup *lookup, RelationName name, CatalogRelation *out, Error *error) {
    Search search;
    TRY(run_search(lookup, name, &search, out, error));
    if (is_found(out)) return true;
    Buffer written = {0}, hint = {0};
    LIST_EACH (const char, part, name.parts) buffer_printf(&written, "%s%s", part_at > 0 ? "." : "", part);
    bool lacks_source = search.places.qualifier != NULL && search.places.all.count == 0;
    bool has_hint = lacks_source ? suggest_source(&search, &hint, error) : suggest_relation(&search, &hint, error);
    error_write(error, 0, SQLSTATE_UNDEFINED_TABLE, "relation \"%.*s\" does not exist",
                TEXT_ARGS(buffer_text(&written)));
    if (has_hint) error_write_hint(error, "%.*s", TEXT_ARGS(buffer_text(&hint)));
    buffer_free(&written);
    buffer_free(&hint);
    return false;
}
