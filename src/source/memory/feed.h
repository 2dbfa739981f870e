/* source/memory/feed.h: a table through which a plan reads a spool that is filled anew for each run. */
#pragma once

#include "plan/table.h"
#include "source/memory/spool.h"

typedef struct RowFeed {
    Table table;
    List columns; /* of Column */
    Spool *rows;  /* of those columns; set for as long as a plan reads it */
} RowFeed;

/* It lasts as long as the arena. */
MUST_CHECK RowFeed *row_feed_create(List columns, Arena *arena, Error *error);

/* Whether it is the source of a feed's table, which the catalog knows nothing of. */
bool source_is_feed(const Source *source);
