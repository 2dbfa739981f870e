/* catalog/mirrors.c: changes which cluster mirrors a source.
 *
 * The Source itself stays, so that the transactions that hold it keep their connections. */
#include "catalog/state.h"
#include "source/driver.h"

/* An earlier mirror may still be in use, so all last as long as the source. */
static bool publish(Catalog *catalog, Source *source, const char *text, Error *error) {
    const Mirror *old = source->mirror;
    if (old == NULL ? text == NULL : text != NULL && string_equal(old->text, text)) return true;
    pthread_mutex_lock(&catalog->mutex);
    const Mirror *mirror = text != NULL ? mirror_parse(text, &source->mirror_arena, error) : NULL;
    bool is_made = text == NULL || mirror != NULL;
    if (is_made) source->mirror = mirror;
    pthread_mutex_unlock(&catalog->mutex);
    catalog_changed(catalog);
    return is_made;
}

/* NULL if it is built in, or attached for this run only. */
static const char *stored_name(Catalog *catalog, const Source *source) {
    pthread_mutex_lock(&catalog->mutex);
    const Attachment *attachment = catalog->attachments;
    while (attachment != NULL && attachment->source != source) attachment = attachment->next;
    bool is_stored = attachment != NULL && attachment->stored_id != 0;
    pthread_mutex_unlock(&catalog->mutex);
    return is_stored ? source->name : NULL;
}

bool mirrors_load(Catalog *catalog, Error *error) {
    Arena *scratch = store_scratch(catalog->store);
    List sources = {0};
    TRY(sources_list(&(CatalogLookup){.catalog = catalog, .arena = scratch}, false, &sources, error));
    LIST_EACH (Source, source, sources) {
        if (stored_name(catalog, source) == NULL || source->uri[0] == '\0') continue;
        List values = {0};
        TRY(store_query_strings(catalog->store, "SELECT value FROM source_options WHERE source = ?1 AND name = ?2",
                                STORE_ARGUMENTS(source->name, MIRROR_OPTION), scratch, &values, error));
        TRY(publish(catalog, source, values.count > 0 ? values.items[0] : NULL, error));
    }
    return true;
}

typedef struct Change {
    Catalog *catalog;
    Source *source;
    const char *text;
} Change;

static bool write_mirror(Store *store, void *context, Error *error) {
    const Change *change = context;
    const char *name = stored_name(change->catalog, change->source);
    if (name != NULL) {
        TRY(store_run(store,
                      change->text != NULL ? "REPLACE INTO source_options VALUES (?1, ?2, ?3)"
                                           : "DELETE FROM source_options WHERE source = ?1 AND name = ?2",
                      STORE_ARGUMENTS(name, MIRROR_OPTION, change->text), error));
    }
    return publish(change->catalog, change->source, change->text, error);
}

static bool check_cluster(const CatalogLookup *lookup, const Source *source, const char *text, Error *error) {
    const Mirror *mirror = mirror_parse(text, lookup->arena, error);
    Source *cluster = NULL;
    TRY(mirror && catalog_require_source(lookup, mirror->cluster, &cluster, error));
    if (cluster->ops->describe_in == NULL)
        return error_set(error, SQLSTATE_WRONG_OBJECT_TYPE, "source \"%s\" is not a Trino source", cluster->name);
    return cluster != source ||
           error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "source \"%s\" cannot mirror itself", source->name);
}

bool catalog_set_mirror(const CatalogLookup *lookup, const char *name, const char *text, Error *error) {
    Change change = {lookup->catalog, .text = text};
    TRY(catalog_require_source(lookup, name, &change.source, error));
    if (text != NULL) TRY(check_cluster(lookup, change.source, text, error));
    return store_write(lookup->catalog->store, write_mirror, &change, error);
}
