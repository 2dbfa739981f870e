/* source/csv/output.h: writes UTF-8 text to a file in any supported encoding, gzipped or not. The reverse of input.h.
 */
#pragma once

#include "base/buffer.h"
#include "source/csv/options.h"

/* Start with the first four. */
typedef struct CsvOutput {
    const char *path;
    int descriptor;
    CsvEncoding encoding; /* UTF-8 if unknown */
    bool is_gzipped;

    Buffer text;     /* append whole characters here */
    bool seems_utf8; /* although it is Windows-1252 */
    bool is_past_ascii;
    Buffer encoded;
    struct z_stream_s *zip;
} CsvOutput;

/* Writes the text out if there is much. A character that the encoding lacks is 22P05. */
MUST_CHECK bool csv_output_drain(CsvOutput *output, Error *error);
MUST_CHECK bool csv_output_finish(CsvOutput *output, Error *error);

/* Leaves the descriptor open. */
void csv_output_free(CsvOutput *output);
