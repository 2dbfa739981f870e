/* catalog/cache.h: the tables that have been named lately, and the names that were looked for in vain. */
#pragma once

#include "catalog/state.h"

/* What a cached answer is the answer to. */
typedef enum Question {
    QUESTION_EXACT,
    QUESTION_FOLDED_SCHEMA, /* the name is exact, but the schema's case may differ */
    QUESTION_FOLDED,
    QUESTION_REACHABLE, /* whether the source can be reached at all; only a "no" is kept */
    QUESTION_MIRRORED,  /* the schema is "catalog.schema" or "catalog", in a cluster */
} Question;

typedef struct CacheKey {
    Source *source;
    Question question;
    const char *schema; /* NULL for the default one */
    const char *name;
} CacheKey;

/* Taken before asking a source, so that an answer which a change overtakes is not kept. */
typedef struct CacheStamp {
    uint64_t catalog_version, schema_generation;
    int64_t expiry;
} CacheStamp;

CacheStamp cache_stamp(const Catalog *catalog, const Source *source);

/* `is_known` with a NULL table means that there was none. A table is pinned in the lookup's arena. */
MUST_CHECK bool cache_get(const CatalogLookup *lookup, CacheKey key, bool *is_known, const Table **out, Error *error);

/* `table` is NULL, or came from this cache. */
MUST_CHECK bool cache_put(const CatalogLookup *lookup, CacheKey key, CacheStamp stamp, const Table *table,
                          Error *error);

/* Asks the source for a table by its exact name, and keeps the answer. */
MUST_CHECK bool cache_load(const CatalogLookup *lookup, Source *source, const char *schema, const char *name,
                           const Table **out, Error *error);
