/* source/csv/notes.h: what a file that Weir wrote cannot say itself, kept beside orders.csv in .orders.csv.weir.
 *
 * A write must not change how the rest of a file is read, yet deleting the one row that settled the order of its dates
 * would. So a file gets notes if it would otherwise be read differently, or if its types were declared. Once another
 * program has changed the file, only the declared types still count. */
#pragma once

#include "source/csv/survey.h"
#include "source/files/store.h"

typedef struct CsvColumnNote {
    const char *name;
    Type type;
    bool is_declared;
    unsigned decimals, orders;
} CsvColumnNote;

typedef struct CsvNotes {
    List columns;    /* of CsvColumnNote; empty if there are no notes */
    bool is_current; /* the file is as Weir left it, so the rest holds */
    char delimiter;
    CsvEncoding encoding;
    size_t title_lines;
    bool has_header, keeps_blank_rows;
} CsvNotes;

/* Both take a layout that has its path, descriptor and size. */
MUST_CHECK bool csv_notes_read(FileView *view, const CsvLayout *file, Arena *arena, CsvNotes *out, Error *error);
MUST_CHECK bool csv_notes_write(FileStore *store, const CsvLayout *file, const CsvNotes *notes, Error *error);

MUST_CHECK bool csv_notes_remove(FileStore *store, const char *path, Error *error);

/* NULL if there is none. */
const CsvColumnNote *csv_notes_find(const CsvNotes *notes, const char *name);
