/* source/memory/spool.h: rows put aside to be read in order. Beyond a few megabytes they go to a temporary file, which
 * has no name, and so cannot outlive the process. */
#pragma once

#include "base/list.h"
#include "base/temp_file.h"
#include "types/batch.h"

typedef struct Spool Spool;
typedef struct SpoolReader SpoolReader;

/* For rows of a List of Column. It is freed with the arena. */
MUST_CHECK Spool *spool_create(List columns, Arena *arena, Error *error);

/* One that keeps nothing in memory but the block that it is filling, and shares a file which outlives it. */
MUST_CHECK Spool *spool_create_in(TempFile *file, const Vector *like, size_t column_count, size_t block_bytes,
                                  Arena *arena, Error *error);

/* Before the first row: counts its memory and its file against a budget that outlives it. */
void spool_charge(Spool *spool, Budget *budget);

/* Sends rows to the file sooner than it would. */
void spool_limit_memory(Spool *spool, size_t bytes);

/* The bytes that its rows take, in memory and in the file. */
uint64_t spool_size(const Spool *spool);

/* Frees what only the adding of rows needs. spool_open does so too. */
MUST_CHECK bool spool_finish(Spool *spool, Error *error);

MUST_CHECK bool spool_add_row(Spool *spool, const Value *row, Error *error);
MUST_CHECK bool spool_add_batch(Spool *spool, const Batch *rows, Error *error);

/* After the last row is added. There may be several, each freed with its arena. */
MUST_CHECK SpoolReader *spool_open(Spool *spool, Arena *arena, Error *error);

void spool_rewind(SpoolReader *reader);

/* The next rows, without gaps, which last until the next call. A batch without rows is the end. */
MUST_CHECK bool spool_read(SpoolReader *reader, Batch *out, Error *error);
