/* source/mirror.h: a source's option `mirror`: where a Trino source sees the same database. */
#pragma once

#include "base/arena.h"

#define MIRROR_OPTION "mirror"

typedef struct Mirror {
    const char *text; /* "cluster.catalog" or "cluster.catalog.schema" */
    const char *cluster, *catalog;
    const char *schema; /* stands for the source's default schema; NULL if the names are the same */
} Mirror;

/* Does not look for the cluster. */
MUST_CHECK const Mirror *mirror_parse(const char *text, Arena *arena, Error *error);
