/* engine/offload/mirror.h: makes a query read its tables through the cluster that mirrors their sources. */
#pragma once

#include "catalog/catalog.h"

/* The caller sets the first two. */
typedef struct Relocation {
    Builder *builder;
    const CatalogLookup *lookup;
    Source *cluster;    /* NULL unless all the query's sources have the same one */
    size_t moved;       /* scans */
    const char *reason; /* why there is no cluster, or why the last scan to stay direct did; or NULL */
} Relocation;

/* Changes a bound query that nothing else shares. A table stays direct unless the cluster has it, and has exactly the
 * values of each column that is read. Asks the cluster for the tables that are not in the catalog's cache. */
MUST_CHECK bool mirror_relocate(Relocation *relocation, Query *query);
