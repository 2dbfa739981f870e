/* source/csv/composer.h: spells new and changed rows as their file spells its others. */
#pragma once

#include "source/csv/document.h"
#include "source/csv/log.h"

typedef struct CsvComposer {
    CsvDocument *document; /* surveyed. A column's decimal mark is settled here, if it was open */
    Text line_end;
    size_t *fields;        /* for each of the table's columns */
    CsvCell *cells;        /* for each field; its position is SIZE_MAX while it has no new value */
    bool *needs_declaring; /* for each field: it has a value, such as NaN, that inference does not take */
    bool has_blank_row;    /* one was written that would be skipped as blank */
} CsvComposer;

/* Its memory is the document's. */
MUST_CHECK bool csv_composer_init(CsvComposer *composer, CsvDocument *document, Error *error);

void csv_compose_header(const CsvComposer *composer, Buffer *out);

/* Both take one row off `rows`, which are from the log. `raw` is the record that the scanner has just read as such. */
MUST_CHECK bool csv_compose_new(CsvComposer *composer, Text *rows, Buffer *out, Error *error);
MUST_CHECK bool csv_compose_changed(CsvComposer *composer, Text *rows, const CsvScanner *scanner, Text raw, Buffer *out,
                                    Error *error);

/* The line end that a text ends with, if any. */
Text csv_line_end(Text text);
