/* source/csv/layout.h: finds a file's delimiter and header, and reads the rows below it. */
#pragma once

#include "source/csv/scanner.h"
#include "source/csv/table.h"

typedef struct CsvLayout {
    const char *path;
    int descriptor;
    uint64_t size;
    const CsvOptions *options;
    const Cancel *cancel;
    size_t least_columns;  /* that are known to be there, even if they have no name and no values */
    bool keeps_blank_rows; /* as rows of NULLs, if they have a field for each column */

    char delimiter;
    bool spaces_fields;              /* as in "a, b, c", where the space belongs to the delimiter */
    size_t title_lines, lines_above; /* above the header, and above the first row */
    const char **names;              /* trimmed, in lower case and distinct */
    size_t column_count;
} CsvLayout;

/* Fills in the second group of members. `expected` is a table whose names the header should have, or NULL. */
MUST_CHECK bool csv_layout_detect(CsvLayout *layout, const CsvTable *expected, Arena *arena, Error *error);

/* The field that has this name in any letter case, or -1. */
ptrdiff_t csv_layout_find(const CsvLayout *layout, const char *name);

/* Opens a scanner on bytes that hold whole rows, or on the first lines as well. Close it also after a failure. */
MUST_CHECK bool csv_layout_open_part(const CsvLayout *layout, CsvEncoding encoding, uint64_t start, uint64_t end,
                                     CsvScanner *scanner, Error *error);

/* Opens a scanner before the first row. Close it also after a failure. */
MUST_CHECK bool csv_layout_open(const CsvLayout *layout, CsvScanner *scanner, Error *error);

/* Fails unless the scanner's record has a field for each column, and nothing beyond them. */
MUST_CHECK bool csv_layout_check_row(const CsvLayout *layout, const CsvScanner *scanner, Error *error);

/* False for a NULL. */
static inline bool csv_layout_field(const CsvLayout *layout, const CsvScanner *scanner, size_t column, Text *out) {
    if (UNLIKELY(column >= scanner->count)) return false;
    *out = scanner->fields[column].text;
    if (scanner->fields[column].is_quoted) return true;
    if (UNLIKELY(layout->spaces_fields)) *out = csv_trim(*out);
    const char *null_text = layout->options->null_text;
    return out->length > 0 && (null_text == NULL || !text_is(*out, null_text));
}
