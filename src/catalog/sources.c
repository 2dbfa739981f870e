/* catalog/sources.c: the list of attached sources. */
#include "base/memory.h"
#include "base/suggest.h"
#include "base/utf8.h"
#include "catalog/state.h"
#include "source/driver.h"
#include "source/pool.h"

enum { LONGEST_NAME = 63 };

bool name_is_lower_case(Text name) {
    for (size_t i = 0; i < name.length; i++) {
        if (ascii_lower(name.data[i]) != name.data[i]) return false;
    }
    return true;
}

/* The link to the attachment of that name; or the list's end, which holds NULL. With the mutex held. */
static Attachment **find_link(Catalog *catalog, const char *name) {
    Attachment **link = &catalog->attachments;
    while (*link != NULL && !string_equal((*link)->source->name, name)) link = &(*link)->next;
    return link;
}

/* A copy, whose source may only be compared; zeroed if there is none. */
static Attachment peek(Catalog *catalog, const char *name) {
    pthread_mutex_lock(&catalog->mutex);
    const Attachment *found = *find_link(catalog, name);
    Attachment copy = found != NULL ? *found : (Attachment){0};
    pthread_mutex_unlock(&catalog->mutex);
    return copy;
}

bool sources_contain(const Catalog *catalog, const Source *source) {
    for (const Attachment *attachment = catalog->attachments; attachment != NULL; attachment = attachment->next) {
        if (attachment->source == source) return true;
    }
    return false;
}

static bool name_in_use(const char *name, Error *error) {
    return error_set(error, SQLSTATE_DUPLICATE_OBJECT, "source \"%s\" already exists", name);
}

/* Retains the source. */
static bool add_attachment(Catalog *catalog, Attachment attachment, Error *error) {
    Attachment *added = memory_alloc(1, sizeof *added, error);
    TRY(added);
    *added = attachment;
    pthread_mutex_lock(&catalog->mutex);
    Attachment **link = find_link(catalog, attachment.source->name);
    bool is_free = *link == NULL;
    if (is_free) {
        *link = added;
        source_retain(added->source);
    }
    pthread_mutex_unlock(&catalog->mutex);
    if (is_free) {
        catalog_changed(catalog);
        return true;
    }
    free(added);
    return name_in_use(attachment.source->name, error);
}

static void remove_attachment(Catalog *catalog, const Source *source) {
    pthread_mutex_lock(&catalog->mutex);
    Attachment **link = &catalog->attachments;
    while (*link != NULL && (*link)->source != source) link = &(*link)->next;
    Attachment *removed = *link;
    if (removed != NULL) *link = removed->next;
    pthread_mutex_unlock(&catalog->mutex);
    if (removed == NULL) return;
    catalog_invalidate(catalog, removed->source, NULL);
    pool_retire(removed->source->pool); /* a cached plan may keep the source for a long time yet */
    source_release(removed->source);
    free(removed);
}

bool catalog_add_builtin(Catalog *catalog, Source *source, bool is_implicit, Error *error) {
    return add_attachment(catalog, (Attachment){source, .is_builtin = true, .is_implicit = is_implicit}, error);
}

/* ---- Loading from the store ---- */

static bool report_unusable(const Source *source, Error *error) {
    return error_set(error, SQLSTATE_UNABLE_TO_CONNECT, "source \"%s\" cannot be used: %s", source->name,
                     (const char *)source->context);
}

static bool unusable_list_names(SourceConnection *connection, NameFilter filter, Arena *arena, List *out,
                                Error *error) {
    return report_unusable(connection->source, error);
}

static bool unusable_describe(SourceConnection *connection, const char *schema, const char *name, Arena *arena,
                              Table *out, Error *error) {
    return report_unusable(connection->source, error);
}

bool sources_check_usable(const Source *source, Error *error) {
    return source->ops->describe != unusable_describe || report_unusable(source, error);
}

/* Stands in for a stored source that cannot be made, say because its dialect file is gone. Using it says why, and it
 * can be detached. */
static Source *make_unusable(const char *name, Error *cause) {
    static const SourceOps ops = {.kind = "unusable", .list_names = unusable_list_names, .describe = unusable_describe};
    Source *source = source_create_builtin(name, &ops, NULL, cause);
    TRY(source);
    source->context = arena_strdup(&source->arena, cause->message, cause);
    if (source->context != NULL) return source;
    source_release(source);
    return NULL;
}

typedef struct StoredSource {
    const char *id, *name, *uri;
} StoredSource;

