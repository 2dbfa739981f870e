/* engine/partitions/commands.h: the statements that define partitioned tables and their partitions. */
#pragma once

#include "engine/commands/command.h"

/* CREATE TABLE with PARTITIONED BY or LOCATION. */
MUST_CHECK bool partitioned_table_create(Portal *portal, const AstCreateTable *ast, Error *error);

/* Leaves its data alone. */
MUST_CHECK bool partitioned_table_drop(Portal *portal, const Table *table, bool cascades, Error *error);

MUST_CHECK const Table *partitioned_table_find(const CatalogLookup *lookup, const AstRelation *name, Error *error);

/* Absolute, and without links or dots, so that it stays the same folder and compares as text. */
MUST_CHECK const char *partition_resolve_folder(const char *given, Arena *arena, Error *error);

CommandRun add_partition_run, drop_partition_run, recover_partitions_run;

CommandBind show_partitions_bind;
CommandRun show_partitions_run;
