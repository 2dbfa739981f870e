/* source/csv/folder.h: which tables a path holds. A table that exists is looked up here, and never made into a path. */
#pragma once

#include "source/files/view.h"

typedef struct CsvFile {
    const char *table, *path;
} CsvFile;

/* Whether it names a .csv or .tsv file, gzipped or not, or an existing folder. */
bool csv_folder_claims(const char *path);

/* Of CsvFile: the file itself, or those in the folder. */
MUST_CHECK bool csv_folder_list(FileView *view, const char *path, Arena *arena, List *out, Error *error);

/* The paths of the files that hold a partition's rows, in order. A folder that is missing is 58P01. */
MUST_CHECK bool csv_folder_parts(FileView *view, const char *folder, Arena *arena, List *out, Error *error);
