/* source/csv/scanner.h: splits a file into records and fields. */
#pragma once

#include "base/cancel.h"
#include "source/csv/ahead.h"

/* It bounds the memory that a stray quote or a file without line ends can take. */
enum { CSV_MAX_RECORD_BYTES = 32 << 20 };

typedef struct CsvField {
    Text text;
    bool is_quoted, has_escapes;
} CsvField;

typedef struct CsvScanner {
    CsvField *fields; /* of the current record; they last until the next one is read */
    size_t count;     /* 0 at the end of the file */
    size_t line;      /* where the record starts, from 1 */
    bool follows_blank;
    bool is_inside_quotes; /* that is why it failed, at the input's end */

    size_t kept_width; /* unless 0, a blank record of so many fields is a row */
    const char *path;
    const Cancel *cancel;
    char delimiter;
    CsvInput input;
    CsvAhead *ahead; /* may be set once it is open, and is then its own */
    Buffer text;
    size_t at, lines_passed, capacity;
    bool has_all_text;
} CsvScanner;

/* The path outlives the scanner. Close it also after a failure. */
MUST_CHECK bool csv_scanner_open(CsvScanner *scanner, const char *path, CsvInput input, char delimiter,
                                 const Cancel *cancel, Error *error);

/* Lets a plain input that has ended, also inside quotes, go on to a later end. */
void csv_scanner_extend(CsvScanner *scanner, uint64_t end);

/* Passes whole lines, whatever quotes they hold, and adds them to `passed` unless that is NULL. */
MUST_CHECK bool csv_scanner_skip(CsvScanner *scanner, size_t lines, Buffer *passed, Error *error);

/* Reads the next record that is a row: one that holds more than delimiters and blanks. */
MUST_CHECK bool csv_scanner_next(CsvScanner *scanner, Error *error);

/* Reads any next record, and gives it as it is written, with its line end. Quotes stay doubled in its fields. */
MUST_CHECK bool csv_scanner_next_raw(CsvScanner *scanner, Text *out, Error *error);

bool csv_text_is_blank(Text text);
bool csv_fields_are_blank(const CsvField *fields, size_t count);

static inline bool csv_scanner_has_row(const CsvScanner *scanner) {
    Text first = scanner->fields[0].text;
    return (first.length > 0 && (signed char)first.data[0] > ' ') ||
           (scanner->kept_width > 0 && scanner->count >= scanner->kept_width) ||
           !csv_fields_are_blank(scanner->fields, scanner->count);
}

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