static int64_t stored_id(const StoredSource *stored) { return strtoll(stored->id, NULL, 10); }

static bool load_source(Catalog *catalog, const StoredSource *stored, Arena *scratch, Error *error) {
    List rows = {0}, options = {0};
    TRY(store_query(catalog->store, "SELECT name, value FROM source_options WHERE source = ?1",
                    STORE_ARGUMENTS(stored->name), scratch, &rows, error));
    LIST_EACH (const char *, row, rows) {
        SourceOption option = {row[0], row[1]};
        TRY(list_push_made(scratch, &options, arena_copy(scratch, &option, sizeof option, error), error));
    }
    Source *source = source_create(stored->name, stored->uri, options, error);
    if (source == NULL && !error_is(error, SQLSTATE_OUT_OF_MEMORY)) source = make_unusable(stored->name, error);
    bool added = source != NULL && add_attachment(catalog, (Attachment){source, stored_id(stored)}, error);
    source_release(source);
    return added;
}

/* An attachment whose row has left the store. */
static const Source *find_stale(Catalog *catalog, List stored_sources) {
    const Source *stale = NULL;
    pthread_mutex_lock(&catalog->mutex);
    for (const Attachment *each = catalog->attachments; each != NULL && stale == NULL; each = each->next) {
        bool is_current = each->stored_id == 0;
        LIST_EACH (const StoredSource, stored, stored_sources)
            is_current = is_current || stored_id(stored) == each->stored_id;
        if (!is_current) stale = each->source;
    }
    pthread_mutex_unlock(&catalog->mutex);
    return stale;
}

bool sources_load(Catalog *catalog, Error *error) {
    Arena *scratch = store_scratch(catalog->store);
    List rows = {0}, all = {0};
    TRY(store_query(catalog->store, "SELECT id, name, uri FROM sources ORDER BY id", NULL, scratch, &rows, error));
    LIST_EACH (const char *, row, rows) {
        StoredSource stored = {row[0], row[1], row[2]};
        TRY(list_push_made(scratch, &all, arena_copy(scratch, &stored, sizeof stored, error), error));
    }
    for (const Source *stale; (stale = find_stale(catalog, all)) != NULL;) remove_attachment(catalog, stale);
    /* A source of this run keeps its name, though another process stores one like it. */
    LIST_EACH (const StoredSource, stored, all) {
        if (peek(catalog, stored->name).source == NULL) TRY(load_source(catalog, stored, scratch, error));
    }
    return mirrors_load(catalog, error);
}

/* ---- ATTACH and DETACH ---- */

static bool check_name(const char *name, Error *error) {
    Text text = text_of(name);
    TRY(utf8_validate(text, error));
    if (text.length == 0 || text.length > LONGEST_NAME || strchr(name, '.') != NULL) {
        error_write(error, 0, SQLSTATE_INVALID_NAME, "invalid source name \"%s\"", name);
        return error_hint(error, "A source's name has 1 to %d bytes and no dot.", LONGEST_NAME);
    }
    if (text_is_folded(text, CATALOG_DATABASE) || text_is_folded(text, CATALOG_OWN_SCHEMA) ||
        text_is_folded(text, "information_schema") || text_is_folded(text_slice(text, 0, MIN(text.length, 3)), "pg_")) {
        error_write(error, 0, SQLSTATE_RESERVED_NAME, "source name \"%s\" is reserved", name);
        return error_hint(error, "Give the source a name other than weir, public, information_schema and pg_*.");
    }
    return true;
}

typedef struct Change {
    Catalog *catalog;
    const char *name;
    Attachment attachment;
} Change;

static bool insert_source(Store *store, void *context, Error *error) {
    Change *change = context;
    const Source *source = change->attachment.source;
    TRY(sources_load(change->catalog, error));
    if (peek(change->catalog, source->name).source != NULL) return name_in_use(source->name, error);
    List ids = {0};
    TRY(store_query_strings(store, "INSERT INTO sources (name, uri) VALUES (?1, ?2) RETURNING id",
                            STORE_ARGUMENTS(source->name, source->uri), store_scratch(store), &ids, error));
    LIST_EACH (const SourceOption, option, source->options) {
        TRY(store_run(store, "INSERT INTO source_options VALUES (?1, ?2, ?3)",
                      STORE_ARGUMENTS(source->name, option->name, option->value), error));
    }
    /* Inside the transaction, so that no other thread can load the new row first. */
    change->attachment.stored_id = strtoll(ids.items[0], NULL, 10);
    return add_attachment(change->catalog, change->attachment, error);
}

