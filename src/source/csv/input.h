/* source/csv/input.h: a file, gzipped or not and in any supported encoding, as blocks of valid UTF-8. */
#pragma once

#include "base/buffer.h"
#include "source/csv/options.h"

/* Start with the first four. Several may read one descriptor at once. Only what is `plain` can start after 0. */
typedef struct CsvInput {
    int descriptor;
    CsvEncoding encoding; /* unknown until a byte outside ASCII tells */
    uint64_t offset, end; /* the bytes of the file that are still to be read */

    struct z_stream_s *zip; /* NULL unless it is gzipped */
    Buffer packed;          /* read, but not yet inflated */
    Buffer raw;             /* not yet decoded */
    bool has_started, has_mark, is_drained, is_between_members;
} CsvInput;

/* The code points of the bytes 0x80 to 0x9f. All others are their own. */
extern const uint16_t csv_windows_1252[32];

static inline bool csv_is_utf16(CsvEncoding encoding) {
    return encoding == CSV_UTF16_LITTLE || encoding == CSV_UTF16_BIG;
}

/* After the first read: whether a line can be found from any offset. */
static inline bool csv_input_is_plain(const CsvInput *input) {
    return input->zip == NULL && !csv_is_utf16(input->encoding);
}

/* Appends nothing only at the end. Everything before a fault is delivered before the fault is reported. */
MUST_CHECK bool csv_input_read(CsvInput *input, Buffer *out, Error *error);

/* Roughly how much of the file has been read, from 0 to 1, not counting the last bytes that it delivered. */
double csv_input_progress(const CsvInput *input, size_t unused);

void csv_input_close(CsvInput *input);
