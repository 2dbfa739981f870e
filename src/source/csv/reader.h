/* source/csv/reader.h: streams chosen columns of one file into vectors. It knows nothing of sources or plans. */
#pragma once

#include "source/csv/document.h"
#include "source/driver.h"
#include "source/files/view.h"

typedef struct CsvReader CsvReader;

/* All that it points to outlives the reader, but for the path. */
typedef struct CsvRequest {
    FileView *view;
    const char *path;
    const CsvTable *table;
    const size_t *positions; /* in the table, or CSV_ROW_ID */
    size_t count;
    Environment *environment; /* used only by the thread that calls the reader */
    struct Workers *workers;  /* to share a big file with; may be NULL */
} CsvRequest;

/* A file that is missing is 58P01. */
MUST_CHECK CsvReader *csv_reader_open(const CsvRequest *request, Error *error);

/* Adds to the sink's first vectors, one for each position. Adds a row or more, or sets `at_end`. */
MUST_CHECK bool csv_reader_fetch(CsvReader *reader, RowSink *sink, Error *error);

const CsvDocument *csv_reader_document(const CsvReader *reader);

void csv_reader_close(CsvReader *reader); /* accepts NULL */
