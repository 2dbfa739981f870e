/* source/csv/log.h: the values that a statement is going to write, as text, in memory and then in a scratch file. */
#pragma once

#include "source/files/store.h"
#include "types/batch.h"

/* Start as {store, -1}. */
typedef struct CsvLog {
    FileStore *store;
    int descriptor;
    uint64_t spilled; /* bytes */
    Buffer tail;
} CsvLog;

/* One or more rows in the log. */
typedef struct CsvSpan {
    uint64_t offset, length;
} CsvSpan;

/* A value as PostgreSQL writes it with ISO dates in UTC, but for true and false. */
typedef struct CsvCell {
    size_t position; /* in the table */
    Text text;
    bool is_null;
} CsvCell;

/* Adds the batch's row at `row`. Without `positions`, its vectors are the table's columns. */
MUST_CHECK bool csv_log_add(CsvLog *log, const Batch *rows, size_t row, const size_t *positions, CsvSpan *out,
                            Error *error);

/* `room` may be used to hold the rows. */
MUST_CHECK bool csv_log_read(const CsvLog *log, CsvSpan span, Buffer *room, Text *out, Error *error);

/* Takes the next cell off such rows, or else the end of a row and returns false. */
bool csv_log_next_cell(Text *rows, CsvCell *out);

void csv_log_free(CsvLog *log);
