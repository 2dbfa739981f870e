/* catalog/places.h: the schemas in which a name is looked for. */
#pragma once

#include "catalog/state.h"
#include "source/driver.h"

typedef struct Place {
    Source *source;     /* NULL for Weir's own schema, which holds the views */
    const char *schema; /* in the source; NULL for its default one */
} Place;

typedef struct Places {
    List all;              /* of Place, in order */
    size_t first_rival;    /* those from here on rank alike, so a name must be in only one of them */
    const char *name;      /* without its qualifiers */
    const char *qualifier; /* the first that names a schema, or NULL */
} Places;

/* Sets NULL if no source has that name. */
MUST_CHECK bool place_of_schema(const CatalogLookup *lookup, const char *schema, Place **out, Error *error);

/* Where a dotted name's qualifiers point, or else the search path. Syncs the catalog. */
MUST_CHECK bool places_of_name(const CatalogLookup *lookup, List parts, Places *out, Error *error);

/* The table or index that `filter` means: the exact match, or else the only one that differs in case alone. A name's
 * case may differ only if it `folds`. Sets NULL if there is none. */
MUST_CHECK bool place_match_name(const CatalogLookup *lookup, Source *source, NameFilter filter, bool folds,
                                 const RemoteName **out, Error *error);

/* Whether a failure means that a source is out of reach for now. */
bool error_is_unreachable(const Error *error);

/* Fails with 42P09. */
bool places_report_ambiguous(const char *name, const char *first_schema, const char *second_schema, Error *error);
