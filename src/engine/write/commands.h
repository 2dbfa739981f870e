/* engine/write/commands.h: the statements that change rows or tables. */
#pragma once

#include "engine/commands/command.h"
#include "source/memory/feed.h"

/* change.c: INSERT, UPDATE, DELETE and MERGE */
CommandBind change_bind;
CommandRun change_run;

/* copy_from.c */
CommandRun copy_from_run;

/* create_table.c: CREATE TABLE [AS] and CACHE TABLE */
CommandBind create_table_bind;
CommandRun create_table_run;

/* drop_table.c: DROP TABLE, UNCACHE TABLE and TRUNCATE */
CommandRun drop_table_run, uncache_table_run, truncate_run;

/* Adds the rows of a COPY FROM to a feed, rather than to a source's table. */
MUST_CHECK bool copy_from_to_feed(Portal *portal, const AstCopy *ast, const CopyChannel *channel, RowFeed *feed,
                                  uint64_t *count, Error *error);
