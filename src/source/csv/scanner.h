/* source/csv/scanner.h: splits a file into records and fields. */
#pragma once

#include "base/cancel.h"
#include "source/csv/input.h"

typedef struct CsvField {
    Text text;
    bool is_quoted, has_escapes;
} CsvField;

typedef struct CsvScanner {
    CsvField *fields; /* of the current record; they last until the next one is read */
    size_t count;     /* 0 at the end of the file */
    size_t line;      /* where the record starts, from 1 */
    bool follows_blank;

    const char *path;
    const Cancel *cancel;
    char delimiter;
    CsvInput input;
    Buffer text;
    size_t at, lines_passed, capacity;
    bool has_all_text;
} CsvScanner;

/* The path outlives the scanner. Close it also after a failure. */
MUST_CHECK bool csv_scanner_open(CsvScanner *scanner, const char *path, CsvEncoding encoding, char delimiter,
                                 const Cancel *cancel, Error *error);

/* Passes whole lines, whatever quotes they hold. */
MUST_CHECK bool csv_scanner_skip(CsvScanner *scanner, size_t lines, Error *error);

/* Reads the next record that holds more than delimiters and blanks. */
MUST_CHECK bool csv_scanner_next(CsvScanner *scanner, Error *error);

/* Puts the file, the line and the column (from 0; `name` may be NULL) before the error's message. Returns false. */
bool csv_scanner_locate(const CsvScanner *scanner, size_t column, const char *name, Error *error);

void csv_scanner_close(CsvScanner *scanner);

/* Without the white space, no-break spaces included, at its ends. */
Text csv_trim_slow(Text text);

static inline Text csv_trim(Text text) {
    bool is_tight =
        text.length == 0 || ((signed char)text.data[0] > ' ' && (signed char)text.data[text.length - 1] > ' ');
    return is_tight ? text : csv_trim_slow(text);
}
