#include "catalog/cache.h"

#include "base/memory.h"
#include "source/metadata.h"

/* Misspelt names add slots without end, so a full cache starts again. */
enum { MOST_SLOTS = 100000 };

typedef struct CachedTable {
    Table table; /* first, so that a Table leads back here; it retains its source */
    CacheStamp stamp;
    atomic_size_t references;
    atomic_bool is_forgotten;
    Arena arena;
} CachedTable;

typedef struct Slot {
    const Source *source; /* NULL once it is forgotten */
    const char *name;
    CachedTable *table;
    CacheStamp stamp;
} Slot;

static void release_table(void *object) {
    CachedTable *cached = object;
    if (cached == NULL || atomic_fetch_sub(&cached->references, 1) > 1) return;
    source_release(cached->table.source);
    arena_free(&cached->arena);
    free(cached);
}

static CachedTable *retain_table(const Table *table) {
    CachedTable *cached = (CachedTable *)table;
    if (cached != NULL) atomic_fetch_add(&cached->references, 1);
    return cached;
}

CacheStamp cache_stamp(const Catalog *catalog, const Source *source) {
    return (CacheStamp){atomic_load(&catalog->version), atomic_load(&source->schema_generation),
                        clock_monotonic() + source->settings.metadata_ttl * 1000};
}

static bool is_fresh(CacheStamp stamp, const Source *source) {
    return stamp.schema_generation == atomic_load(&source->schema_generation) && clock_monotonic() < stamp.expiry;
}

bool catalog_table_is_current(const Table *table) {
    if (table->partitioning != NULL) return true; /* it is not cached, and changes only with the catalog's version */
    const CachedTable *cached = (const CachedTable *)table;
    return !atomic_load(&cached->is_forgotten) && is_fresh(cached->stamp, table->source);
}

static void empty_slot(Slot *slot) {
    if (slot->table != NULL) atomic_store(&slot->table->is_forgotten, true);
    release_table(slot->table);
    slot->table = NULL;
    slot->source = NULL;
}

/* With the mutex held. */
static void forget(TableCache *cache, const Source *source, const char *table) {
    LIST_EACH (Slot, slot, cache->all) {
        if (source == NULL || (slot->source == source && (table == NULL || string_equal_folded(slot->name, table)))) {
            empty_slot(slot);
        }
    }
    if (source != NULL) return;
    arena_free(&cache->arena);
    *cache = (TableCache){0};
}

void catalog_invalidate(Catalog *catalog, Source *source, const char *table) {
    pthread_mutex_lock(&catalog->mutex);
    catalog_changed(catalog);
    forget(&catalog->cache, source, table);
    pthread_mutex_unlock(&catalog->mutex);
}

/* The name comes first, with its NUL, so that a slot can point to it. */
static bool write_key(CacheKey key, Buffer *out, Error *error) {
    buffer_append(out, key.name, strlen(key.name) + 1);
    buffer_append(out, &(uintptr_t){(uintptr_t)key.source}, sizeof(uintptr_t));
    buffer_append_char(out, (char)key.question);
    if (key.schema != NULL) buffer_append(out, key.schema, strlen(key.schema) + 1);
    return buffer_check(out, error);
}

bool cache_get(const CatalogLookup *lookup, CacheKey key, bool *is_known, const Table **out, Error *error) {
    Catalog *catalog = lookup->catalog;
    *is_known = false;
    *out = NULL;
    if (metadata_is_private(lookup->session, key.source)) return true;
    Buffer bytes = {0};
    bool written = write_key(key, &bytes, error);
    pthread_mutex_lock(&catalog->mutex);
    const Slot *slot = written ? map_get(&catalog->cache.slots, buffer_text(&bytes)) : NULL;
    *is_known = slot != NULL && slot->source != NULL && is_fresh(slot->stamp, key.source) &&
                (slot->table == NULL || catalog_table_is_current(&slot->table->table));
    CachedTable *cached = *is_known && slot->table != NULL ? retain_table(&slot->table->table) : NULL;
    pthread_mutex_unlock(&catalog->mutex);
    buffer_free(&bytes);
    *out = cached != NULL ? &cached->table : NULL;
    return written && (cached == NULL || arena_defer(lookup->arena, release_table, cached, error));
}

