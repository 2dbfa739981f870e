/* catalog/catalog.c: opens and closes a catalog, and keeps it in step with its file. */
#include "base/memory.h"
#include "catalog/cache.h"
#include "catalog/partitions/folders.h"

Catalog *catalog_open(const char *path, Error *error) {
    Catalog *catalog = memory_alloc(1, sizeof *catalog, error);
    TRY(catalog);
    pthread_mutex_init(&catalog->mutex, NULL);
    catalog->is_shared = path != NULL;
    catalog->store_version = -1;
    catalog->own_source = source_create_builtin(CATALOG_OWN_SCHEMA, &partitioned_ops, NULL, error);
    if (catalog->own_source != NULL) catalog->store = store_open(path, error);
    if (catalog->store != NULL && catalog_sync(catalog, error)) return catalog;
    catalog_close(catalog);
    return NULL;
}

void catalog_close(Catalog *catalog) {
    if (catalog == NULL) return;
    catalog_invalidate(catalog, NULL, NULL);
    while (catalog->attachments != NULL) {
        Attachment *attachment = catalog->attachments;
        catalog->attachments = attachment->next;
        source_release(attachment->source);
        free(attachment);
    }
    arena_free(&catalog->oids.arena);
    arena_free(&catalog->arena);
    source_release(catalog->own_source);
    store_close(catalog->store);
    pthread_mutex_destroy(&catalog->mutex);
    free(catalog);
}

static bool sync_if_changed(Store *store, void *context, Error *error) {
    Catalog *catalog = context;
    int64_t version;
    TRY(store_foreign_version(store, &version, error));
    if (version == catalog->store_version) return true;
    catalog_changed(catalog);
    TRY(sources_load(catalog, error));
    catalog->store_version = version;
    return true;
}

bool catalog_sync(Catalog *catalog, Error *error) {
    return !catalog->is_shared || store_read(catalog->store, sync_if_changed, catalog, error);
}

bool catalog_write(Catalog *catalog, StoreWork *work, void *context, Error *error) {
    TRY(store_write(catalog->store, work, context, error));
    catalog_changed(catalog);
    return true;
}

uint64_t catalog_known_version(Catalog *catalog) { return atomic_load(&catalog->version); }

uint64_t catalog_version(Catalog *catalog) {
    /* After a failure no plan can be trusted, and the next lookup reports it. */
    Error ignored;
    if (!catalog_sync(catalog, &ignored)) catalog_changed(catalog);
    return catalog_known_version(catalog);
}
