/* catalog/state.h: the inside of a Catalog, for this folder only.
 *
 * `mutex` is held briefly, and never across a call to a source. It may be taken inside a store transaction, so no
 * transaction may start while it is held. */
#pragma once

#include <pthread.h>

#include "catalog/catalog.h"
#include "catalog/store.h"

typedef struct Attachment {
    Source *source;
    int64_t stored_id; /* 0 unless it is in the store */
    bool is_builtin, is_implicit;
    struct Attachment *next;
} Attachment;

typedef struct TableCache {
    Map slots; /* by key */
    List all;
    Arena arena;
} TableCache;

typedef struct OidTable {
    Map by_name;
    List by_number;
    Arena arena;
} OidTable;

struct Catalog {
    Store *store;
    bool is_shared;        /* the store is a file, which others may change */
    int64_t store_version; /* as of the last sync; guarded by the store */
    _Atomic uint64_t version;
    Source *own_source; /* of the partitioned tables */

    pthread_mutex_t mutex; /* guards the rest */
    Attachment *attachments;
    TableCache cache;
    OidTable oids;
    Map file_sources; /* of Source, by the id of a partitioned table */
    Arena arena;      /* holds those */
};

static inline void catalog_changed(Catalog *catalog) { atomic_fetch_add(&catalog->version, 1); }

/* Takes in what others have written to the file. */
MUST_CHECK bool catalog_sync(Catalog *catalog, Error *error);

/* Makes the attachments match the store. Called in a transaction. */
MUST_CHECK bool sources_load(Catalog *catalog, Error *error);

/* Gives the stored sources the mirrors that the store has for them. Likewise. */
MUST_CHECK bool mirrors_load(Catalog *catalog, Error *error);

/* Of Source, pinned: those that are built in and implicit, or else those that are attached. Does not sync. */
MUST_CHECK bool sources_list(const CatalogLookup *lookup, bool wants_implicit, List *out, Error *error);

/* Does not sync. A name without capitals also finds the only source that has it in another case. */
MUST_CHECK bool sources_find(const CatalogLookup *lookup, Text name, Source **out, Error *error);

/* Fails for a stored source that could not be made. */
MUST_CHECK bool sources_check_usable(const Source *source, Error *error);

/* With the mutex held. */
bool sources_contain(const Catalog *catalog, const Source *source);

/* Sets NULL if there is none. */
MUST_CHECK bool views_find(const CatalogLookup *lookup, const char *name, const View **out, Error *error);

/* Appends a RelationEntry for each view and partitioned table, in order of name. */
MUST_CHECK bool listing_own_relations(const CatalogLookup *lookup, List *out, Error *error);

/* In a transaction. Fails with 42P07 if one of those has the name. */
MUST_CHECK bool views_check_name_is_free(Store *store, const char *name, Error *error);

/* In a transaction. Drops the views that need a `kind` of relation in public, or fails with 2BP01. */
MUST_CHECK bool views_drop_dependents(Store *store, const char *kind, const char *name, bool cascades, Error *error);

/* In a transaction, for what is dropped or detached: deletes its grants, and what extensions keep about it. Those of a
 * whole source include its tables'. */
MUST_CHECK bool target_forget(Store *store, QualifiedName target, Error *error);
MUST_CHECK bool extension_data_delete(Store *store, QualifiedName target, Error *error);

/* In a transaction. Fails with 42704. */
MUST_CHECK bool users_require(Store *store, const char *name, Error *error);

/* As store_write, and notes the change. */
MUST_CHECK bool catalog_write(Catalog *catalog, StoreWork *work, void *context, Error *error);

/* Whether it could have been written without quotes, as far as its case shows. */
bool name_is_lower_case(Text name);
