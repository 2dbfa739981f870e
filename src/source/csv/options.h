/* source/csv/options.h: what a user may state about a file. A zeroed CsvOptions leaves everything to be detected. */
#pragma once

#include "base/error.h"

typedef enum CsvEncoding {
    CSV_ENCODING_UNKNOWN,
    CSV_UTF8,
    CSV_UTF16_LITTLE,
    CSV_UTF16_BIG,
    CSV_WINDOWS_1252,
} CsvEncoding;

/* Bits, so that a set can hold the readings that are still possible. */
enum { CSV_DECIMAL_POINT = 1, CSV_DECIMAL_COMMA = 2, CSV_ANY_DECIMAL = 3 };
enum { CSV_DAY_FIRST = 1, CSV_MONTH_FIRST = 2, CSV_ANY_ORDER = 3, CSV_YEAR_FIRST = 4 };

typedef enum CsvHeader { CSV_HEADER_EXPECTED, CSV_HEADER_PRESENT, CSV_HEADER_ABSENT } CsvHeader;

typedef struct CsvOptions {
    char delimiter;
    CsvEncoding encoding;
    unsigned decimal, date_order;
    CsvHeader header;
    bool has_skip;
    size_t skip, skip_after_header; /* lines */
    size_t sample_rows;
    bool pads_rows;
    const char *null_text;
} CsvOptions;

/* Ends with NULL. */
extern const char *const csv_option_names[];

/* The name is one of the above. The value is not copied. */
MUST_CHECK bool csv_options_set(CsvOptions *options, const char *name, const char *value, Error *error);
