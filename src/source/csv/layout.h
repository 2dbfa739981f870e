/* source/csv/layout.h: finds a file's delimiter and header, and reads the rows below it. */
#pragma once

#include "source/csv/scanner.h"

typedef struct CsvLayout {
    const char *path;
    const CsvOptions *options;
    const Cancel *cancel;
    char delimiter;
    bool spaces_fields; /* as in "a, b, c", where the space belongs to the delimiter */
    size_t lines_above; /* the first row */
    const char **names; /* trimmed, in lower case and distinct */
    size_t column_count;
} CsvLayout;

/* Fills in a layout that has its path, options and cancel. */
MUST_CHECK bool csv_layout_detect(CsvLayout *layout, Arena *arena, Error *error);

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
