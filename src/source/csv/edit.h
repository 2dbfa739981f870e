/* source/csv/edit.h: one statement's changes to any number of CSV files, in any number of folders.
 *
 * They are only noted here. source_write_finish then writes each file that they touch once, as a staged copy that the
 * transaction's later statements read, and the commit publishes all of those together. So a statement never sees its
 * own changes, and may go on reading what it changes. Paths are absolute, and a table lasts until the write ends. */
#pragma once

#include "source/csv/table.h"
#include "source/write.h"

typedef struct CsvEdit CsvEdit;

/* Of a write to a csv source, which owns it. */
MUST_CHECK CsvEdit *csv_edit_of(SourceWrite *write, Error *error);

/* Both take a vector for each of the table's columns. The first adds rows to the end of a file. The second puts them in
 * a new file in the folder, which is the same one for the whole statement; the folder must exist. */
MUST_CHECK bool csv_edit_append(CsvEdit *edit, const CsvTable *table, const char *path, const Batch *rows,
                                Error *error);
MUST_CHECK bool csv_edit_insert(CsvEdit *edit, const CsvTable *table, const char *folder, const Batch *rows,
                                Error *error);

/* `ids` holds each row's CSV_ROW_ID, read after the write began. An update has the table's position for each of the
 * batch's vectors, and leaves a row's other fields as they are. A row is changed at most once. */
MUST_CHECK bool csv_edit_update(CsvEdit *edit, const CsvTable *table, const int64_t *ids, const size_t *positions,
                                const Batch *rows, Error *error);
MUST_CHECK bool csv_edit_delete(CsvEdit *edit, const CsvTable *table, const int64_t *ids, const Batch *rows,
                                Error *error);

/* Both drop the rows that were there before the statement, and none that it adds. The first keeps the file and its
 * header, and the second removes the folder's CSV files. */
MUST_CHECK bool csv_edit_truncate(CsvEdit *edit, const CsvTable *table, const char *path, Error *error);
MUST_CHECK bool csv_edit_clear(CsvEdit *edit, const char *folder, Error *error);

/* These two are staged at once, as the statement may go on to fill a new table. */
MUST_CHECK bool csv_edit_create(CsvEdit *edit, const CsvTable *table, const char *path, Error *error);
MUST_CHECK bool csv_edit_drop(CsvEdit *edit, const char *path, Error *error);

/* ---- For the driver ---- */

MUST_CHECK bool csv_edit_stage(CsvEdit *edit, Error *error);
void csv_edit_free(CsvEdit *edit); /* accepts NULL */