bool catalog_attach(Catalog *catalog, const char *name, const char *uri, List options, bool is_stored, Error *error) {
    TRY(check_name(name, error));
    Source *source = source_create(name, uri, options, error);
    TRY(source);
    Change change = {catalog, name, {source}};
    bool attached = source_probe(source, error) &&
                    (is_stored ? store_write(catalog->store, insert_source, &change, error)
                               : catalog_sync(catalog, error) && add_attachment(catalog, change.attachment, error));
    if (!attached) remove_attachment(catalog, source);
    source_release(source);
    return attached;
}

static bool delete_source(Store *store, void *context, Error *error) {
    const Change *change = context;
    TRY(target_forget(store, (QualifiedName){change->name, ""}, error));
    return change->attachment.stored_id == 0 ||
           store_run(store, "DELETE FROM sources WHERE name = ?1", &change->name, error);
}

static bool reload(Store *store, void *catalog, Error *error) { return sources_load(catalog, error); }

static bool no_such_source(const CatalogLookup *lookup, const char *name, Error *error) {
    List sources = {0};
    TRY(sources_list(lookup, false, &sources, error));
    Suggestion suggestion = {.wanted = name};
    LIST_EACH (const Source, source, sources) suggestion_offer(&suggestion, source->name);
    error_write(error, 0, SQLSTATE_UNDEFINED_OBJECT, "source \"%s\" does not exist", name);
    if (suggestion.best != NULL) error_write_hint(error, "Perhaps you meant \"%s\".", suggestion.best);
    return false;
}

bool catalog_require_source(const CatalogLookup *lookup, const char *name, Source **out, Error *error) {
    TRY(catalog_find_source(lookup, name, out, error));
    Attachment attachment = *out != NULL ? peek(lookup->catalog, (*out)->name) : (Attachment){0};
    return (attachment.source != NULL && !attachment.is_builtin) || no_such_source(lookup, name, error);
}

static bool detach(Catalog *catalog, const Source *source, Error *error) {
    TRY(store_write(catalog->store, delete_source, &(Change){catalog, source->name, peek(catalog, source->name)},
                    error));
    remove_attachment(catalog, source);
    return store_read(catalog->store, reload, catalog, error); /* it may have hidden a stored one */
}

bool catalog_detach(Catalog *catalog, const char *name, Error *error) {
    Arena arena = {0};
    Source *source;
    bool detached = catalog_require_source(&(CatalogLookup){catalog, .arena = &arena}, name, &source, error) &&
                    detach(catalog, source, error);
    arena_free(&arena);
    return detached;
}

/* ---- Lookups ---- */

bool sources_list(const CatalogLookup *lookup, bool wants_implicit, List *out, Error *error) {
    bool listed = true;
    pthread_mutex_lock(&lookup->catalog->mutex);
    for (const Attachment *each = lookup->catalog->attachments; each != NULL && listed; each = each->next) {
        if (wants_implicit ? !each->is_implicit : each->is_builtin) continue;
        listed = source_pin(each->source, lookup->arena, error) && list_push(lookup->arena, out, each->source, error);
    }
    pthread_mutex_unlock(&lookup->catalog->mutex);
    return listed;
}

bool sources_find(const CatalogLookup *lookup, Text name, Source **out, Error *error) {
    Source *exact = NULL, *folded = NULL;
    size_t folded_count = 0;
    pthread_mutex_lock(&lookup->catalog->mutex);
    for (const Attachment *each = lookup->catalog->attachments; each != NULL; each = each->next) {
        if (text_is(name, each->source->name)) exact = each->source;
        if (text_is_folded(name, each->source->name) && folded_count++ == 0) folded = each->source;
    }
    *out = exact == NULL && folded_count == 1 && name_is_lower_case(name) ? folded : exact;
    bool pinned = *out == NULL || source_pin(*out, lookup->arena, error);
    pthread_mutex_unlock(&lookup->catalog->mutex);
    return pinned;
}

bool catalog_list_sources(const CatalogLookup *lookup, List *out, Error *error) {
    return catalog_sync(lookup->catalog, error) && sources_list(lookup, false, out, error);
}

bool catalog_find_source(const CatalogLookup *lookup, const char *name, Source **out, Error *error) {
    return catalog_sync(lookup->catalog, error) && sources_find(lookup, text_of(name), out, error);
}
