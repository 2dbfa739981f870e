/* source/csv/csv.h: the driver for CSV files. A file is a table, and a folder is a schema of them. */
#pragma once

#include "source/csv/table.h"
#include "source/driver.h"
#include "source/files/view.h"
#include "source/write.h"

extern const SourceOps csv_ops;

const CsvOptions *csv_options_of(const Source *source);

/* What the scope's query sees of the files that are written through a csv source: one state for all its scans, with the
 * changes of its own transaction. The caller releases it. */
MUST_CHECK FileView *csv_view(SourceScope *scope, Source *source, Error *error);

/* Where one of a source's own tables is, and how to read or write it. */
typedef struct CsvPlace {
    const char *path;
    CsvTable table;
} CsvPlace;

/* Both are for a write. The second is for a table to be created or dropped, so the source must be a folder. */
MUST_CHECK const CsvPlace *csv_place(SourceWrite *write, const Table *table, Arena *arena, Error *error);
MUST_CHECK const CsvPlace *csv_place_in_folder(SourceWrite *write, const Table *table, bool is_new, Arena *arena,
                                               Error *error);
