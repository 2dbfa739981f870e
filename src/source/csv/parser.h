/* source/csv/parser.h: turns the rows that one scanner reads into vectors. */
#pragma once

#include "source/csv/convert.h"
#include "source/csv/document.h"
#include "source/driver.h"

typedef struct CsvTarget {
    size_t field; /* or CSV_ROW_ID */
    CsvConverter converter;
} CsvTarget;

typedef struct CsvParser {
    CsvDocument *document; /* is only read, once it is surveyed */
    CsvTarget *targets;    /* one for each vector */
    size_t target_count;
    int64_t file_id; /* a row id without its line */
    CsvScanner scanner;
} CsvParser;

/* Surveys the file, and tells the targets. */
MUST_CHECK bool csv_parser_learn_styles(CsvParser *parser, Error *error);

/* Adds rows until the sink is full, or the scanner is at its end and `at_end` is set. */
MUST_CHECK bool csv_parser_fill(CsvParser *parser, RowSink *sink, Error *error);
