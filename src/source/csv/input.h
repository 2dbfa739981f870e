/* source/csv/input.h: a file, gzipped or not and in any supported encoding, as blocks of valid UTF-8. */
#pragma once

#include "base/buffer.h"
#include "source/csv/options.h"

typedef struct CsvInput {
    struct gzFile_s *file;
    CsvEncoding encoding; /* unknown until a byte outside ASCII tells */
    Buffer raw;           /* read, but not yet decoded */
    bool has_started, is_drained;
    uint64_t file_size;
} CsvInput;

/* Close it also after a failure. */
MUST_CHECK bool csv_input_open(CsvInput *input, const char *path, CsvEncoding encoding, Error *error);

/* Appends nothing only at the end. Everything before a fault is delivered before the fault is reported. */
MUST_CHECK bool csv_input_read(CsvInput *input, Buffer *out, Error *error);

/* Roughly how much of the file has been read, from 0 to 1. */
double csv_input_progress(const CsvInput *input);

void csv_input_close(CsvInput *input);
