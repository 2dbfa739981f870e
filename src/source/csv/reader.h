/* source/csv/reader.h: streams chosen columns of one file into vectors. It knows nothing of sources or plans. */
#pragma once

#include "source/csv/options.h"
#include "source/driver.h"

typedef struct CsvReader CsvReader;

typedef struct CsvColumn {
    const char *name; /* matched to the header in any letter case */
    Type type;
    bool is_inferred; /* rather than declared */
} CsvColumn;

/* `columns` is a List of CsvColumn. The options and the environment outlive the reader; the rest is copied. */
MUST_CHECK CsvReader *csv_reader_open(const char *path, const CsvOptions *options, List columns,
                                      Environment *environment, Error *error);

/* Fills the sink's first vectors, one for each column. Adds a row or more, or sets `at_end`. */
MUST_CHECK bool csv_reader_fetch(CsvReader *reader, RowSink *sink, Error *error);

void csv_reader_close(CsvReader *reader); /* accepts NULL */
