/* catalog/extensions.h: which extensions a catalog wants loaded, and the data that they keep in it. */
#pragma once

#include "catalog/catalog.h"

typedef struct StoredExtension {
    const char *name;
    const char *target; /* the name again, or an absolute path */
} StoredExtension;

/* Of StoredExtension, in the order of loading. */
MUST_CHECK bool catalog_list_extensions(Catalog *catalog, Arena *arena, List *out, Error *error);

/* One of the same name keeps its place. */
MUST_CHECK bool catalog_add_extension(Catalog *catalog, StoredExtension extension, Error *error);
MUST_CHECK bool catalog_remove_extension(Catalog *catalog, const char *name, bool with_data, Error *error);

/* Makes every plan stale, for a change that is not stored. */
void catalog_touch(Catalog *catalog);

typedef struct ExtensionEntry {
    QualifiedName table; /* both empty for none */
    const char *key, *value;
} ExtensionEntry;

/* Sets the value of the entry with this table and key, or NULL. */
MUST_CHECK bool catalog_get_entry(Catalog *catalog, const char *extension, ExtensionEntry *entry, Arena *arena,
                                  Error *error);

/* Of ExtensionEntry: those whose keys start with this one's, of its table or, if it has none, of any. */
MUST_CHECK bool catalog_list_entries(Catalog *catalog, const char *extension, ExtensionEntry like, Arena *arena,
                                     List *out, Error *error);

/* Writes all of a List of ExtensionEntry, or none. A NULL value removes one. */
MUST_CHECK bool catalog_put_entries(Catalog *catalog, const char *extension, List entries, Error *error);