static Slot *find_or_add_slot(TableCache *cache, Text key, Error *error) {
    Slot *slot = map_get(&cache->slots, key);
    if (slot != NULL) return slot;
    if (cache->all.count >= MOST_SLOTS) forget(cache, NULL, NULL);
    TRY(arena_copy_text(&cache->arena, key, &key, error));
    TRY(slot = arena_alloc(&cache->arena, sizeof *slot, error));
    slot->name = key.data;
    TRY(list_push(&cache->arena, &cache->all, slot, error) && map_put(&cache->arena, &cache->slots, key, slot, error));
    return slot;
}

/* With the mutex held. */
static bool fill_slot(const CatalogLookup *lookup, const Source *source, Text key, CacheStamp stamp, const Table *table,
                      Error *error) {
    Catalog *catalog = lookup->catalog;
    if (stamp.catalog_version != atomic_load(&catalog->version) || !sources_contain(catalog, source) ||
        metadata_is_private(lookup->session, source)) {
        if (table != NULL) atomic_store(&((CachedTable *)table)->is_forgotten, true);
        return true;
    }
    Slot *slot = find_or_add_slot(&catalog->cache, key, error);
    TRY(slot);
    if (slot->table != (const CachedTable *)table) {
        empty_slot(slot);
        slot->table = retain_table(table);
    }
    slot->source = source;
    slot->stamp = stamp;
    return true;
}

bool cache_put(const CatalogLookup *lookup, CacheKey key, CacheStamp stamp, const Table *table, Error *error) {
    Catalog *catalog = lookup->catalog;
    if (table == NULL && key.source->pool == NULL) return true; /* asking again is cheap */
    Buffer bytes = {0};
    bool kept = write_key(key, &bytes, error);
    pthread_mutex_lock(&catalog->mutex);
    kept = kept && fill_slot(lookup, key.source, buffer_text(&bytes), stamp, table, error);
    pthread_mutex_unlock(&catalog->mutex);
    buffer_free(&bytes);
    return kept;
}

/* One to be described, which the lookup's arena pins. */
static CachedTable *make_table(const CatalogLookup *lookup, Source *source, Error *error) {
    CachedTable *cached = memory_alloc(1, sizeof *cached, error);
    TRY(cached);
    cached->table.source = source_retain(source);
    atomic_init(&cached->references, 1);
    cached->stamp = cache_stamp(lookup->catalog, source);
    return arena_defer(lookup->arena, release_table, cached, error) ? cached : NULL;
}

bool cache_load(const CatalogLookup *lookup, Source *source, const char *schema, const char *name, const Table **out,
                Error *error) {
    CachedTable *cached = make_table(lookup, source, error);
    TRY(cached);
    Table *table = &cached->table;
    TRY(metadata_describe(lookup->session, source, schema, name, &cached->arena, table, error));
    *out = table->name != NULL ? table : NULL;
    if (*out != NULL && table->oid == 0) {
        TRY(catalog_oid(lookup->catalog, OBJECT_RELATION, (QualifiedName){table->schema, table->name}, &table->oid,
                        error));
    }
    return cache_put(lookup, (CacheKey){source, QUESTION_EXACT, schema, name}, cached->stamp, *out, error);
}

bool catalog_find_mirrored(const CatalogLookup *lookup, Source *cluster, const char *catalog, const char *schema,
                           const char *name, const Table **out, Error *error) {
    CacheKey key = {cluster, QUESTION_MIRRORED,
                    schema != NULL ? arena_printf(lookup->arena, error, "%s.%s", catalog, schema) : catalog, name};
    bool is_known = false;
    TRY(key.schema && cache_get(lookup, key, &is_known, out, error));
    if (is_known) return true;
    CachedTable *cached = make_table(lookup, cluster, error);
    TRY(cached &&
        metadata_describe_in(lookup->session, cluster, catalog, schema, name, &cached->arena, &cached->table, error));
    *out = cached->table.name != NULL ? &cached->table : NULL;
    return cache_put(lookup, key, cached->stamp, *out, error);
}
