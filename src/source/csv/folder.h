/* source/csv/folder.h: which tables a path holds. A name is only ever looked up here, and never made into a path. */
#pragma once

#include "base/list.h"

typedef struct CsvFile {
    const char *table, *path;
} CsvFile;

/* Whether it names a .csv or .tsv file, gzipped or not, or an existing folder. */
bool csv_folder_claims(const char *path);

/* Of CsvFile: the file itself, or those in the folder. A link that leads out of the folder is left out. */
MUST_CHECK bool csv_folder_list(const char *path, Arena *arena, List *out, Error *error);
