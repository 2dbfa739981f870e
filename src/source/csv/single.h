/* source/csv/single.h: one file of a table, taken by itself. */
#pragma once

#include <sys/stat.h>

#include "source/file_sieve.h"

/* Whether the table's rows, or some of them, may be in files. */
bool table_is_in_files(const Table *table);

/* A text that differs once the file has changed, or anything that its values depend on. It does not open the file.
 * Sets NULL if the view has another version than the one in the file's place. */
MUST_CHECK bool csv_single_stamp(const Table *table, ScannedFile file, const Environment *environment, Arena *arena,
                                 struct stat *status, const char **out, Error *error);

/* A copy that lasts as long as the arena and the table. */
MUST_CHECK bool csv_single_keep(ScannedFile *file, Arena *arena, Error *error);

/* A table of the file's rows, with the columns that are in it. The file outlives it. */
MUST_CHECK const Table *csv_single_table(const Table *table, const ScannedFile *file, Arena *arena, Error *error);
