/* source/csv/ahead.h: inflates and decodes a file on another thread, for one that cannot be cut into pieces. */
#pragma once

#include "base/workers.h"
#include "source/csv/input.h"

typedef struct CsvAhead CsvAhead;

/* Until it is stopped, nothing else may use the input. */
MUST_CHECK CsvAhead *csv_ahead_start(CsvInput *input, Workers *workers, Error *error);

/* As csv_input_read. */
MUST_CHECK bool csv_ahead_read(CsvAhead *ahead, Buffer *out, Error *error);

void csv_ahead_stop(CsvAhead *ahead); /* accepts NULL */
