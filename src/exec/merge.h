/* exec/merge.h: reads several sorted spools as one. Of rows that tie, those of the earlier spool come first. */
#pragma once

#include "exec/sorter.h"
#include "source/memory/spool.h"

typedef struct Merge Merge;

/* `output` has room for a batch of the spools' columns. Freed with the arena. */
MUST_CHECK Merge *merge_open(List spools, SortOrder order, BatchBuffer *output, Arena *arena, Error *error);

/* The next rows, without gaps, which last until the next call; none at the end. */
MUST_CHECK bool merge_next(Merge *merge, Batch *out, Error *error);
